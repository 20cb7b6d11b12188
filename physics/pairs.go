package physics

import "slices"

// boxMargin is the room that a collider has in its box. More makes fewer changes to the
// tree, and more contacts that do not touch.
const boxMargin = one / 16

// refit gives a new box to each collider of a moving body that is about to leave its own.
// The new one has room for more moves like the last.
func (w *World) refit(b *body, move vec) {
	for k := b.first; k != 0; {
		c := &w.colliders.items[k]
		if tight := c.bounds(c.pose(b)); !c.box.contains(tight.grow(lookahead)) {
			c.box = tight.grow(boxMargin).sweep(vec{within(3*move.x, one/2), within(3*move.y, one/2)})
			c.moved = true
			w.index(k)
		}
		k = c.sibling
	}
}

// disturb follows a sudden change to a body: it renews the boxes, has contacts looked for
// again, and wakes whatever the change may affect.
func (w *World) disturb(i int32) {
	b := &w.bodies.items[i]
	w.wake(i)
	for k := b.first; k != 0; {
		c := &w.colliders.items[k]
		before := c.box
		c.box, c.moved = c.bounds(c.pose(b)).grow(boxMargin), b.kind != Static
		w.index(k)
		if b.kind == Static {
			w.disturbWithin(before)
			w.disturbWithin(c.box)
		}
		k = c.sibling
	}
	for k := 1; k < len(w.joints.items) && b.kind == Static && i != 0; k++ {
		if j := &w.joints.items[k]; w.joints.used(int32(k)) && (j.a == i || j.b == i) {
			w.wake(j.a)
			w.wake(j.b)
		}
	}
}

// disturbWithin has the moving colliders in a box look for contacts, as static ones never do.
func (w *World) disturbWithin(box bounds) {
	s := w.scratch
	s.found = s.trees[movingTree].find(s.found[:0], &lane{bounds: box})
	for _, k := range s.found {
		c := &w.colliders.items[k]
		c.moved = true
		w.wake(c.body)
	}
}

// mayTouch reports whether two colliders that are near each other need a contact.
func (w *World) mayTouch(a, b *collider) bool {
	switch {
	case a.body == b.body || !a.meets(&b.Material):
		return false
	case a.Sensor || b.Sensor:
		return a.Sensor != b.Sensor
	case w.bodies.items[a.body].kind != Dynamic && w.bodies.items[b.body].kind != Dynamic:
		return false
	}
	return (!a.link || !b.link) && !w.joined(a.body, b.body)
}

// pairFinder lists, for each collider that has moved, those with which it has a contact.
type pairFinder struct {
	moved    []int32
	first    []int32 // of the partners, by collider; 0 for one that has not moved
	partners []partner
	known    []int32
}

type partner struct{ collider, next int32 }

// lastPartner ends every list of partners.
const lastPartner = 1

func (f *pairFinder) note(i, other int32) {
	if i > 0 && f.first[i] != 0 {
		f.partners = append(f.partners, partner{other, f.first[i]})
		f.first[i] = int32(len(f.partners) - 1)
	}
}

// dropKnown removes from sorted colliders those that have a contact with collider i.
func (f *pairFinder) dropKnown(found []int32, i int32) []int32 {
	f.known = f.known[:0]
	for p := f.first[i]; p != lastPartner; p = f.partners[p].next {
		f.known = append(f.known, f.partners[p].collider)
	}
	known := f.known
	slices.Sort(known)
	fresh := found[:0]
	for _, k := range found {
		for len(known) > 0 && known[0] < k {
			known = known[1:]
		}
		if len(known) == 0 || known[0] != k {
			fresh = append(fresh, k)
		}
	}
	return fresh
}

// contactBudget bounds the work and memory of a step, which would otherwise grow with the
// square of a crowd that is spawned in one place. Beyond the budget no more moving shapes
// are paired, and beyond twice that no static ones either. The rest wait their turn.
func (w *World) contactBudget() int {
	budget := 4096 + 16*w.colliders.len()
	if l := w.scratch.level; l != nil {
		budget += len(l.colliders)
	}
	return budget
}

// findPairs adds a contact for each two colliders whose boxes have come to overlap.
func (w *World) findPairs() {
	s, f := w.scratch, &w.scratch.pairs
	f.moved = f.moved[:0]
	for _, i := range s.awake {
		for k := w.bodies.items[i].first; k != 0; k = w.colliders.items[k].sibling {
			if w.colliders.items[k].moved {
				f.moved = append(f.moved, k)
			}
		}
	}
	if len(f.moved) == 0 {
		return
	}
	f.first, f.partners = zeroed(f.first, len(w.colliders.items)), resized(f.partners, lastPartner+1)
	for _, i := range f.moved {
		f.first[i] = lastPartner
	}
	for i := range w.contacts {
		c := &w.contacts[i]
		f.note(c.a, c.b)
		f.note(c.b, c.a)
	}
	budget := w.contactBudget()
	for _, i := range f.moved {
		if len(w.contacts) >= 2*budget {
			return
		}
		c := &w.colliders.items[i]
		area, crowded := lane{bounds: c.box}, len(w.contacts) >= budget
		s.found = s.findStatic(s.found[:0], &area)
		if !crowded {
			s.found = s.trees[movingTree].find(s.found, &area)
		}
		slices.Sort(s.found)
		for _, k := range f.dropKnown(s.found, i) {
			if other := w.collider(k); w.mayTouch(c, other) {
				w.contacts = append(w.contacts, newContact(i, k, c, other))
				f.note(k, i)
			}
		}
		c.moved = crowded
	}
}
