package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/scenes"
)

func TestFreeFallFollowsAParabolaAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{10, 30, 60, 120, 240} {
		r := newRig(t)
		ball := r.add(physics.BodyDef{Kind: physics.Dynamic, Vel: v(3, 5)}, disc(0.5))
		for range 2 * rate {
			r.Step(fixed.Ratio(1, rate))
		}
		assert.InDelta(t, 6, r.x(ball), 1e-4)
		assert.InDelta(t, -15, r.vy(ball), 1e-4)
		// Euler's method is ahead by g·t·h/2, for substeps of h.
		assert.InDelta(t, 5*2-10*2*2/2-10.0*2/240/2, r.y(ball), 1e-3)
	}
}

func TestMassAndInertiaComeFromDensity(t *testing.T) {
	const pi = math.Pi
	// Two half discs have their centers 4r/3π beyond the ends of the rectangle.
	capsuleInertia := 2*(1+4)/12.0 + pi/4*(0.25/2+1+2*4*0.5/(3*pi))
	for name, c := range map[string]struct {
		shapes        []physics.Shape
		mass, inertia float64
		center        fixed.Vec2
	}{
		"disc":       {[]physics.Shape{dense(disc(2), 3)}, 12 * pi, 24 * pi, v(0, 0)},
		"box":        {[]physics.Shape{box(1, 2).At(v(5, 1)).Turned(n(1))}, 8, 8 * 20 / 12.0, v(5, 1)},
		"triangle":   {[]physics.Shape{must(physics.Polygon(points(0, 0, 0, 4, 3, 0)...))}, 6, 6 * 50 / 36.0, v(1, 4/3.0)},
		"capsule":    {[]physics.Shape{capsule(1, 0.5)}, 2 + pi/4, capsuleInertia, v(0, 0)},
		"two shapes": {[]physics.Shape{box(0.5, 0.5), dense(box(0.5, 0.5).At(v(4, 0)), 3), sensor(disc(9))}, 4, 4/6.0 + 9 + 3, v(3, 0)},
		"grain":      {[]physics.Shape{dense(box(0.02, 0.02), 100)}, 0.16, 0.16 * 0.0032 / 12, v(0, 0)},
		"ship":       {[]physics.Shape{box(50, 10)}, 2000, 2000 * 10400 / 12.0, v(0, 0)},
	} {
		var w physics.World
		id := w.Add(physics.BodyDef{Kind: physics.Dynamic}, c.shapes...)
		assert.InEpsilon(t, c.mass, w.Mass(id).Float64(), 1e-4, name)
		assert.InEpsilon(t, c.inertia, w.Inertia(id).Float64(), 1e-3, name)
		assert.Less(t, w.Center(id).Dist(c.center).Float64(), 1e-5, name)
	}
	var w physics.World
	rounded := w.Add(physics.BodyDef{Kind: physics.Dynamic}, box(1, 1).Rounded(n(0.5)))
	assert.InEpsilon(t, 4+4+pi/4, w.Mass(rounded).Float64(), 1e-5)
}

func TestForcesAndImpulsesObeyNewton(t *testing.T) {
	r := newRig(t)
	r.Gravity = fixed.Vec2{}
	pushed, turned, struck, levered := r.dynamic(0, 0, box(1, 0.5)), r.dynamic(0, 3, box(1, 0.5)), r.dynamic(0, 6, box(1, 0.5)), r.dynamic(0, 9, box(1, 0.5))
	const mass, inertia = 2, 2 * 5 / 12.0
	r.ApplyImpulseAt(struck, v(4, 0), v(0, 6.5))
	r.ApplyImpulse(struck, v(2, 0))
	r.ApplySpinImpulse(struck, n(1))
	for range 60 {
		r.ApplyForce(pushed, v(6, 0))
		r.ApplyTorque(turned, n(2))
		r.ApplyForceAt(levered, v(2, 0), r.Pos(levered).Add(v(0, -0.5)))
		r.tick()
	}
	r.run(0.5)
	assert.InDelta(t, 6.0/mass, r.vx(pushed), 1e-4)
	assert.InDelta(t, 2/inertia, r.spin(turned), 1e-4)
	assert.InDelta(t, 6.0/mass, r.vx(struck), 1e-4)
	assert.InDelta(t, -1/inertia, r.spin(struck), 1e-4)
	assert.InDelta(t, 2.0/mass, r.vx(levered), 1e-4)
	assert.InDelta(t, 1/inertia, r.spin(levered), 1e-4)
}

