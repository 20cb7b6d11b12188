package physics_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/scenes"
)

// flats are the ways to build a flat floor from many pieces, with its top at y = 0 from x = -12 to 12.
func flats() map[string][]physics.Shape {
	var boxes, segments []physics.Shape
	var line []fixed.Vec2
	for x := -12.0; x < 12; x++ {
		boxes = append(boxes, box(0.5, 0.5).At(v(x+0.5, -0.5)))
		segments = append(segments, physics.Segment(v(x, 0), v(x+1, 0)))
		line = append(line, v(x, 0))
	}
	return map[string][]physics.Shape{
		"boxes":    boxes,
		"segments": segments,
		"chain":    {must(physics.Chain(append(line, v(12, 0))...))},
		"tiles":    {must(physics.Tiles(24, 1, fixed.One, func(int, int) physics.Tile { return physics.Solid })).At(v(-12, -1))},
	}
}

func TestNothingCatchesOnTheJointsOfTheGround(t *testing.T) {
	for ground, shapes := range flats() {
		for name, shape := range map[string]physics.Shape{"box": box(0.5, 0.5), "disc": disc(0.5), "capsule": capsule(0.5, 0.5).Turned(fixed.HalfPi)} {
			if ground == "segments" || ground == "boxes" && name != "box" {
				// Those seams are felt, as the manual says.
				continue
			}
			t.Run(ground+"-"+name, func(t *testing.T) {
				r := newRig(t)
				r.level(shapes...)
				id := r.dynamic(0, 0.5, slick(shape))
				for _, speed := range []float64{0.3, -3.7, 9, -21} {
					r.SetPos(id, v(-math.Copysign(10, speed), r.y(id)))
					r.SetVel(id, v(speed, 0))
					start, seconds := r.x(id), min(math.Floor(60*20/math.Abs(speed))/60, 5)
					r.run(seconds, func() { require.InDelta(t, 0.5, r.y(id), 0.001) })
					assert.InDelta(t, start+speed*seconds, r.x(id), 0.01)
				}
			})
		}
	}
}

func TestAChainIsSolidFromOneSide(t *testing.T) {
	r := newRig(t)
	r.level(must(physics.Chain(points(-3, 2, 0, 2, 3, 2)...)))
	ball := r.add(physics.BodyDef{Kind: physics.Dynamic, Vel: v(0, 9)}, disc(0.5))
	r.run(3)
	assert.InDelta(t, 2.5, r.y(ball), 0.002)
}

func TestALoopKeepsAShakenCrowdIn(t *testing.T) {
	r := newRig(t)
	r.moments = 1
	star := points(6, 0, 2.5, 2.5, 0, 6, -2.5, 2.5, -6, 0, -2.5, -2.5, 0, -6, 2.5, -2.5)
	r.level(must(physics.Loop(star...)))
	random := fixed.NewRand(1)
	var ids []physics.BodyID
	for i := range 36 {
		shape := []physics.Shape{disc(0.25), box(0.3, 0.2), capsule(0.2, 0.15)}[i%3]
		ids = append(ids, r.dynamic(float64(i%6)*0.7-1.75, float64(i/6)*0.7-1.75, bouncy(shape, 0.3)))
	}
	for range 20 {
		for _, id := range ids {
			r.SetVel(id, random.UnitVec2().Mul(n(60)))
		}
		r.run(0.25)
	}
	r.run(3)
	for _, id := range ids {
		hits := r.RayCastAll(nil, fixed.Vec2{}, r.Pos(id), physics.Filter{})
		behindWall := slices.ContainsFunc(hits, func(h physics.Hit) bool { return h.Body == physics.BodyID{} })
		assert.False(t, behindWall, "a body is at %v", r.Pos(id))
	}
}

