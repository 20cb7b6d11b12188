package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

func TestAPendulumHasItsPeriod(t *testing.T) {
	const length, swing = 2, 0.3
	// The period of a wide swing, from its series.
	wide := 2 * math.Pi * (1 + swing*swing/16 + 11*math.Pow(swing, 4)/3072)
	for name, c := range map[string]struct {
		kind     physics.JointKind
		shape    physics.Shape
		gyration float64
	}{
		"rod":        {physics.Distance, disc(0.2), 0},
		"hinged bob": {physics.Hinge, disc(0.05), 0.05 * 0.05 / 2},
		"hinged bar": {physics.Hinge, box(0.1, length), (0.04 + 16) / 12},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			at := v(0, -length).Rotate(n(swing))
			bob := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: at, Angle: n(swing)}, c.shape)
			r.join(physics.JointDef{Kind: c.kind, B: bob, AnchorB: at})
			period := r.period(20, func() float64 { return r.x(bob) })
			assert.InEpsilon(t, wide*math.Sqrt((length*length+c.gyration)/(10*length)), period, 0.002)
			widest := 0.0
			r.run(3, func() { widest = max(widest, r.x(bob)) })
			assert.InEpsilon(t, at.X.Float64(), widest, 0.02)
		})
	}
}

func TestASpringHasItsFrequencyAndSag(t *testing.T) {
	const hertz = 1.5
	for name, kind := range map[string]physics.JointKind{"distance": physics.Distance, "slider": physics.Slider, "wheel": physics.Wheel} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			weight := r.dynamic(0, -2, dense(disc(0.3), 7))
			def := physics.JointDef{Kind: kind, B: weight, AnchorB: v(0, -2), Axis: v(0, 1), Spring: physics.Spring{Hertz: n(hertz)}}
			j := r.join(def)
			assert.InEpsilon(t, 1/hertz, r.period(3, func() float64 { return r.vy(weight) }), 0.005)
			r.SetSpring(j, physics.Spring{Hertz: n(hertz), Damping: n(1)})
			r.run(2)
			assert.InDelta(t, -2-10/(4*math.Pi*math.Pi*hertz*hertz), r.y(weight), 0.002)
		})
	}
}

func TestAHingeAndAWeldSpringBack(t *testing.T) {
	for name, kind := range map[string]physics.JointKind{"hinge": physics.Hinge, "weld": physics.Weld} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Gravity = fixed.Vec2{}
			arm := r.dynamic(1, 0, box(1, 0.1))
			j := r.join(physics.JointDef{Kind: kind, B: arm, Spring: physics.Spring{Hertz: n(1), Rest: n(0.4)}})
			assert.InEpsilon(t, 1, r.period(4, func() float64 { return r.JointPos(j).Float64() - 0.4 }), 0.005)
		})
	}
}

func TestAChainHoldsAHeavyWeight(t *testing.T) {
	for _, c := range []struct {
		ratio    float64
		substeps int32
		stretch  float64
	}{{20, 0, 0.01}, {100, 0, 0.03}, {1000, 16, 0.02}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newRig(t)
			r.Substeps = c.substeps
			var last physics.BodyID
			var joints []physics.JointID
			for i := range 10 {
				def := physics.BodyDef{Kind: physics.Dynamic, Pos: v(float64(i)+0.5, 0)}
				link := r.add(def, dense(box(0.5, 0.125), 4))
				joints = append(joints, r.join(physics.JointDef{Kind: physics.Hinge, A: last, B: link, Anchor: v(float64(i), 0)}))
				last = link
			}
			weight := r.dynamic(10.5, 0, dense(box(0.5, 0.5), c.ratio))
			r.join(physics.JointDef{Kind: physics.Hinge, A: last, B: weight, Anchor: v(10, 0)})
			furthest := 0.0
			r.run(3, func() { furthest = max(furthest, r.Pos(weight).Len().Float64()) })
			// At the bottom of the swing it pulls with three times its weight.
			assert.Less(t, furthest, 10.5*(1+3*c.stretch))

			def := r.Def(weight)
			def.Damping = n(2)
			r.SetDef(weight, def)
			r.run(15)
			assert.InEpsilon(t, -10.5, r.y(weight), c.stretch)
			load := 0.0
			r.run(1, func() {
				force, _ := r.JointForce(joints[0])
				load += force.Y.Float64() / 60
			})
			assert.InEpsilon(t, 10*(10+c.ratio), load, 0.01)
		})
	}
}

func TestARopeIsSlackUntilItsLimit(t *testing.T) {
	r := newRig(t)
	weight := r.dynamic(0, -1, disc(0.2))
	j := r.join(physics.JointDef{Kind: physics.Distance, B: weight, AnchorB: v(0, -1), Limit: physics.Limit{Max: n(3)}})
	r.run(0.5)
	assert.InDelta(t, -5, r.vy(weight), 1e-3)
	r.run(1)
	assert.InDelta(t, 3, r.JointPos(j).Float64(), 0.002)
	r.SetMotor(j, physics.Motor{Speed: n(-1), MaxForce: n(100)})
	r.run(1)
	assert.InDelta(t, -2, r.y(weight), 0.01)
}

