package physics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/instep-netcode/instep/fixed"
)

// ErrJoint is wrapped by the reason why a joint is refused.
var ErrJoint = errors.New("physics: bad joint")

// JointKind says what a joint holds. Each kind leaves one position free, on which a [Limit],
// a [Spring] and a [Motor] act.
type JointKind uint8

// The kinds of joint.
const (
	// Distance is a rod between two anchors, and its position is its length. With a limit,
	// spring or motor it is no longer rigid: a limit alone makes a rope.
	Distance JointKind = iota + 1
	// Hinge pins two bodies together. Its position is the angle of B to A.
	Hinge
	// Slider lets B move along an axis of A without turning. Its position is how far.
	Slider
	// Weld holds two bodies as one. With a spring it bends like a hinge.
	Weld
	// Wheel is a slider on which B turns freely. Its motor turns B.
	Wheel
)

// JointID names a joint, as a [BodyID] does a body.
type JointID struct{ slot slot }

// JointDef describes a joint. Points and directions are in the world, with the bodies as they
// are now. Except for a Distance, the joint's position is 0 there.
type JointDef struct {
	Kind JointKind
	// A and B are the bodies. One may be zero, which fixes that end to the level.
	A, B BodyID
	// Anchor is where the bodies are joined, or the end of a Distance that is on A.
	Anchor fixed.Vec2
	// AnchorB is the end of a Distance that is on B.
	AnchorB fixed.Vec2
	// Axis is the direction of a Slider or a Wheel.
	Axis fixed.Vec2

	Limit  Limit
	Spring Spring
	Motor  Motor
	// Collide lets the two bodies touch each other.
	Collide bool
}

// Limit keeps a joint's position from Min to Max. The zero Limit is none.
type Limit struct{ Min, Max fixed.Num }

// Spring draws a joint toward a position. The zero Spring is none.
type Spring struct {
	// Hertz is the stiffness: how many times a second the spring would swing, whatever the masses.
	Hertz fixed.Num
	// Damping is 0 to swing on, and 1 to come to rest as fast as it can without a swing.
	Damping fixed.Num
	// Rest is the position that the spring pulls toward. For a Distance, the default is its first length.
	Rest fixed.Num
}

// Motor drives a joint. The zero Motor is none, and one with no Speed is a brake.
type Motor struct {
	Speed fixed.Num
	// MaxForce is a torque for a Hinge or a Wheel.
	MaxForce fixed.Num
}

type joint struct {
	a, b             int32
	anchorA, anchorB fixed.Vec2 // each in its body's frame
	axis             fixed.Vec2 // in the frame of a
	angle            fixed.Num  // of b to a at the start
	length           fixed.Num  // of a Distance at the start
	limit            Limit
	spring           Spring
	motor            Motor

	// The impulses of the last substep, in the pair's massUnit.
	impulses jointImpulses
	// What they came to on b, about its anchor.
	linear  fixed.Vec2
	angular fixed.Num

	kind    JointKind
	collide bool
}

type jointImpulses struct {
	locks                       [2]fixed.Num
	spring, motor, lower, upper fixed.Num
}

func (l Limit) settled() Limit {
	return Limit{within(min(l.Min, l.Max), MaxCoordinate), within(max(l.Min, l.Max), MaxCoordinate)}
}

func (s Spring) settled() Spring {
	return Spring{fixed.Clamp(s.Hertz, 0, 1000*fixed.One), fixed.Clamp(s.Damping, 0, 1000*fixed.One), within(s.Rest, MaxCoordinate)}
}

func (m Motor) settled() Motor { return Motor{within(m.Speed, MaxSpeed), max(m.MaxForce, 0)} }

// Join adds a joint. If it is refused, the id is zero and [World.Err] has the reason.
func (w *World) Join(def JointDef) JointID {
	if !w.edit() {
		return JointID{}
	}
	if err := w.admitJoint(&def); err != nil {
		w.scratch.refusal = err
		return JointID{}
	}
	if def.Kind != Distance {
		def.AnchorB = def.Anchor
	}
	a, b := w.readBody(def.A), w.readBody(def.B)
	j := joint{
		kind: def.Kind, a: def.A.slot.index, b: def.B.slot.index, collide: def.Collide,
		anchorA: a.toLocal(def.Anchor), anchorB: b.toLocal(def.AnchorB), axis: a.rot.inverse().applyFixed(def.Axis.Normalize()),
		angle: b.angle - a.angle, length: def.Anchor.Dist(def.AnchorB),
		limit: def.Limit.settled(), spring: def.Spring.settled(), motor: def.Motor.settled(),
	}
	id := JointID{w.joints.slot(w.joints.add(j))}
	w.scratch.stale, w.scratch.joinedStale = true, true
	w.wake(j.a)
	w.wake(j.b)
	if j.parts() {
		w.dropContacts(func(c *contact) bool {
			a, b := w.collider(c.a), w.collider(c.b)
			return pairKey(a.body, b.body) == pairKey(j.a, j.b) && !a.Sensor && !b.Sensor
		})
	}
	return id
}

