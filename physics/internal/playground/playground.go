// Package playground is a game that uses all of package physics, for the tests of determinism.
package playground

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

const one = fixed.One

// Input steers a mover. When Act changes, it does one of many things to the world.
type Input struct {
	Run        int8
	Jump, Drop bool
	Act        uint8
}

// Game is the state.
type Game struct {
	World  physics.World
	Movers [2]physics.Mover
	Acts   [2]uint8
	Lift   physics.BodyID
	// These keep the ids of removed things, which are then used.
	Bodies []physics.BodyID
	Joints []physics.JointID
	// Seen mixes in every event and query result, in order.
	Seen uint64

	levels [2]*physics.Level `instep:"-"`
}

func at(x, y int) fixed.Vec2 { return fixed.V2(fixed.Int(x), fixed.Int(y)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New returns the game before its first tick.
func New() *Game {
	rows := []string{
		"#......................#",
		"#......................#",
		"#......................#",
		"#...-----.......---....#",
		"#......................#",
		"#L..........RL........R#",
		"########################",
	}
	tiles := must(physics.Tiles(len(rows[0]), len(rows), one, func(x, y int) physics.Tile {
		kinds := map[byte]physics.Tile{'#': physics.Solid, '-': physics.Platform, 'L': physics.SlopeLowerLeft, 'R': physics.SlopeLowerRight}
		return kinds[rows[len(rows)-1-y][x]]
	}))
	belt := physics.Box(2*one, one/8).At(at(19, 1))
	belt.Conveyor = -one
	g := &Game{levels: [2]*physics.Level{must(physics.NewLevel(tiles)), must(physics.NewLevel(tiles, belt))}}
	w := &g.World
	w.Gravity = at(0, -10)
	w.KnowLevels(g.levels[:]...)
	w.SetLevel(g.levels[0])
	g.Movers[0] = w.AddMover(at(4, 2), physics.Capsule(fixed.V2(0, -one/3), fixed.V2(0, one/3), one/3))
	g.Movers[1] = w.AddMover(at(16, 2), physics.Box(one/3, one*2/3))
	g.Lift = w.Add(physics.BodyDef{Kind: physics.Kinematic, Pos: at(11, 3)}, physics.Box(one, one/8))
	r := fixed.NewRand(1)
	for i := range 12 {
		g.Bodies = append(g.Bodies, w.Add(physics.BodyDef{Kind: physics.Dynamic, Pos: at(6+i%4*4, 2+i/4)}, shape(&r)))
	}
	return g
}

func shape(r *fixed.Rand) physics.Shape {
	a, b := r.Range(one/8, one/2), r.Range(one/8, one/2)
	s := [...]physics.Shape{
		physics.Circle(a), physics.Box(a, b), physics.Box(a, b).Rounded(one / 8), physics.Capsule(fixed.V2(-a, 0), fixed.V2(a, 0), b/2),
		must(physics.Polygon(fixed.V2(-a, 0), fixed.V2(a, 0), fixed.V2(0, 2*b))),
	}[r.IntN(5)]
	s.Density, s.Friction, s.Bounce = r.Range(one/4, 8*one), r.Num(), max(r.Range(-one, one*3/4), 0)
	return s
}

// Step implements instep.Game.
func (g *Game) Step(f instep.Frame[Input]) {
	w := &g.World
	// These are of the tick before, so they must survive a restore.
	for _, e := range w.Events() {
		g.see(e.A, e.Point.X+e.Impulse+fixed.Num(e.Kind))
		g.see(e.B, e.Normal.Y)
	}
	for p, in := range f.Inputs[:min(len(f.Inputs), len(g.Acts))] {
		if in.Act != g.Acts[p] {
			g.Acts[p] = in.Act
			g.act(in.Act, f.Rand, w.Pos(g.Movers[p].Body))
		}
	}
	w.SetVel(g.Lift, at(0, int(f.Tick/40%4)%2*(int(f.Tick/40%4)-2)))
	w.Step(f.DT)
	for p, in := range f.Inputs[:min(len(f.Inputs), len(g.Movers))] {
		m := &g.Movers[p]
		m.Vel, m.Drop = fixed.V2(fixed.Int(int(in.Run))/16, m.Vel.Y+w.Gravity.Y.Mul(f.DT)), in.Drop
		if in.Jump && m.Grounded {
			m.Vel.Y = 8 * one
		}
		w.Move(m, f.DT)
	}
}

func (g *Game) see(p physics.Part, x fixed.Num) {
	g.Seen = (g.Seen ^ uint64(p.Body.Index()) ^ uint64(x)) * 0x9e3779b97f4a7c15
}

func (g *Game) act(act uint8, r *fixed.Rand, from fixed.Vec2) {
	w := &g.World
	pick := r.IntN(len(g.Bodies))
	body, other, dir := g.Bodies[pick], g.Bodies[r.IntN(len(g.Bodies))], r.UnitVec2()
	somewhere := fixed.V2(r.Range(2*one, 22*one), r.Range(2*one, 7*one))
	switch act % 14 {
	case 0:
		g.Bodies = append(g.Bodies, w.Add(physics.BodyDef{Kind: physics.Dynamic, Pos: somewhere, Angle: r.Angle()}, shape(r)))
	case 1:
		def := physics.BodyDef{Kind: physics.Dynamic, Pos: from.Add(dir), Vel: dir.Mul(200 * one), Bullet: true}
		g.Bodies = append(g.Bodies, w.Add(def, physics.Circle(one/8)))
	case 2:
		w.Remove(body)
	case 3:
		w.ApplyImpulseAt(body, dir.Mul(3*one), w.Pos(body).Add(dir.Perp().Mul(one/4)))
	case 4:
		def := physics.JointDef{Kind: physics.JointKind(1 + r.IntN(5)), A: other, B: body, Anchor: w.Pos(other), AnchorB: w.Pos(body), Axis: dir, Collide: r.Bool()}
		g.Joints = append(g.Joints, w.Join(def))
	case 5:
		for _, j := range g.Joints[r.IntN(len(g.Joints)+1):] {
			w.SetMotor(j, physics.Motor{Speed: dir.X, MaxForce: fixed.Int(r.IntN(3))})
			w.SetSpring(j, physics.Spring{Hertz: fixed.Int(r.IntN(3)), Damping: one / 2})
			w.SetLimit(j, physics.Limit{Max: fixed.Int(r.IntN(3))})
		}
	case 6:
		if len(g.Joints) > 0 {
			w.RemoveJoint(g.Joints[r.IntN(len(g.Joints))])
		}
	case 7:
		w.SetPose(body, somewhere, r.Angle())
	case 8:
		def := w.Def(body)
		def.Kind, def.Vel, def.Damping = min(physics.Kind(r.IntN(4)), physics.Dynamic), fixed.Vec2{}, r.Num()
		w.SetDef(body, def)
	case 9:
		w.AddShape(body, shape(r).At(dir.Mul(one/2)))
	case 10:
		for _, s := range slices.Collect(w.Shapes(body)) {
			m := w.Material(s)
			m.Sensor = !m.Sensor
			w.SetMaterial(s, m)
			if r.Chance(one / 4) {
				w.RemoveShape(s)
			}
		}
	case 11:
		w.SetLevel(g.levels[r.IntN(2)])
	case 12:
		for _, h := range w.ShapeCastAll(w.RayCastAll(nil, from, dir.Mul(20*one), physics.Filter{}), shape(r).At(from), dir.Mul(9*one), physics.Filter{}) {
			g.see(h.Part, h.Dist+h.Point.X)
		}
	case 13:
		for _, p := range w.Overlap(nil, physics.Circle(3*one).At(somewhere), physics.Filter{Sensors: true}) {
			g.see(p, 0)
			w.ApplyForce(p.Body, dir.Mul(20*one))
		}
	}
}
