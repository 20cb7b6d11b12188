package physics

import (
	"iter"

	"github.com/instep-netcode/instep/fixed"
)

// EventKind says what happened to two shapes.
type EventKind uint8

// The kinds of event. Every Begin is followed by one End, even if a shape is removed.
const (
	Begin  EventKind = iota + 1 // they came to touch, or one entered a sensor
	End                         // they no longer do
	Impact                      // they hit each other at 1 unit a second or more
)

// Event says that two shapes have come to touch, parted or hit each other; see [World.Events].
type Event struct {
	A, B Part
	// Point is where they touch, and Normal points from A to B. An End has neither.
	Point, Normal fixed.Vec2
	// Speed is how fast the shapes of an Impact approached, and Impulse what stopped them.
	Speed, Impulse fixed.Num
	Kind           EventKind
	// Sensor says that A is a sensor.
	Sensor bool
}

// From returns the event with the given body as A, and whether the body takes part in it.
// After that, Sensor says only that one of the two is a sensor.
func (e Event) From(id BodyID) (Event, bool) {
	if e.B.Body == id {
		e.A, e.B, e.Normal = e.B, e.A, e.Normal.Neg()
	}
	return e, e.A.Body == id
}

// Events returns what happened in the last step, in an order that is the same on every peer.
// The slice is the world's own, and is good until the next step or restore. The world may be
// changed while ranging over it.
func (w *World) Events() []Event { return w.events[:len(w.events):len(w.events)] }

func (w *World) event(kind EventKind, c *contact, point, normal vec) Event {
	a, b := c.a, c.b
	if w.collider(b).Sensor {
		a, b, normal = b, a, normal.neg()
	}
	return Event{Kind: kind, A: w.part(a), B: w.part(b), Point: point.fixed(), Normal: normal.fixed(), Sensor: w.collider(a).Sensor}
}

func (w *World) begin(c *contact, point, normal vec) {
	if !c.touching {
		c.touching = true
		w.events = append(w.events, w.event(Begin, c, point, normal))
	}
}

// report gives the events of the contacts that were solved. A speculative contact counts
// only if it pushed.
func (w *World) report() {
	s := &w.scratch.solver
	for i := range s.notes {
		n := &s.notes[i]
		k, c := &s.contacts[n.constraint], &w.contacts[n.contact]
		if k.pushed > 0 || n.gap < slop {
			w.begin(c, n.point, k.normal)
		}
		if k.pushed > 0 && max(n.speeds[0], n.speeds[1]) >= impactSpeed {
			e := w.event(Impact, c, n.point, k.normal)
			e.Speed, e.Impulse = max(n.speeds[0], n.speeds[1]).fixed(), k.pushed.fixed().Mul(n.unit.kilograms())
			w.events = append(w.events, e)
		}
	}
}

// Touch is a shape of a body and another that it touches, or that overlaps it if one of
// them is a sensor.
type Touch struct {
	Own, Other Part
	// Point is on Other, and Normal points from there to Own.
	Point, Normal fixed.Vec2
}

// Touches visits what a body touches: the pairs that have had a Begin event and no End. It
// looks through all the world's contacts. The loop must not add or remove anything.
func (w *World) Touches(id BodyID) iter.Seq[Touch] {
	return func(yield func(Touch) bool) {
		if !w.ready() || !w.Has(id) {
			return
		}
		for _, list := range [...]*[]contact{&w.contacts, &w.resting} {
			for i := 0; i < len(*list); i++ {
				c := (*list)[i]
				if w.collider(c.a).body == id.slot.index {
					c.a, c.b = c.b, c.a
				}
				if c.touching && w.collider(c.b).body == id.slot.index && !yield(w.touch(c.b, c.a)) {
					return
				}
			}
		}
	}
}

func (w *World) touch(own, other int32) Touch {
	a, b, placed := w.collider(other), w.collider(own), &w.scratch.spare[0]
	frame := w.poseOf(a)
	placed.place(&b.hull, w.poseOf(b).seenFrom(frame))
	_, normal := distance(&a.hull, placed)
	return Touch{w.part(own), w.part(other), frame.apply(touchPoint(&a.hull, placed, normal)).fixed(), frame.rot.apply(normal).fixed()}
}