func TestFastBodiesDoNotPassThroughStaticOnes(t *testing.T) {
	walls := map[string]physics.Shape{
		"segment": physics.Segment(v(10, -3000), v(10, 1000)),
		"chain":   must(physics.Chain(points(10, -9000, 10, -1, 10, 0, 10, 1, 10, 9000)...)),
		"sheet":   box(0.01, 4000).At(v(10, 0)),
	}
	shapes := []physics.Shape{disc(0.02), disc(0.5), box(0.05, 0.05), box(1, 0.05), capsule(0.5, 0.05)}
	for name, wall := range walls {
		random := fixed.NewRand(2)
		level, err := physics.NewLevel(wall)
		require.NoError(t, err)
		for i := range 300 {
			var w physics.World
			if i%2 == 0 && name != "chain" {
				w.Add(physics.BodyDef{}, wall)
			} else {
				w.SetLevel(level)
			}
			def := physics.BodyDef{
				Kind: physics.Dynamic, Angle: random.Angle(), Spin: random.Range(n(-50), n(50)), Bullet: i%3 == 0,
				Vel: fixed.Polar(random.Range(n(30), n(1200)), random.Range(n(-0.7), n(0.7))),
			}
			id := w.Add(def, shapes[i%len(shapes)])
			for range 40 {
				w.Step(dt)
				require.Less(t, w.Pos(id).X, n(10), "%s, shot %d", name, i)
			}
		}
	}
}

func TestABoxThatLandsFlatStaysDownAtAnySpeed(t *testing.T) {
	for _, speed := range []float64{10, 15, 40, 200, 1000} {
		t.Run(fmt.Sprint(speed), func(t *testing.T) {
			r := newRig(t)
			r.floor(5)
			id := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(0, 4), Vel: v(0, -speed)}, box(0.3, 0.3))
			r.run(2, func() { require.Less(t, r.vy(id), 0.25) })
			assert.Less(t, r.Pos(id).Dist(v(0, 0.3)).Float64(), 0.01)
		})
	}
}

func TestBulletsDoNotPassThroughAnything(t *testing.T) {
	plate := box(0.05, 2)
	for name, target := range map[string]physics.BodyDef{
		"dynamic":   {Kind: physics.Dynamic},
		"kinematic": {Kind: physics.Kinematic, Vel: v(-30, 0)},
		"fleeing":   {Kind: physics.Dynamic, Vel: v(100, 0)},
		"oncoming":  {Kind: physics.Dynamic, Vel: v(-200, 0)},
		"bullet":    {Kind: physics.Dynamic, Vel: v(-400, 0), Bullet: true},
	} {
		for _, bullet := range []bool{false, true} {
			var w physics.World
			target.Pos = v(20.3, 0)
			wall := w.Add(target, plate)
			shot := w.Add(physics.BodyDef{Kind: physics.Dynamic, Vel: v(500, 0), Bullet: bullet}, disc(0.05))
			for range 10 {
				w.Step(dt)
			}
			assert.Equal(t, bullet || target.Bullet, w.Pos(shot).X < w.Pos(wall).X, "%s, bullet %v", name, bullet)
		}
	}
}

func TestABulletWakesAndKnocksOverAStack(t *testing.T) {
	r := newRig(t)
	r.floor(10)
	r.static(10, 3, box(0.1, 3))
	var crates []physics.BodyID
	for i := range 4 {
		crates = append(crates, r.dynamic(0, float64(i)+0.5, box(0.25, 0.5)))
	}
	r.run(1)
	require.False(t, r.Awake(crates[3]))
	r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(-9, 1.5), Vel: v(300, 0), Bullet: true}, disc(0.1))
	r.run(2)
	assert.Greater(t, r.x(crates[1]), 3.0)
	assert.Less(t, r.y(crates[3]), 3.0)
}

func TestAOneWayPlatformHoldsOnlyWhatComesFromAbove(t *testing.T) {
	for name, shape := range map[string]physics.Shape{"box": box(0.3, 0.3), "disc": disc(0.3)} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.floor(5)
			r.static(0, 2, oneWay(box(4, 0.1)))
			launch := func(x, y, speed float64) physics.BodyID {
				return r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(x, y), Vel: v(0, speed)}, shape)
			}
			clears, fallsShort, rocket, dropped, hurled := launch(-3, 0.3, 8), launch(-1.5, 0.3, 6.2), launch(0, 0.3, 12), launch(1.5, 3, 0), launch(3, 6, -200)
			r.run(4)
			for _, id := range []physics.BodyID{clears, rocket, dropped, hurled} {
				assert.InDelta(t, 2.4, r.y(id), 0.002)
			}
			assert.InDelta(t, 0.3, r.y(fallsShort), 0.002)
		})
	}
}

