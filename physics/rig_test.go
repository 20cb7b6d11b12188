package physics_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/picture"
	"github.com/instep-netcode/instep/physics/internal/scenes"
)

var pictures = flag.String("pictures", "", "draw each test's scene as SVG into this `folder`")

const dt = scenes.DT

// The tests speak in floats, as mechanics does.
func n(x float64) fixed.Num     { return fixed.FromFloat(x) }
func v(x, y float64) fixed.Vec2 { return fixed.V2(n(x), n(y)) }

func box(halfWidth, halfHeight float64) physics.Shape {
	return physics.Box(n(halfWidth), n(halfHeight))
}
func disc(radius float64) physics.Shape { return physics.Circle(n(radius)) }

func capsule(halfLength, radius float64) physics.Shape {
	return physics.Capsule(v(0, -halfLength), v(0, halfLength), n(radius))
}

func must(s physics.Shape, err error) physics.Shape {
	if err != nil {
		panic(err)
	}
	return s
}

// points pairs up coordinates.
func points(xy ...float64) (ps []fixed.Vec2) {
	for i := 0; i < len(xy); i += 2 {
		ps = append(ps, v(xy[i], xy[i+1]))
	}
	return ps
}

func slick(s physics.Shape) physics.Shape {
	s.Friction = 0
	return s
}

func bouncy(s physics.Shape, bounce float64) physics.Shape {
	s.Bounce = n(bounce)
	return s
}

func dense(s physics.Shape, density float64) physics.Shape {
	s.Density = n(density)
	return s
}

func sensor(s physics.Shape) physics.Shape {
	s.Sensor = true
	return s
}

func oneWay(s physics.Shape) physics.Shape {
	s.OneWay = v(0, 1)
	return s
}

// rig is a world under a gravity of 10, which draws itself if asked to.
type rig struct {
	physics.World
	t       *testing.T
	picture picture.Picture
	moments int // to draw
	ticks   int
	log     []physics.Event
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, moments: 24}
	r.Gravity = v(0, -10)
	t.Cleanup(func() {
		if *pictures != "" && r.Len() > 0 {
			r.picture.Add(&r.World)
			name := strings.ReplaceAll(strings.TrimPrefix(t.Name(), "Test"), "/", "-") + ".svg"
			require.NoError(t, os.WriteFile(filepath.Join(*pictures, name), []byte(r.picture.SVG(r.moments)), 0o644))
		}
	})
	return r
}

func (r *rig) add(def physics.BodyDef, shapes ...physics.Shape) physics.BodyID {
	id := r.Add(def, shapes...)
	require.NoError(r.t, r.Err())
	return id
}

func (r *rig) static(x, y float64, shapes ...physics.Shape) physics.BodyID {
	return r.add(physics.BodyDef{Pos: v(x, y)}, shapes...)
}

func (r *rig) dynamic(x, y float64, shapes ...physics.Shape) physics.BodyID {
	return r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(x, y)}, shapes...)
}

func (r *rig) kinematic(x, y float64, vel fixed.Vec2, shapes ...physics.Shape) physics.BodyID {
	return r.add(physics.BodyDef{Kind: physics.Kinematic, Pos: v(x, y), Vel: vel}, shapes...)
}

// floor adds ground whose top is at y = 0.
func (r *rig) floor(halfWidth float64) physics.BodyID { return r.static(0, -0.5, box(halfWidth, 0.5)) }

func (r *rig) level(shapes ...physics.Shape) {
	l, err := physics.NewLevel(shapes...)
	require.NoError(r.t, err)
	r.SetLevel(l)
}

func (r *rig) join(def physics.JointDef) physics.JointID {
	id := r.Join(def)
	require.NoError(r.t, r.Err())
	return id
}

// run steps for some seconds, and calls each function after every step.
func (r *rig) run(seconds float64, each ...func()) {
	for range int(seconds*60 + 0.5) {
		if *pictures != "" && r.ticks%3 == 0 && r.moments > 1 {
			r.picture.Add(&r.World)
		}
		r.ticks++
		r.Step(dt)
		r.log = append(r.log, r.Events()...)
		for _, f := range each {
			f()
		}
	}
}

func (r *rig) tick() { r.run(1.0 / 60) }

func (r *rig) x(id physics.BodyID) float64     { return r.Pos(id).X.Float64() }
func (r *rig) y(id physics.BodyID) float64     { return r.Pos(id).Y.Float64() }
func (r *rig) vx(id physics.BodyID) float64    { return r.Vel(id).X.Float64() }
func (r *rig) vy(id physics.BodyID) float64    { return r.Vel(id).Y.Float64() }
func (r *rig) angle(id physics.BodyID) float64 { return r.Angle(id).Float64() }
func (r *rig) spin(id physics.BodyID) float64  { return r.Spin(id).Float64() }

func (r *rig) firstShape(id physics.BodyID) physics.ShapeID {
	for s := range r.Shapes(id) {
		return s
	}
	return physics.ShapeID{}
}

// period returns the mean time between the moments at which a value rises through 0.
func (r *rig) period(seconds float64, value func() float64) float64 {
	var crossings []float64
	before := value()
	r.run(seconds, func() {
		now := value()
		if before < 0 && now >= 0 {
			crossings = append(crossings, (float64(r.ticks)-now/(now-before))/60)
		}
		before = now
	})
	require.GreaterOrEqual(r.t, len(crossings), 2)
	return (crossings[len(crossings)-1] - crossings[0]) / float64(len(crossings)-1)
}

func posesOf(w *physics.World, ids []physics.BodyID) (poses []scenes.Pose) {
	for _, id := range ids {
		x, y := w.Pos(id).Float64()
		poses = append(poses, scenes.Pose{X: x, Y: y, Angle: w.Angle(id).Float64()})
	}
	return poses
}
