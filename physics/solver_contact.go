package physics

import (
	"slices"

	"github.com/instep-netcode/instep/fixed"
)

// contactConstraint is a manifold as the solver needs it. Masses and impulses are in the
// pair's massUnit.
type contactConstraint struct {
	a, b               *motion
	bodyA, bodyB       int32
	count, soft        int32
	normal             vec
	invMassA, invMassB num
	pushed             num // the impulse along the normal in the whole step
	friction, conveyor num
	// Both points lie on one tangent, so one row gives the friction of both.
	tangent contactRow
	points  [2]contactPoint
	contact int
}

// contactRow is one direction at one point.
type contactRow struct {
	armA, armB   num // the speed that a unit of spin gives
	turnA, turnB num // the spin that a unit of impulse gives
	mass         num
	impulse      num
}

type contactPoint struct {
	contactRow
	firstGap num // when the step began
	gap      num
}

// contactNote is kept for the few contacts that may bounce or give an event.
type contactNote struct {
	constraint, contact int
	point               vec
	gap, bounce         num
	speeds              [2]num // of approach, before the step
	unit                massUnit
}

type contactSoftness struct{ rate, keep num }

func contactSoftnessOf(hertz, h fixed.Num) contactSoftness {
	const dampingRatio = 10 * fixed.One
	s := softnessOf(hertz, dampingRatio, h)
	return contactSoftness{toNum(s.rate), toNum(fixed.One - s.leak)}
}

func (r *contactRow) set(armA, armB num, k *contactConstraint, a, b *body) {
	r.armA, r.armB = armA, armB
	r.turnA, r.turnB = armA.mul(a.invGyration).mul(k.invMassA), armB.mul(b.invGyration).mul(k.invMassB)
	r.mass = num((1 << (2 * fracBits)) / (uint64(k.invMassA+k.invMassB+(r.turnA*armA+r.turnB*armB)>>fracBits) | 1))
}

func (s *solver) addContact(c *contact, index int, a, b *collider, bodyA, bodyB *body, m *manifold, frame pose) {
	s.contacts = slices.Grow(s.contacts, 1)[:len(s.contacts)+1]
	k := &s.contacts[len(s.contacts)-1]
	unit := unitOf(bodyA, bodyB)
	normal := frame.rot.apply(m.normal)
	k.a, k.b = &s.motions[a.body], &s.motions[b.body]
	k.bodyA, k.bodyB, k.count, k.soft, k.contact = a.body, b.body, int32(m.count), 0, index
	if bodyA.invMass == 0 || bodyB.invMass == 0 {
		k.soft = 1
	}
	k.normal, k.pushed = normal, 0
	k.invMassA, k.invMassB = num(unit.invMass(bodyA)>>spareBits), num(unit.invMass(bodyB)>>spareBits)
	k.friction, k.conveyor = num(a.Friction>>spareBits), num((a.Conveyor+b.Conveyor)>>spareBits)
	if a.Friction != b.Friction {
		k.friction = toNum(fixed.Sqrt(a.Friction.Mul(b.Friction)))
	}

	// The arms of the level's body may be out of range, and are only ever multiplied by 0.
	toA, toB := frame.at.sub(toVec(bodyA.center)), frame.at.sub(toVec(bodyB.center))
	sideA, sideB := toA.cross(normal), toB.cross(normal)
	closing := vec{num((bodyA.vel.X - bodyB.vel.X) >> spareBits), num((bodyA.vel.Y - bodyB.vel.Y) >> spareBits)}.dot(normal)
	if k.soft == 0 && m.gap() < -min(bodyA.inner, bodyB.inner) {
		// Bodies that were spawned in each other push in contradictory ways. Their impulses would
		// pile up from step to step, and fling them once they come free.
		c.impulses, c.friction = [2]num{}, 0
	}
	var speeds [2]num
	var ids [2]uint8
	for i := range m.points[:m.count] {
		from, p := &m.points[i], &k.points[i]
		side := from.at.cross(m.normal)
		p.set(sideA+side, sideB+side, k, bodyA, bodyB)
		p.firstGap, p.gap, p.impulse, ids[i] = from.gap, from.gap, 0, from.id
		switch from.id {
		case c.ids[0]:
			p.impulse = c.impulses[0]
		case c.ids[1]:
			p.impulse = c.impulses[1]
		}
		speeds[i] = closing + (num(bodyA.spin>>spareBits)*p.armA-num(bodyB.spin>>spareBits)*p.armB)>>fracBits
	}
	c.ids = ids
	deepest := m.points[0].at
	if m.count == 2 {
		switch lean := m.points[1].gap - m.points[0].gap; {
		case lean < -slop:
			deepest = m.points[1].at
		case lean < slop:
			deepest = vec{(deepest.x + m.points[1].at.x) >> 1, (deepest.y + m.points[1].at.y) >> 1}
		}
	}
	height := deepest.dot(m.normal)
	k.tangent.set(-toA.dot(normal)-height, -toB.dot(normal)-height, k, bodyA, bodyB)
	k.tangent.impulse = c.friction

	if !c.touching || max(speeds[0], speeds[1]) >= impactSpeed {
		s.notes = append(s.notes, contactNote{len(s.contacts) - 1, index, frame.apply(deepest), m.gap(), toNum(max(a.Bounce, b.Bounce)), speeds, unit})
		if m.count == 2 && max(speeds[0], speeds[1]) >= crashSpeed {
			s.crashes = append(s.crashes, len(s.contacts)-1)
		}
	}
}