func TestAConveyorAndAMovingPlatformCarryCrates(t *testing.T) {
	r := newRig(t)
	belt := box(6, 0.25)
	belt.Conveyor = n(2)
	r.static(0, 0, belt)
	onBelt := r.dynamic(-5, 0.75, box(0.5, 0.5))
	r.kinematic(0, 3, v(-0.02, 0.03), box(2, 0.25))
	onLift := r.dynamic(0, 3.75, box(0.5, 0.5))
	r.run(4)
	assert.InDelta(t, 2, r.vx(onBelt), 1e-3)
	assert.Less(t, r.Pos(onLift).Dist(v(-0.08, 3.87)).Float64(), 0.002)
}

func TestSteerBringsABodyToAPose(t *testing.T) {
	r := newRig(t)
	id := r.kinematic(0, 0, fixed.Vec2{}, box(1, 1))
	r.Steer(id, v(1, 2), n(0.5), dt)
	r.tick()
	assert.Less(t, r.Pos(id).Dist(v(1, 2)).Float64(), 1e-5)
	assert.InDelta(t, 0.5, r.angle(id), 1e-5)
	assert.Less(t, r.ToLocal(id, r.ToWorld(id, v(3, 4))).Dist(v(3, 4)).Float64(), 1e-5)
	assert.Less(t, r.VelAt(id, v(2, 2)).Dist(v(60, 150)).Float64(), 1e-3)
}

func TestLayersAndMasksChooseWhatCollides(t *testing.T) {
	r := newRig(t)
	r.floor(4)
	shelf := box(3, 0.1)
	shelf.Layer = 2
	r.static(0, 2, shelf)
	ghost := disc(0.5)
	ghost.Mask = 1
	held, through := r.dynamic(-1, 3, disc(0.5)), r.dynamic(1, 3, ghost)
	r.run(2)
	assert.InDelta(t, 2.6, r.y(held), 0.002)
	assert.InDelta(t, 0.5, r.y(through), 0.002)
	r.SetMaterial(r.firstShape(held), ghost.Material)
	r.run(2)
	assert.InDelta(t, 0.5, r.y(held), 0.002)
}

func TestIslandsSleepAndWakeAsOne(t *testing.T) {
	for name, disturb := range map[string]func(r *rig, ground, base physics.BodyID){
		"impulse":        func(r *rig, _, base physics.BodyID) { r.ApplyImpulse(base, v(1, 0)) },
		"wake":           func(r *rig, _, base physics.BodyID) { r.Wake(base) },
		"base removed":   func(r *rig, _, base physics.BodyID) { r.Remove(base) },
		"ground removed": func(r *rig, ground, _ physics.BodyID) { r.Remove(ground) },
		"ground moved":   func(r *rig, ground, _ physics.BodyID) { r.SetPos(ground, v(0, -3)) },
		"shape removed":  func(r *rig, ground, _ physics.BodyID) { r.RemoveShape(r.firstShape(ground)) },
		"wall added":     func(r *rig, _, _ physics.BodyID) { r.static(0.9, 0.5, box(0.5, 0.5)) },
		"struck":         func(r *rig, _, _ physics.BodyID) { r.dynamic(0, 3.5, disc(0.5)) },
		"shoved":         func(r *rig, _, _ physics.BodyID) { r.kinematic(-1.05, 0.5, v(1, 0), box(0.5, 0.4)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			ground := r.floor(2)
			r.static(6, -0.5, box(2, 0.5))
			base, middle, top, apart := r.dynamic(0, 0.5, box(0.5, 0.5)), r.dynamic(0, 1.5, box(0.5, 0.5)), r.dynamic(0, 2.5, box(0.5, 0.5)), r.dynamic(6, 0.5, box(0.5, 0.5))
			r.run(1)
			require.False(t, slices.ContainsFunc([]physics.BodyID{base, middle, top, apart}, r.Awake))
			disturb(r, ground, base)
			r.run(0.2)
			assert.Equal(t, []bool{true, true, false}, []bool{r.Awake(middle), r.Awake(top), r.Awake(apart)})
		})
	}
}

