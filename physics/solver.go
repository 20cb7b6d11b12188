package physics

import "github.com/instep-netcode/instep/fixed"

// solver finds the velocities and moves of one step.
//
// Each substep applies forces and the impulses of the substep before, pushes overlaps and
// joints toward where they belong with soft constraints, moves the bodies, and then
// relaxes: it solves again without the push, so that the push adds no energy.
type solver struct {
	pace     pace
	motions  []motion // by body; zero for one that is not awake
	drives   []drive
	contacts []contactConstraint
	notes    []contactNote
	crashes  []int // of the contacts, those with two points that close at crashSpeed
	joints   []jointConstraint

	// The softness of contacts between two moving bodies, and with a static one.
	soft [2]contactSoftness
}

// motion is a body during a step.
type motion struct {
	vel  vec
	spin num
	move vec // of the center of mass since the step began
	turn num

	// The velocities less what contacts have added in this substep. Contacts keep their
	// directions throughout a step, so the difference is their warm start for the next
	// substep, which then needs no pass over them.
	freeVel  vec
	freeSpin num
}

// drive is what acts on an awake body in each substep, besides constraints.
type drive struct {
	motion         *motion
	vel            vec
	spin           num
	keep, keepSpin num // the share that damping leaves
	maxSpin        num

	// The sweeper tells from these that a body is slow, and need not fetch it from memory again.
	inner, outer    num
	dynamic, bullet bool
}

func (s *solver) solve(w *World) {
	s.load(w)
	s.loadJoints(w)
	for i := range s.pace.substeps {
		s.accelerate()
		if i == 0 {
			s.warmContacts()
		}
		for k := range s.joints {
			s.joints[k].warm()
		}
		for k := range s.joints {
			s.joints[k].solve(s, true)
		}
		s.pushContacts()
		s.move()
		for k := range s.joints {
			s.joints[k].measure()
			s.joints[k].solve(s, false)
		}
		s.relaxContacts()
	}
	s.storeContacts(w)
	for k := range s.joints {
		s.joints[k].store()
	}
	s.bounce(w)
	for i := range s.drives {
		s.drives[i].limit()
	}
}

func (s *solver) load(w *World) {
	h := s.pace.substep
	// Contacts are about as stiff as the substeps keep stable. One with a static body is stiffer,
	// so that nothing is pressed through the ground.
	hertz := s.pace.rate.fixed() / 5
	s.soft = [2]contactSoftness{contactSoftnessOf(hertz, h), contactSoftnessOf(2*hertz, h)}

	// Contacts hold only for small turns, but a disc looks the same at any angle.
	const maxTurn = fixed.Pi / 4
	perStep, perSubstep := toNum(min(maxTurn.Div(s.pace.step), maxSpin)), toNum(min(maxTurn.Div(h), maxSpin))
	fall := toVec(w.Gravity.Mul(h).ClampLen(MaxSpeed))
	s.drives = resized(s.drives, len(w.scratch.awake))
	for k, i := range w.scratch.awake {
		b, m, d := &w.bodies.items[i], &s.motions[i], &s.drives[k]
		vel, spin := toVec(b.vel), toNum(b.spin)
		*m = motion{vel: vel, spin: spin, freeVel: vel, freeSpin: spin}
		*d = drive{motion: m, keep: one, keepSpin: one, maxSpin: perSubstep}
		if b.kind != Dynamic {
			continue
		}
		d.vel, d.inner, d.outer, d.dynamic, d.bullet = fall, b.inner, b.outer, true, b.bullet
		if b.outer > slop {
			d.maxSpin = perStep
		}
		if b.gravityScale != fixed.One || b.force != (fixed.Vec2{}) || b.torque != 0 {
			d.vel = toVec(w.Gravity.Mul(b.gravityScale).Add(b.force.Div(b.mass)).Mul(h).ClampLen(MaxSpeed))
			d.spin = toNum(within(b.overInertia(b.torque).Mul(h), maxSpin))
		}
		if b.damping|b.spinDamping != 0 {
			d.keep, d.keepSpin = kept(b.damping, h), kept(b.spinDamping, h)
		}
	}
}

// kept returns the share of a speed that is left after damping for a short time.
func kept(damping, dt fixed.Num) num {
	return toNum(fixed.One.Div(fixed.One + min(damping.Mul(dt), fixed.Max/2)))
}

func (s *solver) accelerate() {
	for i := range s.drives {
		d := &s.drives[i]
		m := d.motion
		warmVel, warmSpin := m.vel.sub(m.freeVel), m.spin-m.freeSpin
		m.freeVel, m.freeSpin = m.vel.mul(d.keep).add(d.vel), m.spin.mul(d.keepSpin)+d.spin
		m.vel, m.spin = m.freeVel.add(warmVel), m.freeSpin+warmSpin
	}
}

func (s *solver) move() {
	// The substep has all 32 bits here, so that distances come out right over many steps.
	h := num(s.pace.substep)
	const half = 1 << 31
	for i := range s.drives {
		d := &s.drives[i]
		m := d.motion
		if m.vel.x.abs()+m.vel.y.abs() > maxSpeed || m.spin.abs() > d.maxSpin {
			d.limit()
		}
		m.move = m.move.add(vec{(m.vel.x*h + half) >> 32, (m.vel.y*h + half) >> 32})
		m.turn += (m.spin*h + half) >> 32
	}
}

// limit slows a body that is too fast.
func (d *drive) limit() {
	m := d.motion
	vel, spin := m.vel, within(m.spin, d.maxSpin)
	if vel.x.abs()+vel.y.abs() > maxSpeed {
		vel = toVec(vel.fixed().ClampLen(MaxSpeed))
	}
	m.kick(vel.sub(m.vel), spin-m.spin)
}

// kick changes the velocities for a reason that is not a contact.
func (m *motion) kick(vel vec, spin num) {
	m.vel, m.spin = m.vel.add(vel), m.spin+spin
	m.freeVel, m.freeSpin = m.freeVel.add(vel), m.freeSpin+spin
}

// softness makes a constraint a damped spring of a given frequency, whatever its masses.
type softness struct {
	rate fixed.Num // turns an error into a speed that corrects it
	leak fixed.Num // the share of the impulse so far that is let go, and of a rigid impulse that is left out
}

func softnessOf(hertz, dampingRatio, h fixed.Num) softness {
	omega := fixed.TwoPi.Mul(hertz)
	drag := 2*dampingRatio + omega.Mul(h)
	return softness{omega.Div(drag), fixed.One.Div(fixed.One + omega.Mul(h).Mul(drag))}
}