// shove applies an impulse to the bodies' velocities, but not to their spins.
func (k *contactConstraint) shove(impulse vec) {
	k.a.vel.x -= impulse.x * k.invMassA >> fracBits
	k.a.vel.y -= impulse.y * k.invMassA >> fracBits
	k.b.vel.x += impulse.x * k.invMassB >> fracBits
	k.b.vel.y += impulse.y * k.invMassB >> fracBits
}

// toWorld returns an impulse that is given along the normal and the tangent.
func (k *contactConstraint) toWorld(normal, tangent num) vec {
	return vec{(k.normal.x*normal + k.normal.y*tangent) >> fracBits, (k.normal.y*normal - k.normal.x*tangent) >> fracBits}
}

// twist applies an impulse along a row to the bodies' spins.
func (k *contactConstraint) twist(r *contactRow, impulse num) {
	k.a.spin -= impulse * r.turnA >> fracBits
	k.b.spin += impulse * r.turnB >> fracBits
}

// The speeds and distances below keep the 48 bits of fraction of a product until they are summed.

// parting returns how fast the centers of mass part along the normal.
func (k *contactConstraint) parting() num {
	return (k.b.vel.x-k.a.vel.x)*k.normal.x + (k.b.vel.y-k.a.vel.y)*k.normal.y
}

// turning returns what the spins add to the speed along a row.
func (k *contactConstraint) turning(r *contactRow) num { return k.b.spin*r.armB - k.a.spin*r.armA }

// warmContacts applies the impulses that the last step ended with.
func (s *solver) warmContacts() {
	for i := range s.contacts {
		k := &s.contacts[i]
		total := k.points[0].impulse
		k.twist(&k.tangent, k.tangent.impulse)
		k.twist(&k.points[0].contactRow, total)
		if k.count == 2 {
			p := &k.points[1]
			total += p.impulse
			k.twist(&p.contactRow, p.impulse)
		}
		k.shove(k.toWorld(total, k.tangent.impulse))
	}
}

// farGap is more than a contact closes in a substep, at any rate that counts. It keeps the
// product of a gap and the rate in range.
const farGap = 4 * one

// woven returns the i'th of n indexes, taken in turn from the first half and the second.
// Neighbours in the list tend to share a body, and a CPU could not overlap their work.
func woven(i, n int) int { return i>>1 + (n+1)>>1&-(i&1) }

// crashRounds is how many more times a crash is solved. One round over two points leaves a share
// of the speed as spin, which would throw a box that lands flat.
const crashRounds = 7

// pushContacts stops shapes from closing more than their gap, and pushes apart those that
// overlap. Friction waits for relaxContacts.
func (s *solver) pushContacts() {
	for i := range s.contacts {
		s.contacts[woven(i, len(s.contacts))].push(s)
	}
	for _, i := range s.crashes {
		for range crashRounds {
			s.contacts[i].push(s)
		}
	}
}

func (k *contactConstraint) push(s *solver) {
	soft, parting, p := &s.soft[k.soft&1], k.parting(), &k.points[0]
	total := p.push(parting+k.turning(&p.contactRow), s.pace.rate, soft)
	k.twist(&p.contactRow, total)
	if k.count == 2 {
		p := &k.points[1]
		change := p.push(parting+total*(k.invMassA+k.invMassB)+k.turning(&p.contactRow), s.pace.rate, soft)
		k.twist(&p.contactRow, change)
		total += change
	}
	k.shove(k.normal.mul(total))
}

