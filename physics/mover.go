package physics

import (
	"fmt"

	"github.com/instep-netcode/instep/fixed"
)

// Mover is a character that the game steers and the world only obstructs. It is plain state,
// which the game keeps. Get one from [World.AddMover]. On each tick, after [World.Step], set Vel
// and call [World.Move].
//
// Its body is kinematic, so it enters sensors, is found by queries, and stops dynamic bodies and
// other movers. Remove the body to be rid of it, and use [World.SetPos] to teleport it.
type Mover struct {
	Body BodyID
	// Vel is the velocity that the game wants, relative to the ground. The game adds gravity to
	// it. Move takes out what an obstacle stops.
	Vel fixed.Vec2
	// Drop makes the mover fall through one-way shapes. One tick of it is enough.
	Drop bool

	// Up is the direction away from the ground. The default is against the world's gravity. With
	// neither, as in a game seen from above, there is no ground and all else is a wall.
	Up fixed.Vec2
	// MaxSlope is the angle of the steepest ground. The default is 50 degrees.
	MaxSlope fixed.Num
	// StepHeight is the highest step that it walks up. The default is a quarter of its height.
	StepHeight fixed.Num
	// Snap is the deepest step that it walks down without falling. The default is also a quarter of its height.
	Snap fixed.Num
	// Mass is what it weighs on a dynamic body. The default is that of its shape.
	Mass fixed.Num
	// Push is the greatest force with which it pushes dynamic bodies. The default is 30 times its mass.
	Push fixed.Num

	// Move sets the rest.

	// Grounded says that it stands on Ground, whose surface has GroundNormal and moves at GroundVel.
	Grounded     bool
	Ground       Part
	GroundNormal fixed.Vec2
	GroundVel    fixed.Vec2
	// Blocked says that a wall stopped it, or that it pushes a body. Wall is what it met, and
	// WallNormal the normal of that surface.
	Blocked    bool
	Wall       Part
	WallNormal fixed.Vec2
	// Bumped says that a ceiling stopped it.
	Bumped bool
	// Crushed says that it is inside something and has no way out.
	Crushed bool

	// Where it stands, in the world and in the frame of the ground's body.
	foothold, localFoothold fixed.Vec2
}

// AddMover adds the body of a mover. The shape must be a circle, a capsule or a polygon. If it is
// refused, Body is zero and [World.Err] has the reason.
//
// Sensors may be added to the body later. Only its first shape meets obstacles.
func (w *World) AddMover(pos fixed.Vec2, shape Shape) Mover {
	if shape.Err() == nil && (shape.convex.count == 0 || shape.convex.inner() < 2*skin || shape.Sensor) {
		shape.err = fmt.Errorf("%w: a mover needs a solid circle, capsule or polygon, at least %.2f thick", ErrShape, 4*skin.fixed())
	}
	id := w.Add(BodyDef{Kind: Kinematic, Pos: pos}, shape)
	if id == (BodyID{}) {
		return Mover{}
	}
	c := &w.colliders.items[w.readBody(id).first]
	up := toVec(w.Gravity.Normalize())
	height := (2*c.radius - c.lowest(up) - c.lowest(up.neg())).fixed()
	mass := c.lump().mass
	return Mover{Body: id, MaxSlope: fixed.Pi * 5 / 18, StepHeight: height / 4, Snap: height / 4, Mass: mass, Push: mass.Mul(30 * fixed.One)}
}

// Move moves a mover for dt seconds. It is first carried by its ground and pushed out of whatever
// has moved into it.
func (w *World) Move(m *Mover, dt fixed.Num) {
	if m == nil || dt < minStep {
		return
	}
	b := w.editBody(m.Body)
	if b == nil || b.first == 0 {
		return
	}
	k := &w.scratch.walker
	k.start(w, m, b, min(dt, fixed.One))
	from := k.at
	if m.Grounded {
		k.ride()
	}
	k.escape()
	if k.up.isZero() {
		k.roam()
	} else {
		k.travel()
	}

	move := k.at.sub(from)
	if !move.isZero() {
		b.place(b.pos.Add(move.fixed()), b.angle)
		w.refit(b, move)
		w.wake(m.Body.slot.index)
	}
	k.settle(b, !move.isZero())
}

// settle records the ground, and puts the mover's weight on it.
func (k *walker) settle(b *body, moved bool) {
	m, w := k.mover, k.w
	m.Grounded, b.riding = k.grounded, 0
	m.Ground, m.GroundNormal, m.GroundVel, m.foothold, m.localFoothold = Part{}, fixed.Vec2{}, fixed.Vec2{}, fixed.Vec2{}, fixed.Vec2{}
	if !k.grounded {
		return
	}
	c := w.collider(k.ground.collider)
	ground := &w.bodies.items[c.body]
	m.Ground, m.GroundNormal, m.foothold = w.part(k.ground.collider), k.ground.normal.fixed(), k.ground.point.fixed()
	m.localFoothold = ground.toLocal(m.foothold)
	m.GroundVel = ground.velAt(m.foothold).Add(k.ground.normal.right().fixed().Mul(c.Conveyor))
	if ground.kind != Dynamic {
		return
	}
	b.riding = c.body
	if moved {
		w.wakeTouched(c.body)
	}
	// This does not go through ApplyForce, which would keep the ground from sleeping.
	if ground.awake {
		weight := w.Gravity.Mul(max(m.Mass, 0))
		ground.force = ground.force.Add(weight)
		ground.torque += m.foothold.Sub(ground.center).Cross(weight)
	}
}
