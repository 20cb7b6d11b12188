package physics

import (
	"fmt"
	"iter"

	"github.com/instep-netcode/instep/fixed"
)

// Kind says what moves a body.
type Kind uint8

// The kinds of body.
const (
	Static    Kind = iota // nothing does
	Kinematic             // only its velocity, which the game sets
	Dynamic               // gravity, forces, contacts and joints
)

// BodyID names a body, and is plain state. Once the body is removed the id finds nothing,
// even if another body takes its place. The zero BodyID is no body; in events, hits and
// joints it stands for the level.
type BodyID struct{ slot slot }

// Index returns a small number that no other body of the world has at the same time.
func (id BodyID) Index() int { return int(id.slot.index) }

// BodyDef describes a body. Its zero value is a static body at the origin.
type BodyDef struct {
	Kind  Kind
	Pos   fixed.Vec2 // of the origin of its shapes
	Angle fixed.Num
	Vel   fixed.Vec2 // of its center of mass
	Spin  fixed.Num  // in radians a second

	// Damping slows the body's motion, and SpinDamping its turning, as air does. At 1 the
	// speed falls to about 37% in a second, and at 2 in half a second.
	Damping, SpinDamping fixed.Num
	// GravityScale multiplies the world's gravity. The default is 1; for 0, set NoGravity.
	GravityScale fixed.Num
	NoGravity    bool
	// FixedRotation keeps contacts, joints and forces from turning the body.
	FixedRotation bool
	// Bullet keeps a fast dynamic body from passing through moving bodies. None passes
	// through static ones.
	Bullet bool
	// NoSleep keeps the body awake, with all that it touches.
	NoSleep bool

	// Tag is a number of the game's own.
	Tag int64
}

type body struct {
	pos         fixed.Vec2
	rot         rot
	center      fixed.Vec2 // of mass, in the world
	angle       fixed.Num
	vel         fixed.Vec2
	spin        fixed.Num
	invMass     uint64 // in 2^-40ths; 0 unless the body is dynamic
	invGyration num    // mass over inertia; 0 if the body cannot be turned

	first      int32 // of its colliders
	nextAsleep int32 // in the ring of the bodies that fell asleep together
	riding     int32 // the body that a mover stands on, and so has no contact with
	kind       Kind
	awake      bool

	fixedRotation, bullet, noSleep bool

	localCenter  vec
	inner, outer num // the least half thickness of a shape, and how far any core reaches from the center
	mass         fixed.Num
	still        fixed.Num // how long it has hardly moved

	force                fixed.Vec2
	torque               fixed.Num
	damping, spinDamping fixed.Num
	gravityScale         fixed.Num
	tag                  int64
}

// maxSpin bounds the spin that a body is given. A step may slow it further.
const maxSpin = 1000 * fixed.One

// place puts the body's origin at a pose.
func (b *body) place(pos fixed.Vec2, angle fixed.Num) {
	b.pos, b.angle, b.rot = withinBox(pos, MaxCoordinate), angle, toRot(angle)
	b.center = b.pos.Add(b.rot.apply(b.localCenter).fixed())
}

func (b *body) setVel(vel fixed.Vec2, spin fixed.Num) {
	if b.kind != Static {
		b.vel, b.spin = vel.ClampLen(MaxSpeed), within(spin, maxSpin)
	}
}

func (b *body) velAt(point fixed.Vec2) fixed.Vec2 {
	return b.vel.Add(point.Sub(b.center).Perp().Mul(b.spin))
}

// weight returns the share of the world's gravity that acts on the body.
func (b *body) weight() fixed.Num {
	if b.kind != Dynamic {
		return 0
	}
	return b.gravityScale
}

// configure takes from def all but the kind, the pose and the velocities.
func (b *body) configure(def BodyDef) {
	b.damping, b.spinDamping = max(def.Damping, 0), max(def.SpinDamping, 0)
	b.fixedRotation, b.bullet, b.noSleep, b.tag = def.FixedRotation, def.Bullet, def.NoSleep, def.Tag
	switch b.gravityScale = def.GravityScale; {
	case def.NoGravity:
		b.gravityScale = 0
	case def.GravityScale == 0:
		b.gravityScale = fixed.One
	}
}