func TestSettingsWakeSleepers(t *testing.T) {
	r := newRig(t)
	r.floor(3)
	crate := r.dynamic(0, 0.5, box(0.5, 0.5))
	restless := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(2, 0.5), NoSleep: true}, box(0.5, 0.5))
	r.run(1)
	assert.Equal(t, []bool{false, true}, []bool{r.Awake(crate), r.Awake(restless)})
	r.NoSleep = true
	r.run(1)
	assert.True(t, r.Awake(crate))
	r.NoSleep = false
	r.run(1)
	require.False(t, r.Awake(crate))
	r.Gravity = v(0, 10)
	r.run(0.5)
	assert.InDelta(t, 5, r.vy(crate), 0.05)
}

func TestABodyChangesItsKindAndShapes(t *testing.T) {
	r := newRig(t)
	r.floor(3)
	id := r.add(physics.BodyDef{Pos: v(0, 3), Tag: 7}, box(0.5, 0.5))
	r.run(0.5)
	def := r.Def(id)
	def.Kind = physics.Dynamic
	r.SetDef(id, def)
	r.run(2)
	assert.InDelta(t, 0.5, r.y(id), 0.002)
	skid := r.AddShape(id, box(1, 0.25).At(v(0, -0.4)))
	r.run(1)
	assert.InDelta(t, 0.65, r.y(id), 0.002)
	assert.Len(t, slices.Collect(r.Shapes(id)), 2)
	assert.InDelta(t, 2, r.Mass(id).Float64(), 1e-5)
	assert.True(t, r.RemoveShape(skid))
	r.run(1)
	assert.InDelta(t, 0.5, r.y(id), 0.002)
	assert.EqualValues(t, 7, r.Tag(id))
}

func TestStaleIDsFindNothingAndChangeNothing(t *testing.T) {
	r := newRig(t)
	old := r.dynamic(1, 1, disc(1))
	shape, joint := r.firstShape(old), r.join(physics.JointDef{Kind: physics.Hinge, B: old})
	mover := physics.Mover{Body: old, Vel: v(1, 1)}
	r.Remove(old)
	successor := r.dynamic(2, 2, disc(1))
	r.join(physics.JointDef{Kind: physics.Hinge, B: successor})
	require.Equal(t, old.Index(), successor.Index())
	before := hashOf(&r.World)
	for _, id := range []physics.BodyID{old, {}} {
		r.SetPos(id, v(5, 5))
		r.SetVel(id, v(5, 5))
		r.SetSpin(id, n(5))
		r.SetDef(id, physics.BodyDef{})
		r.ApplyForceAt(id, v(5, 5), v(1, 1))
		r.ApplyImpulseAt(id, v(5, 5), v(1, 1))
		r.Wake(id)
		assert.Zero(t, r.AddShape(id, disc(1)))
		assert.False(t, r.Has(id) || r.Remove(id) || r.Awake(id))
		assert.Zero(t, r.Pos(id))
		assert.Zero(t, r.Def(id))
		assert.Empty(t, slices.Collect(r.Shapes(id)))
	}
	r.Move(&mover, dt)
	r.SetMaterial(shape, physics.Material{})
	r.SetMotor(joint, physics.Motor{MaxForce: n(1)})
	assert.False(t, r.RemoveShape(shape) || r.RemoveJoint(joint))
	assert.Equal(t, before, hashOf(&r.World))
	assert.Equal(t, []physics.BodyID{successor}, slices.Collect(r.Bodies()))
}