func TestDampingGravityScaleAndFixedRotation(t *testing.T) {
	r := newRig(t)
	damped := r.add(physics.BodyDef{Kind: physics.Dynamic, Vel: v(4, 0), Spin: n(4), Damping: n(1), SpinDamping: n(2), NoGravity: true}, disc(0.5))
	balloon := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(0, 2), GravityScale: n(-0.5)}, disc(0.5))
	upright := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(7, 1), Angle: n(0.3), FixedRotation: true}, box(0.5, 1))
	r.static(7, -1, box(2, 0.5))
	r.run(1)
	assert.InEpsilon(t, 4/math.E, r.vx(damped), 0.01)
	assert.InEpsilon(t, 4/math.E/math.E, r.spin(damped), 0.01)
	assert.Zero(t, r.y(damped))
	assert.InDelta(t, 5, r.vy(balloon), 1e-4)
	assert.Equal(t, n(0.3), r.Angle(upright))
	assert.InDelta(t, 0, r.vy(upright), 0.01)
}

func TestABoxSlidesOnlyBeyondTheAngleOfFriction(t *testing.T) {
	limit := math.Atan(0.6) * 180 / math.Pi
	for _, degrees := range []float64{15, limit - 0.25, limit + 0.25, 40} {
		t.Run(fmt.Sprintf("%.1f", degrees), func(t *testing.T) {
			r := newRig(t)
			r.NoSleep = true
			angle := degrees * math.Pi / 180
			sin, cos := math.Sincos(angle)
			r.static(0, 0, box(12, 0.5).Turned(n(angle)))
			crate := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(5, 0.75).Rotate(n(angle)), Angle: n(angle)}, box(0.5, 0.25))
			r.run(1)
			speed, start := r.Vel(crate).Len().Float64(), r.Pos(crate)
			r.run(2)
			assert.InDelta(t, max(10*(sin-0.6*cos), 0), (r.Vel(crate).Len().Float64()-speed)/2, 0.002)
			if degrees < limit {
				assert.Less(t, r.Pos(crate).Dist(start).Float64(), 1e-3)
			}
		})
	}
}

func TestADiscRollsDownASlopeAtTwoThirdsOfASlide(t *testing.T) {
	r := newRig(t)
	r.static(0, 0, box(10, 0.5).Turned(n(0.3)))
	wheel := r.dynamic(0, 0, disc(0.5))
	r.SetPos(wheel, v(8, 1).Rotate(n(0.3)))
	r.run(3)
	assert.InEpsilon(t, 3*10*math.Sin(0.3)*2/3, r.Vel(wheel).Len().Float64(), 0.005)
	assert.InEpsilon(t, r.Vel(wheel).Len().Float64()/0.5, r.spin(wheel), 0.005)
}

func TestFrictionIsTheGeometricMean(t *testing.T) {
	r := newRig(t)
	r.floor(10)
	puck := box(0.5, 0.25)
	puck.Friction = n(0.15)
	id := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(-5, 0.25), Vel: v(6, 0)}, puck)
	r.run(3)
	assert.InDelta(t, -5+6*6/(2*0.3*10), r.x(id), 0.05)
}

func TestCollisionsKeepMomentum(t *testing.T) {
	for _, c := range []struct{ ratio, bounce float64 }{{1, 1}, {1, 0}, {3, 0.5}, {1000, 1}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newRig(t)
			r.Gravity = fixed.Vec2{}
			a := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(-2, 0), Vel: v(4, 0)}, dense(bouncy(disc(0.5), c.bounce), c.ratio))
			b := r.dynamic(0, 0, disc(0.5))
			r.run(1)
			assert.InEpsilon(t, 4*c.ratio, c.ratio*r.vx(a)+r.vx(b), 1e-5)
			assert.InDelta(t, 4*c.bounce, r.vx(b)-r.vx(a), 0.01)
		})
	}
}

func TestAGlancingBlowKeepsAngularMomentum(t *testing.T) {
	r := newRig(t)
	r.Gravity = fixed.Vec2{}
	a := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(-3, 1), Vel: v(4, 0), Spin: n(2)}, bouncy(box(0.5, 0.3), 0.5))
	b := r.dynamic(0, 0, capsule(1.2, 0.3))
	momenta := func() (linear fixed.Vec2, angular fixed.Num) {
		for _, id := range []physics.BodyID{a, b} {
			p := r.Vel(id).Mul(r.Mass(id))
			linear, angular = linear.Add(p), angular+r.Center(id).Cross(p)+r.Inertia(id).Mul(r.Spin(id))
		}
		return linear, angular
	}
	linear, angular := momenta()
	r.run(2)
	linearAfter, angularAfter := momenta()
	assert.Less(t, r.spin(b), -0.5)
	assert.Less(t, linear.Dist(linearAfter).Float64(), 1e-4)
	assert.InEpsilon(t, angular.Float64(), angularAfter.Float64(), 0.02)
}

