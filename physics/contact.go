package physics

import "slices"

// contact is two colliders whose boxes overlap, and what the last step learned of them.
type contact struct {
	a, b     int32
	impulses [2]num // of a substep along the normal, in the pair's massUnit
	friction num
	ids      [2]uint8 // of the points that the impulses belong to
	touching bool     // a Begin event was given, and no End yet
	solid    bool     // it was solved in the last step
}

// newContact puts two colliders in the order that manifold.collide needs.
func newContact(i, k int32, a, b *collider) contact {
	if b.link || !a.link && b.count >= a.count {
		return contact{a: k, b: i}
	}
	return contact{a: i, b: k}
}

// collide finds where the awake contacts touch, and gives the solver a constraint for each
// that does. It drops those whose boxes have parted. A body that is touched wakes, and its
// contacts join the end of the list.
func (w *World) collide() {
	s := &w.scratch.solver
	s.contacts, s.notes, s.crashes = s.contacts[:0], s.notes[:0], s.crashes[:0]
	for kept := 0; kept < len(w.contacts); w.regroup() {
		for i := kept; i < len(w.contacts); i++ {
			c := &w.contacts[kept]
			if i != kept {
				*c = w.contacts[i]
			}
			a, b := w.collider(c.a), w.collider(c.b)
			if !a.box.overlaps(b.box) {
				w.separate(c, &w.events)
				continue
			}
			w.update(c, kept, a, b)
			kept++
		}
		w.contacts = w.contacts[:kept]
	}
}

func (w *World) update(c *contact, index int, a, b *collider) {
	bodyA, bodyB := &w.bodies.items[a.body], &w.bodies.items[b.body]
	frame := a.pose(bodyA)
	at := b.pose(bodyB).seenFrom(frame)
	if a.Sensor || b.Sensor {
		w.sense(c, a, b, frame, at)
		return
	}
	var m manifold
	m.collide(&a.hull, &b.hull, at, &w.scratch.spare[0])
	if m.count == 0 || (a.isOneWay() || b.isOneWay()) && !w.caught(c, a, b, &m, frame) {
		if c.solid || c.touching {
			w.separate(c, &w.events)
		}
		return
	}
	if bodyA.riding == b.body && b.body != 0 || bodyB.riding == a.body && a.body != 0 {
		// A mover that could not give way would pin what it stands on.
		*c = contact{a: c.a, b: c.b, touching: c.touching}
		w.begin(c, frame.apply(m.points[0].at), frame.rot.apply(m.normal))
		return
	}
	if !bodyA.awake || !bodyB.awake {
		w.wakeTouched(a.body)
		w.wakeTouched(b.body)
	}
	c.solid = true
	w.scratch.solver.addContact(c, index, a, b, bodyA, bodyB, &m, frame)
}

// caught reports whether a contact with a one-way shape is solid. It becomes so only if the
// other shape was outside before the last step.
func (w *World) caught(c *contact, a, b *collider, m *manifold, frame pose) bool {
	bodyA, bodyB := &w.bodies.items[a.body], &w.bodies.items[b.body]
	normal := frame.rot.apply(m.normal)
	if !a.blocks(m.normal) || !b.blocks(bodyB.rot.undo(normal.neg())) {
		return false
	}
	point := frame.apply(m.points[0].at).fixed()
	closing := toVec(bodyA.velAt(point).Sub(bodyB.velAt(point))).dot(normal)
	return c.solid || m.gap()+max(closing, 0).mul(toNum(w.scratch.solver.pace.step)) > -lookahead
}

// sense updates a contact of which one collider is a sensor.
func (w *World) sense(c *contact, a, b *collider, frame, at pose) {
	other := &w.scratch.spare[0]
	other.place(&b.hull, at)
	gap, normal := distance(&a.hull, other)
	switch {
	case gap >= 0:
		w.separate(c, &w.events)
	case !c.touching:
		w.begin(c, frame.apply(touchPoint(&a.hull, other, normal)), frame.rot.apply(normal))
	}
}

// separate ends a contact's touch. What it held up wakes.
func (w *World) separate(c *contact, events *[]Event) {
	if c.touching {
		*events = append(*events, w.event(End, c, vec{}, vec{}))
	}
	if c.solid {
		w.wakeTouched(w.collider(c.a).body)
		w.wakeTouched(w.collider(c.b).body)
	}
	*c = contact{a: c.a, b: c.b}
}

// dropContacts removes contacts between steps.
func (w *World) dropContacts(doomed func(*contact) bool) {
	for _, list := range [...]*[]contact{&w.contacts, &w.resting} {
		kept := 0
		for i := range *list {
			if c := &(*list)[i]; doomed(c) {
				w.separate(c, &w.pending)
			} else {
				(*list)[kept] = *c
				kept++
			}
		}
		*list = slices.Delete(*list, kept, len(*list))
	}
}

func (w *World) dropContactsOf(owner int32) {
	w.dropContacts(func(c *contact) bool { return w.collider(c.a).body == owner || w.collider(c.b).body == owner })
}