// push returns the change to the point's impulse, given the speed at which it parts.
func (p *contactPoint) push(speed, rate num, soft *contactSoftness) num {
	keep, before := one, p.impulse
	if p.gap <= 0 {
		rate, keep = soft.rate, soft.keep
	}
	speed += max(p.gap*rate, -maxPushOut*one)
	p.impulse = max((before-speed>>fracBits*p.mass>>fracBits)*keep>>fracBits, 0)
	return p.impulse - before
}

// relaxContacts measures the gaps after a move, takes the push out of the velocities, and
// applies friction.
func (s *solver) relaxContacts() {
	for _, i := range s.crashes {
		k := &s.contacts[i]
		pushed := k.pushed
		for range crashRounds {
			k.relax(s.pace.rate)
		}
		k.pushed = pushed
	}
	for i := range s.contacts {
		s.contacts[woven(i, len(s.contacts))].relax(s.pace.rate)
	}
}

func (k *contactConstraint) relax(rate num) {
	parted := (k.b.move.x-k.a.move.x)*k.normal.x + (k.b.move.y-k.a.move.y)*k.normal.y
	parting, p := k.parting(), &k.points[0]
	total := p.relax(parted+k.b.turn*p.armB-k.a.turn*p.armA, parting+k.turning(&p.contactRow), rate)
	k.twist(&p.contactRow, total)
	load := p.impulse
	if k.count == 2 {
		p := &k.points[1]
		change := p.relax(parted+k.b.turn*p.armB-k.a.turn*p.armA, parting+total*(k.invMassA+k.invMassB)+k.turning(&p.contactRow), rate)
		k.twist(&p.contactRow, change)
		total += change
		load += p.impulse
	}
	k.pushed += load

	t := &k.tangent
	sliding := ((k.b.vel.x-k.a.vel.x)*k.normal.y-(k.b.vel.y-k.a.vel.y)*k.normal.x+k.turning(t))>>fracBits - k.conveyor
	grip := load.mul(k.friction)
	change := max(min(t.impulse-sliding.mul(t.mass), grip), -grip) - t.impulse
	t.impulse += change
	k.twist(t, change)
	k.shove(k.toWorld(total, change))
}

// relax returns the change to the point's impulse, given how far it has parted in this step and
// how fast it parts.
func (p *contactPoint) relax(parted, speed, rate num) num {
	p.gap = min(p.firstGap+parted>>fracBits, farGap)
	change := max(-((speed + max(p.gap, 0)*rate) >> fracBits * p.mass >> fracBits), -p.impulse)
	p.impulse += change
	return change
}

func (s *solver) storeContacts(w *World) {
	for i := range s.contacts {
		k := &s.contacts[i]
		c := &w.contacts[k.contact]
		c.impulses, c.friction = [2]num{k.points[0].impulse}, k.tangent.impulse
		if k.count == 2 {
			c.impulses[1] = k.points[1].impulse
		}
	}
}

// bounce gives the points that hit hard their share of the speed back.
func (s *solver) bounce(w *World) {
	for i := range s.notes {
		n := &s.notes[i]
		k := &s.contacts[n.constraint]
		if n.bounce == 0 || k.pushed == 0 {
			continue
		}
		// Euler's method keeps a falling body's speed half a substep behind its position, and a
		// rising one's too. Unless that is made up for, each bounce loses height.
		lag := toNum(w.Gravity.Dot(k.normal.fixed()).Mul(w.bodies.items[k.bodyA].weight() - w.bodies.items[k.bodyB].weight()).Mul(s.pace.substep))
		// Two points take turns until they agree, or a box that lands flat would spin.
		for turn := range 1 + 15*(k.count-1) {
			p, speed := &k.points[turn&1], n.speeds[turn&1]
			if speed < impactSpeed || p.gap > slop && k.count == 2 {
				continue
			}
			parting := (k.parting() + k.turning(&p.contactRow)) >> fracBits
			change := max(((speed + lag).mul(n.bounce) - parting).mul(p.mass), -p.impulse)
			p.impulse += change
			k.pushed += change
			k.twist(&p.contactRow, change)
			k.shove(k.normal.mul(change))
		}
	}
}