func TestABounceRisesByTheSquareOfItsFactor(t *testing.T) {
	for _, bounce := range []float64{0, 0.5, 0.8, 1} {
		for name, shape := range map[string]physics.Shape{"disc": disc(0.5), "box": box(0.5, 0.5)} {
			t.Run(fmt.Sprint(name, bounce), func(t *testing.T) {
				r := newRig(t)
				r.floor(3)
				id := r.dynamic(0, 5.5, bouncy(shape, bounce))
				r.run(1.1)
				top := 0.0
				r.run(1.2, func() { top = max(top, r.y(id)-0.5) })
				assert.InDelta(t, 5*bounce*bounce, top, 0.1)
				assert.InDelta(t, 0, r.angle(id), 0.02)
			})
		}
	}
}

func TestAPerfectBounceKeepsItsHeightForAMinute(t *testing.T) {
	for _, height := range []float64{1, 2, 5} {
		r := newRig(t)
		r.floor(3)
		ball := r.dynamic(0, height+0.5, bouncy(disc(0.5), 1))
		r.run(57)
		top := 0.0
		r.run(3, func() { top = max(top, r.y(ball)-0.5) })
		assert.InEpsilon(t, height, top, 0.15)
	}
}

func TestAPyramidStands(t *testing.T) {
	r := newRig(t)
	r.NoSleep, r.moments = true, 1
	ids := scenes.Build(&r.World, scenes.Pyramids(1))
	top := ids[len(ids)-1]
	start := r.Pos(top)
	r.run(10)
	t.Log("the top box moved", r.Pos(top).Dist(start))
	assert.Less(t, r.Pos(top).Dist(start).Float64(), 0.05)
}

func TestAPileSettlesWithLittleOverlap(t *testing.T) {
	r := newRig(t)
	r.NoSleep, r.moments = true, 1
	things := scenes.Pile(40, 25)
	ids := scenes.Build(&r.World, things)
	r.run(10)
	overlap := scenes.Overlap(things, posesOf(&r.World, ids))
	t.Log("the deepest overlap is", overlap)
	assert.Less(t, overlap, 0.02)
	for _, id := range ids {
		assert.Less(t, r.Vel(id).Len().Float64(), 0.1)
	}
}

// This is the range that the manual promises.
func TestAStackHoldsAtEveryScaleDensityAndPlace(t *testing.T) {
	for _, c := range []struct{ size, density, x float64 }{
		{0.1, 1, 0}, {1, 0.001, 0}, {1, 1e6, 0}, {100, 1, 0}, {1, 1, 240_000},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newRig(t)
			r.moments = 1
			r.static(c.x, -c.size/2, box(3*c.size, c.size/2))
			var top physics.BodyID
			for i := range 5 {
				top = r.dynamic(c.x+float64(i%2)*c.size/10, (float64(i)+0.5)*c.size, dense(box(c.size/2, c.size/2), c.density))
			}
			r.run(5)
			assert.InDelta(t, c.x, r.x(top), 0.01)
			assert.InDelta(t, 4.5*c.size, r.y(top), 0.01)
			assert.False(t, r.Awake(top))
		})
	}
}

func TestALightBoxBearsAHeavyOne(t *testing.T) {
	for _, c := range []struct {
		ratio    float64
		substeps int32
		sag      float64
	}{{30, 0, 0.01}, {100, 0, 0.03}, {1000, 0, 0.25}, {1000, 16, 0.02}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newRig(t)
			r.Substeps = c.substeps
			r.floor(3)
			r.dynamic(0, 0.5, box(0.5, 0.5))
			heavy := r.dynamic(0, 1.5, dense(box(0.5, 0.5), c.ratio))
			r.run(5)
			assert.InDelta(t, 1.5, r.y(heavy), c.sag)
		})
	}
}

func TestEveryShapeRestsOnEveryOther(t *testing.T) {
	grounds := map[string]physics.Shape{
		"box":     box(9, 0.5).At(v(0, -0.5)),
		"rounded": box(9, 0.25).Rounded(n(0.25)).At(v(0, -0.5)),
		"capsule": physics.Capsule(v(-9, -0.5), v(9, -0.5), n(0.5)),
		"segment": physics.Segment(v(-9, 0), v(9, 0)),
		"chain":   must(physics.Chain(points(-9, 0, -6, 0, -3, 0, 0, 0, 3, 0, 9, 0)...)),
	}
	for name, ground := range grounds {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.level(ground)
			hexagon := must(physics.Polygon(points(-0.3, -0.5, 0.3, -0.5, 0.6, 0, 0.3, 0.5, -0.3, 0.5, -0.6, 0)...))
			var ids []physics.BodyID
			for i, s := range []physics.Shape{disc(0.5), box(0.5, 0.5).Turned(n(0.2)), capsule(0.5, 0.5).Turned(n(1.3)), hexagon, box(0.3, 0.3).Rounded(n(0.2))} {
				ids = append(ids, r.dynamic(float64(3*i-6), 2, s))
			}
			r.run(4)
			for i, id := range ids {
				assert.InDelta(t, 0.5, r.y(id), 0.002, i)
			}
		})
	}
}
