package physics

import "github.com/instep-netcode/instep/fixed"

// sleepAfter is how long all the bodies of an island must be still.
const sleepAfter = fixed.Half

// Awake reports whether a body is being simulated. A dynamic body sleeps once it and all that it
// touches have been still for half a second, and a kinematic one whenever it stands still.
func (w *World) Awake(id BodyID) bool { return w.readBody(id).awake }

// Wake wakes a body, and those that fell asleep with it. A change to a body does so by itself.
func (w *World) Wake(id BodyID) {
	if w.editBody(id) != nil {
		w.wake(id.slot.index)
	}
}

func (w *World) wake(i int32) {
	b := &w.bodies.items[i]
	b.still = 0
	for !b.awake && b.kind != Static {
		next := b.nextAsleep
		b.awake, b.nextAsleep, b.still = true, 0, 0
		w.scratch.stale = true
		b = &w.bodies.items[next]
	}
}

// wakeTouched wakes a body that others can move.
func (w *World) wakeTouched(i int32) {
	if b := &w.bodies.items[i]; b.kind == Dynamic && !b.awake {
		w.wake(i)
	}
}

// heedSettings wakes every body if the world's fields say that none may rest as it does.
func (w *World) heedSettings() {
	if w.Gravity == w.gravity && w.NoSleep == w.noSleep {
		return
	}
	w.gravity, w.noSleep = w.Gravity, w.NoSleep
	for i := range w.bodies.items {
		w.wakeTouched(int32(i))
	}
}

// regroup lists who is awake, and moves each contact to the list that it belongs in. So the
// rest of a step never visits what sleeps. If nobody has woken or fallen asleep it changes
// nothing, and so it is harmless after a restore.
func (w *World) regroup() {
	s := w.scratch
	if !s.stale {
		return
	}
	s.awake, s.awakeJoints = s.awake[:0], s.awakeJoints[:0]
	for i := range w.joints.items {
		if j := &w.joints.items[i]; w.joints.used(int32(i)) && w.eitherAwake(j.a, j.b) {
			w.wakeTouched(j.a)
			w.wakeTouched(j.b)
		}
	}
	for i := range w.joints.items {
		if j := &w.joints.items[i]; w.joints.used(int32(i)) && w.eitherAwake(j.a, j.b) {
			s.awakeJoints = append(s.awakeJoints, int32(i))
		}
	}
	for i := range w.bodies.items {
		if w.bodies.items[i].awake {
			s.awake = append(s.awake, int32(i))
		}
	}
	w.moveContacts(&w.contacts, &w.resting, false)
	w.moveContacts(&w.resting, &w.contacts, true)
	// Within a step the number of bodies stays the same, so pointers to motions stay good.
	s.solver.motions = zeroed(s.solver.motions, len(w.bodies.items))
	s.stale = false
}

func (w *World) eitherAwake(a, b int32) bool {
	return w.bodies.items[a].awake || w.bodies.items[b].awake
}

// moveContacts moves the contacts that are awake, or those that are not, to the end of another list.
func (w *World) moveContacts(from, to *[]contact, awake bool) {
	kept := 0
	for i := range *from {
		c := &(*from)[i]
		if w.eitherAwake(w.collider(c.a).body, w.collider(c.b).body) == awake {
			*to = append(*to, *c)
			continue
		}
		if kept != i {
			(*from)[kept] = *c
		}
		kept++
	}
	*from = (*from)[:kept]
}

// island is a body's place among the sets of dynamic bodies that touch or are joined.
type island struct {
	parent   int32
	restless bool // of a root
}

// sleep puts each island to sleep whose bodies have all been still. Islands are found anew
// when some body is ready, so they are not state until they sleep.
func (w *World) sleep() {
	s, bodies := w.scratch, w.bodies.items
	drowsy := false
	for _, i := range s.awake {
		drowsy = drowsy || bodies[i].kind == Dynamic && bodies[i].still >= sleepAfter
	}
	if drowsy {
		w.findIslands()
	}
	for _, i := range s.awake {
		b := &bodies[i]
		if b.isParked() {
			b.awake, s.stale = false, true
		}
		if b.kind != Dynamic || !drowsy {
			continue
		}
		// The root is the island's first body, so the ring starts with it.
		if root := s.root(i); !s.islands[root].restless {
			b.awake, b.vel, b.spin, s.stale = false, fixed.Vec2{}, 0, true
			b.nextAsleep = bodies[root].nextAsleep
			bodies[root].nextAsleep = i
		}
	}
}

// isParked reports whether b is a kinematic body that stands still.
func (b *body) isParked() bool {
	return b.kind == Kinematic && b.vel == (fixed.Vec2{}) && b.spin == 0
}

func (w *World) findIslands() {
	s := w.scratch
	s.islands = resized(s.islands, len(w.bodies.items))
	for _, i := range s.awake {
		b := &w.bodies.items[i]
		s.islands[i] = island{i, b.still < sleepAfter}
	}
	for i := range s.solver.contacts {
		w.link(s.solver.contacts[i].bodyA, s.solver.contacts[i].bodyB)
	}
	for _, i := range s.awakeJoints {
		w.link(w.joints.items[i].a, w.joints.items[i].b)
	}
}

// link merges the islands of two bodies. A kinematic body joins none, but while it moves it
// keeps them awake.
func (w *World) link(a, b int32) {
	s, bodyA, bodyB := w.scratch, &w.bodies.items[a], &w.bodies.items[b]
	if !bodyA.awake || !bodyB.awake {
		return
	}
	a, b = s.root(a), s.root(b)
	if bodyA.kind != Dynamic || bodyB.kind != Dynamic {
		s.islands[a].restless, s.islands[b].restless = true, true
		return
	}
	a, b = min(a, b), max(a, b)
	s.islands[b].parent = a
	s.islands[a].restless = s.islands[a].restless || s.islands[b].restless
}

func (s *scratch) root(i int32) int32 {
	for s.islands[i].parent != i {
		above := s.islands[s.islands[i].parent].parent
		s.islands[i].parent, i = above, above
	}
	return i
}
