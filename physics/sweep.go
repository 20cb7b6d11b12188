package physics

import "slices"

// sweeper keeps fast bodies from passing through others. It runs between the solver and the
// move, and cuts each move short where it would first hit. The body keeps its velocity, and the
// next step resolves the contact.
type sweeper struct {
	w       *World
	bullets []int32
	swift   tree // of the colliders that move further than shortMove, by all that they cover
	tests   int  // how many more pairs may be tested in this step
}

// shortMove is a move after which an overlap is too small to matter, unless the body is thin.
const shortMove = one / 8

// isShort reports whether a body with these extents moves too little to need a sweep.
func (m *motion) isShort(inner, outer num) bool {
	length := m.move.roughLen()
	return length <= shortMove && length+m.turn.abs().mul(outer) <= inner/2
}

func (s *sweeper) sweep(w *World) {
	// As with contacts, a budget keeps a crowd of bullets from taking quadratic time.
	s.w, s.bullets, s.tests = w, s.bullets[:0], 16*w.contactBudget()
	for k, i := range w.scratch.awake {
		switch d := &w.scratch.solver.drives[k]; {
		case !d.dynamic:
		case d.bullet:
			s.bullets = append(s.bullets, i)
		case !d.motion.isShort(d.inner, d.outer):
			s.stopAtStatic(i)
		}
	}
	if len(s.bullets) == 0 {
		return
	}
	// A wall that stops a bullet also shields what is behind it.
	for _, i := range s.bullets {
		s.stopAtStatic(i)
	}
	s.swift.clear()
	for _, i := range w.scratch.awake {
		p := s.path(i)
		for k := p.first; k != 0 && p.travel() > shortMove; k = w.colliders.items[k].sibling {
			s.swift.insert(p.lane(&w.colliders.items[k]).bounds, k)
		}
	}
	for _, i := range s.bullets {
		s.stopAtMoving(i)
	}
}

// path is a body and its move in this step.
type path struct {
	*body
	*motion
}

func (s *sweeper) path(i int32) path {
	return path{&s.w.bodies.items[i], &s.w.scratch.solver.motions[i]}
}

// swing bounds how far turning moves any part.
func (p path) swing() num  { return p.turn.abs().mul(p.outer) }
func (p path) travel() num { return p.move.roughLen() + p.swing() }

func (p path) lane(c *collider) lane {
	dir, length := p.move.unit()
	return laneOf(c.bounds(c.pose(p.body)).grow(p.swing()+slop), dir, length)
}

// poseAt returns the frame of a collider after a share t of the move.
func (p path) poseAt(c *collider, t num) pose {
	at := c.pose(p.body)
	at.at = at.at.add(p.move.mul(t))
	if p.turn != 0 && t != 0 {
		arm := c.origin.sub(p.localCenter)
		at.rot = toRot(p.angle + p.turn.mul(t).fixed())
		at.at = at.at.add(at.rot.apply(arm)).sub(p.rot.apply(arm))
	}
	return at
}

func (p path) cut(t num) { p.move, p.turn = p.move.mul(t), p.turn.mul(t) }

func (s *sweeper) stopAtStatic(i int32) {
	p, scratch := s.path(i), s.w.scratch
	if p.isShort(p.inner, p.outer) {
		return
	}
	first := one
	for k := p.first; k != 0; k = s.w.colliders.items[k].sibling {
		c := &s.w.colliders.items[k]
		l := p.lane(c)
		scratch.found = scratch.findStatic(scratch.found[:0], &l)
		first, _ = s.firstHit(c, p, first, 0)
	}
	if first < one {
		p.cut(first)
		// Gravity has no time to act on the part of the move that is lost. Else each bounce
		// would gain energy.
		if p.gravityScale != 0 {
			fall := toVec(s.w.Gravity.Mul(p.gravityScale).Mul(scratch.solver.pace.step).ClampLen(MaxSpeed)).mul(one - first)
			if along, _ := fall.unit(); along.dot(p.motion.vel) > along.dot(fall) {
				p.motion.vel = p.motion.vel.sub(fall)
			}
		}
	}
}

func (s *sweeper) stopAtMoving(i int32) {
	p, scratch := s.path(i), s.w.scratch
	first, target := one, int32(0)
	for k := p.first; k != 0 && s.tests > 0; k = s.w.colliders.items[k].sibling {
		c := &s.w.colliders.items[k]
		l := p.lane(c)
		l.bounds, l.start = l.grow(shortMove), l.start.grow(shortMove)
		scratch.found = s.swift.find(scratch.trees[movingTree].find(scratch.found[:0], &l), &l)
		first, target = s.firstHit(c, p, first, target)
	}
	if first == one {
		return
	}
	other := s.path(target)
	p.cut(first)
	if other.bullet && other.kind == Dynamic {
		other.cut(first)
		return
	}
	// The target moves on, and the bullet must still touch it at the end of the step.
	p.move = p.move.add(other.move.mul(one - first))
	s.stopAtStatic(i)
}

// firstHit returns the time and the body of c's first hit on the colliders just found, or the
// ones given if none is sooner.
func (s *sweeper) firstHit(c *collider, p path, first num, target int32) (num, int32) {
	found := s.w.scratch.found
	slices.Sort(found)
	for _, k := range slices.Compact(found) {
		s.tests--
		other := s.w.collider(k)
		if s.tests < 0 || c.Sensor || other.Sensor || !s.w.mayTouch(c, other) {
			continue
		}
		if t := s.timeOfImpact(c, other, p, s.path(other.body), first); t < first {
			first, target = t, other.body
		}
	}
	return first, target
}

// timeOfImpact returns the share of the step after which c is slightly inside other, or limit
// if that is sooner. It advances by steps that are too short to pass through.
func (s *sweeper) timeOfImpact(c, other *collider, p, q path, limit num) num {
	const tolerance = slop / 8
	moving, placed := &c.hull, &s.w.scratch.spare[0]
	move, swing := p.move.sub(q.move), p.swing()+q.swing()
	// Shapes that merely slide along each other never get this deep.
	goal := -min(2*slop, p.inner/4)
	var t num
	for i := range 32 {
		frame := q.poseAt(other, t)
		at := p.poseAt(c, t).seenFrom(frame)
		placed.place(moving, at)
		gap, normal := distance(&other.hull, placed)
		if i == 0 && (other.behind(at.at) || gap < -lookahead && (c.isOneWay() || other.isOneWay())) {
			return limit
		}
		if i == 0 && gap < lookahead {
			// The solver has this pair already. It may fail, so the middle of c is kept out.
			moving = &s.w.scratch.spare[1]
			*moving = hull{count: 1}
			placed.place(moving, at)
			gap, normal = distance(&other.hull, placed)
			if gap <= 0 {
				return limit
			}
			goal, swing = min(p.inner/4, gap/2), q.swing()+p.turn.abs().mul(c.origin.sub(p.localCenter).roughLen())
		}
		closing := swing - frame.rot.apply(normal).dot(move)
		if closing <= 0 {
			return limit
		}
		if gap <= goal+tolerance {
			if !other.blocks(normal) || !c.blocks(at.rot.undo(normal.neg())) {
				return limit
			}
			break
		}
		if gap-goal-tolerance/2 >= closing.mul(limit-t) {
			return limit
		}
		t += (gap - goal - tolerance/2).div(closing)
	}
	return t
}