func TestAHingeMotorLiftsWhatItsTorqueAllows(t *testing.T) {
	r := newRig(t)
	arm := r.dynamic(1, 0, box(1, 0.25))
	// The arm's weight of 10 acts 1 from the hinge.
	j := r.join(physics.JointDef{Kind: physics.Hinge, B: arm, Limit: physics.Limit{Min: n(-0.2), Max: n(1)}, Motor: physics.Motor{Speed: n(1), MaxForce: n(9.5)}})
	r.run(3)
	assert.InDelta(t, -0.2, r.JointPos(j).Float64(), 0.002)
	r.SetMotor(j, physics.Motor{Speed: n(0.5), MaxForce: n(15)})
	r.run(1)
	assert.InDelta(t, 0.5, r.spin(arm), 1e-3)
	_, torque := r.JointForce(j)
	assert.InEpsilon(t, 10*math.Cos(r.angle(arm)), torque.Float64(), 0.01)
	r.run(2)
	assert.InDelta(t, 1, r.angle(arm), 0.002)
	r.SetLimit(j, physics.Limit{})
	r.run(1)
	assert.InDelta(t, 1.5, r.angle(arm), 0.02)
}

func TestASliderKeepsToItsAxisAndLimits(t *testing.T) {
	r := newRig(t)
	car := r.dynamic(0.5, 0, box(0.5, 0.25))
	j := r.join(physics.JointDef{Kind: physics.Slider, B: car, Axis: v(4, 3), Limit: physics.Limit{Min: n(-2), Max: n(1)}})
	r.run(0.5)
	assert.InDelta(t, 0.5*10*0.6, r.Vel(car).Len().Float64(), 0.005)
	r.run(1)
	assert.Less(t, r.Pos(car).Dist(v(0.5-1.6, -1.2)).Float64(), 0.002)
	r.SetMotor(j, physics.Motor{Speed: n(2), MaxForce: n(50)})
	r.run(2)
	assert.InDelta(t, 1, r.JointPos(j).Float64(), 0.002)
	assert.InDelta(t, 0, r.angle(car), 0.002)
}

func TestAWeldedBeamHoldsUntilItIsBroken(t *testing.T) {
	r := newRig(t)
	a, b := r.dynamic(0.5, 0, box(0.5, 0.125)), r.dynamic(1.5, 0, box(0.5, 0.125))
	root := r.join(physics.JointDef{Kind: physics.Weld, B: a})
	r.join(physics.JointDef{Kind: physics.Weld, A: a, B: b, Anchor: v(1, 0)})
	r.run(2)
	assert.InDelta(t, 0, r.y(b), 0.01)
	force, torque := r.JointForce(root)
	assert.InEpsilon(t, 5, force.Y.Float64(), 0.01)
	assert.InEpsilon(t, 5, torque.Float64(), 0.01)
	assert.True(t, r.RemoveJoint(root))
	r.run(0.5)
	assert.InDelta(t, -5, r.vy(b), 0.05)
}

func TestACarDrivesOverHills(t *testing.T) {
	r := newRig(t)
	var hills []fixed.Vec2
	for x := -3.0; x < 32; x += 0.5 {
		hills = append(hills, v(x, 0.6*(1-math.Cos(max(min(x-4, 6*math.Pi), 0)*2/3))))
	}
	r.level(must(physics.Chain(hills...)))
	car := r.dynamic(0, 0.9, must(physics.Polygon(points(-1.4, -0.2, 1.4, -0.2, 1.4, 0.1, 0.3, 0.6, -1, 0.6)...)))
	for _, x := range []float64{-1, 1} {
		wheel := r.dynamic(x, 0.4, disc(0.4))
		r.join(physics.JointDef{
			Kind: physics.Wheel, A: car, B: wheel, Anchor: v(x, 0.4), Axis: v(0, 1), Limit: physics.Limit{Min: n(-0.2), Max: n(0.2)},
			Spring: physics.Spring{Hertz: n(4), Damping: n(0.7)}, Motor: physics.Motor{Speed: n(-10), MaxForce: n(4)},
		})
	}
	r.moments = 9
	r.run(7.7)
	assert.Greater(t, r.x(car), 25.0)
	assert.InEpsilon(t, 10*0.4, r.vx(car), 0.02)
	assert.InDelta(t, 0, r.angle(car), 0.05)
}

func TestJoinedBodiesCollideOnlyIfAsked(t *testing.T) {
	for _, collide := range []bool{false, true} {
		r := newRig(t)
		ground := r.floor(2)
		ball := r.dynamic(0, 0.5, disc(0.5))
		r.run(1)
		j := r.join(physics.JointDef{Kind: physics.Slider, A: ground, B: ball, Axis: v(0, 1), Limit: physics.Limit{Min: n(-0.4)}, Collide: collide})
		r.run(1)
		assert.Equal(t, collide, r.y(ball) > 0.49)
		r.RemoveJoint(j)
		r.run(1)
		assert.InDelta(t, 0.5, r.y(ball), 0.002)
	}
}

func TestBadJointsAreRefusedWithTheReason(t *testing.T) {
	var w physics.World
	a, gone := w.Add(physics.BodyDef{Kind: physics.Dynamic}), w.Add(physics.BodyDef{})
	j := w.Join(physics.JointDef{Kind: physics.Weld, A: a, B: gone})
	assert.True(t, w.HasJoint(j))
	w.Remove(gone)
	assert.False(t, w.HasJoint(j))
	for reason, def := range map[string]physics.JointDef{
		"Kind is 0":     {B: a},
		"been removed":  {Kind: physics.Hinge, A: gone, B: a},
		"the same body": {Kind: physics.Hinge, A: a, B: a},
		"needs an Axis": {Kind: physics.Wheel, B: a},
		"is beyond":     {Kind: physics.Hinge, B: a, Anchor: v(1e9, 0)},
	} {
		assert.Zero(t, w.Join(def))
		assert.ErrorIs(t, w.Err(), physics.ErrJoint)
		assert.ErrorContains(t, w.Err(), reason)
	}
}