func TestBadShapesAreRefusedWithTheReason(t *testing.T) {
	shapeOf := func(s physics.Shape, err error) physics.Shape {
		assert.Equal(t, err, s.Err())
		return s
	}
	polygon := func(xy ...float64) physics.Shape { return shapeOf(physics.Polygon(points(xy...)...)) }
	var ring []fixed.Vec2
	for i := range 9 {
		ring = append(ring, fixed.Polar(fixed.One, fixed.TwoPi*fixed.Num(i)/9))
	}
	solid := func(int, int) physics.Tile { return physics.Solid }
	for _, c := range []struct {
		shape  physics.Shape
		reason string
	}{
		{physics.Shape{}, "no outline"},
		{disc(-1), "radius is -1"},
		{physics.Box(1, 1), "half width"},
		{box(1, 5000), "half height is 5000"},
		{physics.Segment(v(1, 1), v(1, 1)), "between the ends is 0"},
		{disc(1).At(v(5000, 0)), "from its body"},
		{disc(1).Rounded(n(-1)), "rounding"},
		{polygon(0, 0, 1, 0), "2 corners"},
		{polygon(0, 0, 1, 1, 2, 2), "no area"},
		{polygon(1, 1, 1, 1, 1, 1), "no area"},
		{polygon(0, 0, 2, 0, 1, 0.5, 2, 2, 0, 2), "not convex"},
		{polygon(0, 0, 1, 1, 1, 0, 0, 1), "not convex"},
		{polygon(0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1), "twice"},
		{polygon(0, 0, 1e9, 0, 0, 1), "beyond"},
		{shapeOf(physics.Polygon(ring...)), "9 corners"},
		{shapeOf(physics.Chain(v(1, 1), v(1, 1))), "1 distinct"},
		{shapeOf(physics.Loop(v(0, 0), v(1, 1), v(0, 0))), "2 distinct"},
		{shapeOf(physics.Tiles(0, 3, fixed.One, solid)), "0 by 3"},
		{shapeOf(physics.Tiles(1<<20, 1<<20, fixed.One, solid)), "cells"},
		{shapeOf(physics.Tiles(1, 1, fixed.One, nil)), "nil"},
		{shapeOf(physics.Tiles(1, 1, fixed.One, func(int, int) physics.Tile { return 99 })), "is 99"},
	} {
		var w physics.World
		assert.Zero(t, w.Add(physics.BodyDef{}, disc(1), c.shape), c.reason)
		assert.Zero(t, w.Len())
		assert.ErrorIs(t, w.Err(), physics.ErrShape)
		assert.ErrorContains(t, w.Err(), c.reason)
	}
	_, err := physics.NewLevel(disc(1), disc(0))
	assert.ErrorContains(t, err, "shape 1 of the level")

	// Clockwise, closed, with a repeat and a corner on an edge.
	var w physics.World
	id := w.Add(physics.BodyDef{Kind: physics.Dynamic}, polygon(0, 0, 0, 1, 0, 2, 2, 2, 2, 2, 2, 0, 0, 0))
	assert.InDelta(t, 4, w.Mass(id).Float64(), 1e-5)
}

func TestOverlappingSpawnsPart(t *testing.T) {
	r := newRig(t)
	r.moments = 1
	r.floor(15)
	things := make([]scenes.Thing, 30)
	for i := range things {
		things[i] = scenes.Thing{Pos: v(0, 1), Half: v(0.5, 0.5), Disc: i%2 == 0}
	}
	ids := scenes.Build(&r.World, things)
	highest := 0.0
	r.run(12, func() {
		for _, id := range ids {
			highest = max(highest, r.y(id))
		}
	})
	assert.Less(t, highest, 40.0, "none is thrown much higher than a stack of them all")
	assert.Less(t, scenes.Overlap(things, posesOf(&r.World, ids)), 0.02)
}

func TestACrowdInOnePlaceTakesBoundedMemory(t *testing.T) {
	testenv.Slow(t)
	var w physics.World
	const crowd = 2000
	for i := range crowd {
		w.Add(physics.BodyDef{Kind: physics.Dynamic, Bullet: true, Vel: fixed.Polar(n(20), fixed.Int(i))}, disc(0.5))
	}
	for range 3 {
		w.Step(dt)
	}
	// A contact for every pair would take 70 MB.
	assert.Less(t, len(codec.Append(nil, &w)), 16<<20)
}

func TestAStepAllocatesNothing(t *testing.T) {
	w, _ := settled(scenes.Pile(10, 6), true, 5)
	m := w.AddMover(v(0, 12), capsule(0.5, 0.4))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		w.Step(dt)
		m.Vel = v(1, -10)
		w.Move(&m, dt)
		w.RayCast(v(0, 20), v(1, -30), physics.Filter{})
	}))
}