// Add adds a body with these shapes. If it is refused, nothing is added, the id is zero
// and [World.Err] has the reason.
func (w *World) Add(def BodyDef, shapes ...Shape) BodyID {
	if !w.edit() {
		return BodyID{}
	}
	err := w.admit(shapes)
	if def.Kind > Dynamic {
		err = fmt.Errorf("physics: a body's Kind is %d; it must be Static, Kinematic or Dynamic", def.Kind)
	}
	if err != nil {
		w.scratch.refusal = err
		return BodyID{}
	}
	b := body{kind: def.Kind}
	b.configure(def)
	b.place(def.Pos, def.Angle)
	b.setVel(def.Vel, def.Spin)
	i := w.bodies.add(b)
	w.scratch.stale = true
	for k := range shapes {
		w.attach(i, &shapes[k])
	}
	w.weigh(i)
	w.disturb(i)
	return BodyID{w.bodies.slot(i)}
}

// Remove removes a body with its shapes and joints, and reports whether it was there.
// What it touched wakes, and the next step reports the End events.
func (w *World) Remove(id BodyID) bool {
	b := w.editBody(id)
	if b == nil {
		return false
	}
	i := id.slot.index
	w.wake(i)
	for k := range w.joints.items {
		if j := &w.joints.items[k]; w.joints.used(int32(k)) && (j.a == i || j.b == i) {
			w.RemoveJoint(JointID{w.joints.slot(int32(k))})
		}
	}
	w.dropContactsOf(i)
	for k := b.first; k != 0; {
		next := w.colliders.items[k].sibling
		w.colliders.remove(k)
		w.index(k)
		k = next
	}
	w.bodies.remove(i)
	w.scratch.stale = true
	return true
}

// editBody returns a body that may be changed, or nil.
func (w *World) editBody(id BodyID) *body {
	if !w.ready() {
		return nil
	}
	return w.bodies.get(id.slot)
}

// noBody is what getters read for a stale id. It is never written.
var noBody = body{rot: rot{cos: one}}

func (w *World) readBody(id BodyID) *body {
	if b := w.bodies.get(id.slot); b != nil {
		return b
	}
	return &noBody
}

// Has reports whether a body exists.
func (w *World) Has(id BodyID) bool { return w.bodies.get(id.slot) != nil }

// Len returns the number of bodies.
func (w *World) Len() int { return w.bodies.len() }

// Bodies visits the bodies in the order of their indexes. The loop may add and remove
// bodies; a new one is visited only if it takes a freed index that is yet to come.
func (w *World) Bodies() iter.Seq[BodyID] {
	return func(yield func(BodyID) bool) {
		for i := range int32(len(w.bodies.items)) {
			if w.bodies.used(i) && !yield(BodyID{w.bodies.slot(i)}) {
				return
			}
		}
	}
}

// Def describes a body as it is now.
func (w *World) Def(id BodyID) BodyDef {
	b := w.bodies.get(id.slot)
	if b == nil {
		return BodyDef{}
	}
	return BodyDef{
		Kind: b.kind, Pos: b.pos, Angle: b.angle, Vel: b.vel, Spin: b.spin,
		Damping: b.damping, SpinDamping: b.spinDamping, GravityScale: b.gravityScale, NoGravity: b.gravityScale == 0,
		FixedRotation: b.fixedRotation, Bullet: b.bullet, NoSleep: b.noSleep, Tag: b.tag,
	}
}

// SetDef changes anything about a body, its kind included. Start from [World.Def].
func (w *World) SetDef(id BodyID, def BodyDef) {
	b := w.editBody(id)
	if b == nil || def.Kind > Dynamic {
		return
	}
	i := id.slot.index
	w.wake(i)
	if def.Kind != b.kind {
		w.dropContactsOf(i)
		b.kind, b.awake, b.vel, b.spin = def.Kind, false, fixed.Vec2{}, 0
		w.scratch.stale = true
	}
	b.configure(def)
	w.weigh(i)
	b.setVel(def.Vel, def.Spin)
	w.SetPose(id, def.Pos, def.Angle)
}

// Tag returns the game's own number for a body.
func (w *World) Tag(id BodyID) int64 { return w.readBody(id).tag }

// Mass returns the mass of a dynamic body, and 0 for any other.
func (w *World) Mass(id BodyID) fixed.Num { return w.readBody(id).mass }

// Inertia returns a dynamic body's moment of inertia about its center of mass, and 0
// for a body that cannot be turned.
func (w *World) Inertia(id BodyID) fixed.Num {
	if b := w.readBody(id); b.invGyration != 0 {
		return b.mass.Div(b.invGyration.fixed())
	}
	return 0
}
