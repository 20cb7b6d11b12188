package physics

import (
	"fmt"
	"iter"

	"github.com/instep-netcode/instep/fixed"
)

// ShapeID names a convex shape, or one link of a chain, on a body or in the level. It is
// plain state. The zero ShapeID is no shape.
type ShapeID struct{ slot slot }

// Part names a shape and its body, in an event or a query. It has the tags too, since the shape
// may be gone by the time an End event is read.
type Part struct {
	Body     BodyID // is zero for the level
	Shape    ShapeID
	BodyTag  int64
	ShapeTag int64
}

// collider is a convex shape in its place. An index of 1 or more names one on a body, and
// the complement of an index one in the level.
type collider struct {
	box     bounds // holds it with room to move; two whose boxes overlap have a contact
	body    int32
	sibling int32 // the next of the same body
	moved   bool  // its box has changed, and new contacts are yet to be looked for
	origin  vec   // in the body's frame
	Material
	hull
}

func (w *World) collider(i int32) *collider {
	if i < 0 {
		return &w.scratch.level.colliders[^i]
	}
	return &w.colliders.items[i]
}

// pose returns the frame of c's hull, given its body.
func (c *collider) pose(b *body) pose {
	at := vec{num(b.pos.X >> spareBits), num(b.pos.Y >> spareBits)}
	if c.body == 0 || c.origin.isZero() {
		return pose{at.add(c.origin), b.rot}
	}
	return pose{at.add(b.rot.apply(c.origin)), b.rot}
}

func (w *World) poseOf(c *collider) pose { return c.pose(&w.bodies.items[c.body]) }

func (c *collider) isOneWay() bool { return c.OneWay != fixed.Vec2{} }

// blocks reports whether c is solid toward a normal in its own frame. A one-way shape is
// so within 60 degrees of its direction.
func (c *collider) blocks(normal vec) bool {
	return !c.isOneWay() || toVec(c.OneWay.Normalize()).dot(normal) > one/2
}

func (w *World) part(i int32) Part {
	c := w.collider(i)
	if i < 0 {
		return Part{Shape: ShapeID{slot{i, uint32(w.level)}}, ShapeTag: c.Tag}
	}
	return Part{BodyID{w.bodies.slot(c.body)}, ShapeID{w.colliders.slot(i)}, w.bodies.items[c.body].tag, c.Tag}
}

// admit returns why one more body, or an old one, cannot take these shapes.
func (w *World) admit(shapes []Shape) error {
	count := w.colliders.len()
	for i := range shapes {
		s := &shapes[i]
		if err := s.Err(); err != nil {
			return err
		}
		count += s.len()
		for k := range s.len() {
			if far := s.collider(k).origin.len(); far > maxSize {
				return fmt.Errorf("%w: it is %v from its body's position, and the most is %v; move the body, or use a Level", ErrShape, far.fixed(), MaxSize)
			}
		}
	}
	if count > MaxShapes || w.bodies.len() >= MaxShapes {
		return fmt.Errorf("%w: it holds up to %d bodies, and as many shapes", ErrFull, MaxShapes)
	}
	return nil
}

// attach puts the pieces of a shape at the end of a body's list, and returns the first.
func (w *World) attach(owner int32, s *Shape) (first int32) {
	b := &w.bodies.items[owner]
	var last int32
	for k := b.first; k != 0; k = w.colliders.items[k].sibling {
		last = k
	}
	for k := range s.len() {
		c := s.collider(k)
		c.body = owner
		c.box = c.bounds(c.pose(b)).grow(boxMargin)
		i := w.colliders.add(c)
		if last == 0 {
			b.first = i
		} else {
			w.colliders.items[last].sibling = i
		}
		if k == 0 {
			first = i
		}
		last = i
	}
	return first
}

// AddShape adds a shape to a body, and returns its id, or that of its first link. If the
// shape is refused, the id is zero and [World.Err] has the reason.
func (w *World) AddShape(id BodyID, shape Shape) ShapeID {
	if w.editBody(id) == nil {
		return ShapeID{}
	}
	if err := w.admit([]Shape{shape}); err != nil {
		w.scratch.refusal = err
		return ShapeID{}
	}
	first := w.attach(id.slot.index, &shape)
	w.reshaped(id.slot.index)
	return ShapeID{w.colliders.slot(first)}
}

// RemoveShape takes a shape off its body, and reports whether it was there.
func (w *World) RemoveShape(id ShapeID) bool {
	if !w.ready() || w.colliders.get(id.slot) == nil {
		return false
	}
	i := id.slot.index
	owner := w.colliders.items[i].body
	w.dropContacts(func(c *contact) bool { return c.a == i || c.b == i })
	link := &w.bodies.items[owner].first
	for *link != i {
		link = &w.colliders.items[*link].sibling
	}
	*link = w.colliders.items[i].sibling
	w.colliders.remove(i)
	w.index(i)
	w.reshaped(owner)
	return true
}

// reshaped follows a change to a body's shapes. Its parts keep their velocities, so that
// of a center of mass that has shifted changes.
func (w *World) reshaped(i int32) {
	b := &w.bodies.items[i]
	before := *b
	w.weigh(i)
	b.setVel(before.velAt(b.center), b.spin)
	w.disturb(i)
}

// Shapes visits the shapes of a body in the order in which they were added. The loop may
// remove the shape that it is given.
func (w *World) Shapes(id BodyID) iter.Seq[ShapeID] {
	return func(yield func(ShapeID) bool) {
		if !w.ready() {
			return
		}
		for i := w.readBody(id).first; w.colliders.used(i) && w.colliders.items[i].body == id.slot.index; {
			this := w.colliders.slot(i)
			i = w.colliders.items[i].sibling
			if !yield(ShapeID{this}) {
				return
			}
		}
	}
}

// Material returns the material of a shape on a body or in the level.
func (w *World) Material(id ShapeID) Material {
	if c := w.colliders.get(id.slot); c != nil {
		return c.Material
	}
	l := w.findLevel(w.level)
	if i := ^id.slot.index; l != nil && i >= 0 && int(i) < len(l.colliders) && id.slot.generation == uint32(w.level) {
		return l.colliders[i].Material
	}
	return Material{}
}

// SetMaterial changes the material of a shape on a body. Start from [World.Material].
func (w *World) SetMaterial(id ShapeID, m Material) {
	c := w.colliders.get(id.slot)
	if c == nil || !w.ready() || c.Material == m.settled() {
		return
	}
	resensed := c.Sensor != m.Sensor
	c.Material = m.settled()
	i := id.slot.index
	w.dropContacts(func(k *contact) bool {
		return (k.a == i || k.b == i) && (resensed || !w.mayTouch(w.collider(k.a), w.collider(k.b)))
	})
	w.reshaped(c.body)
}