func (w *World) admitJoint(def *JointDef) error {
	switch {
	case def.Kind < Distance || def.Kind > Wheel:
		return fmt.Errorf("%w: its Kind is %d; it must be Distance, Hinge, Slider, Weld or Wheel", ErrJoint, def.Kind)
	case def.A != BodyID{} && !w.Has(def.A), def.B != BodyID{} && !w.Has(def.B):
		return fmt.Errorf("%w: one of its bodies has been removed", ErrJoint)
	case def.A == def.B:
		return fmt.Errorf("%w: A and B are the same body", ErrJoint)
	case (def.Kind == Slider || def.Kind == Wheel) && def.Axis == fixed.Vec2{}:
		return fmt.Errorf("%w: a Slider or a Wheel needs an Axis", ErrJoint)
	case !inWorld(def.Anchor) || !inWorld(def.AnchorB):
		return fmt.Errorf("%w: an anchor is beyond ±%v", ErrJoint, MaxCoordinate)
	case w.joints.len() >= MaxShapes:
		return fmt.Errorf("%w: it holds up to %d joints", ErrFull, MaxShapes)
	}
	return nil
}

// RemoveJoint removes a joint, and reports whether it was there.
func (w *World) RemoveJoint(id JointID) bool {
	j := w.editJoint(id)
	if j == nil {
		return false
	}
	a, b := j.a, j.b
	w.joints.remove(id.slot.index)
	w.scratch.stale, w.scratch.joinedStale = true, true
	// The bodies may need contacts now.
	w.disturb(a)
	w.disturb(b)
	return true
}

func (w *World) editJoint(id JointID) *joint {
	if !w.ready() {
		return nil
	}
	return w.joints.get(id.slot)
}

// HasJoint reports whether a joint exists. It is removed with either of its bodies.
func (w *World) HasJoint(id JointID) bool { return w.joints.get(id.slot) != nil }

// SetLimit changes the limit of a joint.
func (w *World) SetLimit(id JointID, l Limit) {
	if j := w.editJoint(id); j != nil && j.limit != l.settled() {
		j.limit = l.settled()
		w.retuned(j)
	}
}

// SetSpring changes the spring of a joint.
func (w *World) SetSpring(id JointID, s Spring) {
	if j := w.editJoint(id); j != nil && j.spring != s.settled() {
		j.spring = s.settled()
		w.retuned(j)
	}
}

// SetMotor changes the motor of a joint.
func (w *World) SetMotor(id JointID, m Motor) {
	if j := w.editJoint(id); j != nil && j.motor != m.settled() {
		j.motor = m.settled()
		w.retuned(j)
	}
}

// retuned drops the impulses of what has been turned off, and wakes the bodies.
func (w *World) retuned(j *joint) {
	if j.limit == (Limit{}) {
		j.impulses.lower, j.impulses.upper = 0, 0
	}
	if j.spring.Hertz == 0 {
		j.impulses.spring = 0
	}
	if j.motor.MaxForce == 0 {
		j.impulses.motor = 0
	}
	w.wake(j.a)
	w.wake(j.b)
}

// JointPos returns the position of a joint: a length or an angle, by its kind.
func (w *World) JointPos(id JointID) fixed.Num {
	j := w.editJoint(id)
	if j == nil {
		return 0
	}
	a, b := &w.bodies.items[j.a], &w.bodies.items[j.b]
	apart := b.toWorld(j.anchorB).Sub(a.toWorld(j.anchorA))
	switch j.kind {
	case Distance:
		return apart.Len()
	case Slider, Wheel:
		return apart.Dot(a.rot.applyFixed(j.axis))
	}
	return b.angle - a.angle - j.angle
}

// JointForce returns the force and the torque that a joint put on B in the last step. A game
// breaks a joint by removing it when they are too great.
func (w *World) JointForce(id JointID) (force fixed.Vec2, torque fixed.Num) {
	j := w.editJoint(id)
	if j == nil {
		return fixed.Vec2{}, 0
	}
	unit := unitOf(&w.bodies.items[j.a], &w.bodies.items[j.b]).kilograms()
	return fixed.V2(j.linear.X.MulDiv(unit, w.substep), j.linear.Y.MulDiv(unit, w.substep)), j.angular.MulDiv(unit, w.substep)
}

// parts reports whether j keeps its bodies from touching.
func (j *joint) parts() bool { return !j.collide && j.a != 0 && j.b != 0 }

func pairKey(a, b int32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

// joined reports whether a joint keeps two bodies from touching.
func (w *World) joined(a, b int32) bool {
	s := w.scratch
	if s.joinedStale {
		s.joined, s.joinedStale = s.joined[:0], false
		for i := range w.joints.items {
			if j := &w.joints.items[i]; w.joints.used(int32(i)) && j.parts() {
				s.joined = append(s.joined, pairKey(j.a, j.b))
			}
		}
		slices.Sort(s.joined)
	}
	_, found := slices.BinarySearch(s.joined, pairKey(a, b))
	return found
}
