package compare

import (
	"math"
	"testing"
	"time"

	"github.com/ByteArena/box2d"

	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/scenes"
)

// An engine builds a scene. It returns how to step it and where each thing is.
type engine func(things []scenes.Thing) (step func(), pose func(i int) scenes.Pose)

func instep(things []scenes.Thing) (func(), func(int) scenes.Pose) {
	w := &physics.World{NoSleep: true}
	ids := scenes.Build(w, things)
	return func() { w.Step(scenes.DT) }, func(i int) scenes.Pose {
		x, y := w.Pos(ids[i]).Float64()
		return scenes.Pose{X: x, Y: y, Angle: w.Angle(ids[i]).Float64()}
	}
}

func byteArena(things []scenes.Thing) (func(), func(int) scenes.Pose) {
	w := box2d.MakeB2World(box2d.MakeB2Vec2(0, -10))
	w.SetAllowSleeping(false)
	var bodies []*box2d.B2Body
	for _, t := range things {
		def, fixture := box2d.MakeB2BodyDef(), box2d.MakeB2FixtureDef()
		def.Position.Set(t.Pos.Float64())
		if !t.Static {
			def.Type = box2d.B2BodyType.B2_dynamicBody
		}
		box := box2d.MakeB2PolygonShape()
		box.SetAsBox(t.Half.Float64())
		fixture.Shape, fixture.Density, fixture.Friction = &box, 1, 0.6
		if t.Disc {
			disc := box2d.MakeB2CircleShape()
			disc.M_radius = t.Half.X.Float64()
			fixture.Shape = &disc
		}
		body := w.CreateBody(&def)
		body.CreateFixtureFromDef(&fixture)
		bodies = append(bodies, body)
	}
	return func() { w.Step(1.0/60, 8, 3) }, func(i int) scenes.Pose {
		return scenes.Pose{X: bodies[i].GetPosition().X, Y: bodies[i].GetPosition().Y, Angle: bodies[i].GetAngle()}
	}
}

func BenchmarkPyramid(b *testing.B) { measure(b, scenes.Pyramids(1)) }
func BenchmarkPile(b *testing.B)    { measure(b, scenes.Pile(40, 25)) }

func measure(b *testing.B, things []scenes.Thing) {
	for name, build := range map[string]engine{"instep": instep, "bytearena": byteArena} {
		b.Run(name, func(b *testing.B) {
			clock := scenes.NewClock(600)
			var step func()
			var pose func(int) scenes.Pose
			for b.Loop() {
				step, pose = build(things)
				clock.Run(step)
			}
			poses := make([]scenes.Pose, len(things))
			for i := range poses {
				poses[i] = pose(i)
			}
			x, y := things[len(things)-1].Pos.Float64()
			top := poses[len(poses)-1]
			b.ReportMetric(clock.PerStep(), "ns/step")
			b.ReportMetric(1000*math.Hypot(top.X-x, top.Y-y), "top-moved")
			b.ReportMetric(1000*scenes.Overlap(things, poses), "overlap")
			b.ReportMetric(testing.AllocsPerRun(20, step), "allocs/step")
		})
	}
}

var sink float64

// BenchmarkYardstick times math.Sin on inputs within ±10, by which times on different machines compare.
func BenchmarkYardstick(b *testing.B) {
	const calls = 1024
	least := time.Duration(math.MaxInt64)
	for b.Loop() {
		for range 1000 {
			start := time.Now()
			for i := range calls {
				sink += math.Sin(float64(i)*20/calls - 10)
			}
			least = min(least, time.Since(start))
		}
	}
	b.ReportMetric(float64(least)/calls, "ns/op")
}

// Two engines with nothing in common must agree on where a scene comes to rest.
func TestBothEnginesSettleABoxAndADiscAlike(t *testing.T) {
	things := scenes.Pile(2, 1)
	ourStep, ours := instep(things)
	theirStep, theirs := byteArena(things)
	for range 120 {
		ourStep()
		theirStep()
	}
	for i := range things {
		// The port keeps polygons 0.015 apart.
		if a, b := ours(i), theirs(i); math.Abs(a.Y-b.Y) > 0.02 {
			t.Errorf("thing %d rests at %v here, and at %v in the port", i, a, b)
		}
	}
}
