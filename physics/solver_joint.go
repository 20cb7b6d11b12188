package physics

import "github.com/instep-netcode/instep/fixed"

// jointConstraint is a joint as the solver needs it. Every kind is the same thing here: up to
// two rows that are locked, a free row for the limit and the spring, and a row for the motor.
//
// The rows are made independent of each other, as in Gram-Schmidt, so one pass solves a joint
// exactly, and a motor or spring feels the true inertia about the joint. The numbers are
// fixed.Num, since a long arm on a small body is beyond the range of num.
type jointConstraint struct {
	joint        *joint
	bodyA, bodyB *body
	a, b         *motion

	invMassA, invMassB       fixed.Num
	invInertiaA, invInertiaB fixed.Num
	maxMotor                 fixed.Num // the greatest impulse
	soft, springiness        softness
	sprung                   bool // the free row is drawn to rest
	rigid                    bool // and as stiffly as a lock
	rest                     fixed.Num

	locks      [2]jointRow
	lockCount  int
	overlap    fixed.Num // how much of the first lock was taken out of the second
	free, turn jointRow
	armB       fixed.Vec2
	// While solving, locks[0] includes the second lock's share of the first.
	impulses jointImpulses
}

// jointRow is a coordinate of a joint, and how the bodies' velocities change it.
type jointRow struct {
	axis       fixed.Vec2
	armA, armB fixed.Num
	value      fixed.Num
	mass       fixed.Num
}

func (s *solver) loadJoints(w *World) {
	s.joints = resized(s.joints, len(w.scratch.awakeJoints))
	if len(s.joints) == 0 {
		return
	}
	h := s.pace.substep
	soft := softnessOf(s.pace.rate.fixed()/4, 2*fixed.One, h)
	for n, i := range w.scratch.awakeJoints {
		j, k := &w.joints.items[i], &s.joints[n]
		a, b := &w.bodies.items[j.a], &w.bodies.items[j.b]
		unit := unitOf(a, b)
		*k = jointConstraint{
			joint: j, bodyA: a, bodyB: b, a: &s.motions[j.a], b: &s.motions[j.b],
			invMassA: unit.invMass(a), invMassB: unit.invMass(b), maxMotor: j.motor.MaxForce.MulDiv(h, unit.kilograms()),
			soft: soft, springiness: soft, rest: j.spring.Rest, impulses: j.impulses,
		}
		k.invInertiaA, k.invInertiaB = k.invMassA.Mul(a.invGyration.fixed()), k.invMassB.Mul(b.invGyration.fixed())
		if j.kind == Distance && k.rest == 0 {
			k.rest = j.length
		}
		k.rigid = (j.kind == Distance || j.kind == Weld) && j.spring.Hertz == 0 && j.limit == Limit{} && j.motor.MaxForce == 0
		k.sprung = k.rigid || j.spring.Hertz != 0
		if j.spring.Hertz != 0 {
			k.springiness = softnessOf(j.spring.Hertz, j.spring.Damping, h)
		}
		if !k.sprung {
			k.impulses.spring = 0
		}
		k.measure()
	}
}

// arm returns the way from a body's center of mass to an anchor, and its rotation, as it is now.
func (b *body) arm(m *motion, anchor fixed.Vec2) (fixed.Vec2, rot) {
	r := b.rot
	if m.turn != 0 {
		r = toRot(b.angle + m.turn.fixed())
	}
	return r.applyFixed(anchor.Sub(b.localCenter.fixed())), r
}

// measure makes the rows for where the bodies are now.
func (k *jointConstraint) measure() {
	j := k.joint
	armA, rotA := k.bodyA.arm(k.a, j.anchorA)
	armB, _ := k.bodyB.arm(k.b, j.anchorB)
	apart := k.bodyB.center.Sub(k.bodyA.center).Add(k.b.move.sub(k.a.move).fixed()).Add(armB).Sub(armA)
	along := func(axis, armA fixed.Vec2) jointRow {
		return jointRow{axis: axis, armA: armA.Cross(axis), armB: armB.Cross(axis), value: apart.Dot(axis)}
	}
	angle := jointRow{armA: fixed.One, armB: fixed.One, value: k.bodyB.angle - k.bodyA.angle - j.angle + (k.b.turn - k.a.turn).fixed()}

	k.armB = armB
	switch j.kind {
	case Distance:
		axis := apart.Normalize()
		if axis == (fixed.Vec2{}) {
			axis.Y = fixed.One
		}
		k.free = along(axis, armA)
	case Hinge, Weld:
		k.lockCount, k.free = 2, angle
		k.locks[0] = jointRow{axis: fixed.V2(fixed.One, 0), armA: -armA.Y, armB: -armB.Y, value: apart.X}
		k.locks[1] = jointRow{axis: fixed.V2(0, fixed.One), armA: armA.X, armB: armB.X, value: apart.Y}
	default:
		// The axis turns with A, so A feels the force where B's anchor is.
		axis, reach := rotA.applyFixed(j.axis), armA.Add(apart)
		k.lockCount, k.free = 2, along(axis, reach)
		k.locks[0], k.locks[1] = along(axis.Perp(), reach), angle
		if j.kind == Wheel {
			k.lockCount = 1
		}
	}

	k.decoupleLocks()
	if k.sprung || j.limit != (Limit{}) || k.maxMotor != 0 && j.kind != Wheel {
		k.decouple(&k.free)
	}
	k.turn = k.free
	if j.kind == Wheel && k.maxMotor != 0 {
		k.turn = angle
		k.decouple(&k.turn)
	}
}

func (k *jointConstraint) decoupleLocks() {
	first, second := &k.locks[0], &k.locks[1]
	if k.lockCount > 0 {
		k.weigh(first)
	}
	if k.lockCount > 1 {
		overlap := k.takeOut(second, first)
		second.value -= overlap.Mul(first.value)
		k.weigh(second)
		k.impulses.locks[0] += (overlap - k.overlap).Mul(k.impulses.locks[1])
		k.overlap = overlap
	}
}

func (k *jointConstraint) decouple(r *jointRow) {
	for i := range k.lockCount {
		k.takeOut(r, &k.locks[i])
	}
	k.weigh(r)
}

// takeOut changes r so that an impulse along it leaves the speed of lock alone. It returns how
// much of lock it took out.
func (k *jointConstraint) takeOut(r, lock *jointRow) fixed.Num {
	share := k.coupling(r, lock).Mul(lock.mass)
	r.axis = r.axis.Sub(lock.axis.Mul(share))
	r.armA -= lock.armA.Mul(share)
	r.armB -= lock.armB.Mul(share)
	return share
}

// coupling returns the speed along r that a unit of impulse along q gives.
func (k *jointConstraint) coupling(r, q *jointRow) fixed.Num {
	linear := (r.axis.X.Mul(q.axis.X) + r.axis.Y.Mul(q.axis.Y)).Mul(k.invMassA + k.invMassB)
	return linear + k.invInertiaA.Mul(r.armA).Mul(q.armA) + k.invInertiaB.Mul(r.armB).Mul(q.armB)
}

// weigh sets the mass of a row. One that nothing can move gets none.
func (k *jointConstraint) weigh(r *jointRow) {
	r.mass = 0
	if ease := k.coupling(r, r); ease > 64*fixed.Epsilon {
		r.mass = fixed.One.Div(ease)
	}
}

func (k *jointConstraint) speed(r *jointRow) fixed.Num {
	vel := k.b.vel.sub(k.a.vel).fixed()
	return vel.X.Mul(r.axis.X) + vel.Y.Mul(r.axis.Y) + k.b.spin.fixed().Mul(r.armB) - k.a.spin.fixed().Mul(r.armA)
}

func (k *jointConstraint) apply(r *jointRow, impulse fixed.Num) {
	if impulse == 0 {
		return
	}
	linear := toVec(r.axis.Mul(impulse))
	k.a.kick(linear.mul(toNum(k.invMassA)).neg(), -toNum(r.armA.Mul(impulse).Mul(k.invInertiaA)))
	k.b.kick(linear.mul(toNum(k.invMassB)), toNum(r.armB.Mul(impulse).Mul(k.invInertiaB)))
}

// sum returns all the impulses as one, along a row.
func (k *jointConstraint) sum() (r jointRow) {
	add := func(row *jointRow, impulse fixed.Num) {
		if impulse != 0 {
			r.axis = r.axis.Add(row.axis.Mul(impulse))
			r.armA += row.armA.Mul(impulse)
			r.armB += row.armB.Mul(impulse)
		}
	}
	p := &k.impulses
	add(&k.locks[0], p.locks[0])
	add(&k.locks[1], p.locks[1])
	add(&k.free, p.spring+p.lower-p.upper)
	add(&k.turn, p.motor)
	return r
}

func (k *jointConstraint) warm() {
	sum := k.sum()
	k.apply(&sum, fixed.One)
}

// solve applies the spring, the motor, the limit and the locks, the most binding last. Errors
// of position count only when pushing.
func (k *jointConstraint) solve(s *solver, push bool) {
	j, p, free := k.joint, &k.impulses, &k.free
	var soft softness
	if push {
		soft = k.soft
	}
	switch {
	case k.rigid:
		k.hold(free, free.value-k.rest, soft, &p.spring)
	case k.sprung && push:
		k.hold(free, free.value-k.rest, k.springiness, &p.spring)
	}
	if k.maxMotor != 0 {
		next := within(p.motor+(j.motor.Speed-k.speed(&k.turn)).Mul(k.turn.mass), k.maxMotor)
		k.apply(&k.turn, next-p.motor)
		p.motor = next
	}
	if j.limit != (Limit{}) {
		rate := s.pace.rate.fixed()
		k.apply(free, stop(free.value-j.limit.Min, k.speed(free), free.mass, rate, soft, &p.lower))
		k.apply(free, -stop(j.limit.Max-free.value, -k.speed(free), free.mass, rate, soft, &p.upper))
	}
	for i := range k.lockCount {
		k.hold(&k.locks[i], k.locks[i].value, soft, &p.locks[i])
	}
}

// hold draws the error of a row to 0.
func (k *jointConstraint) hold(r *jointRow, err fixed.Num, soft softness, impulse *fixed.Num) {
	next := soft.impulse(*impulse, k.speed(r), err, r.mass)
	k.apply(r, next-*impulse)
	*impulse = next
}

// impulse returns the impulse that replaces one so far.
func (s softness) impulse(soFar, speed, err, mass fixed.Num) fixed.Num {
	if s == (softness{}) {
		return soFar - speed.Mul(mass)
	}
	return (soFar - (speed + within(err.Mul(s.rate), MaxSpeed)).Mul(mass)).Mul(fixed.One - s.leak)
}

// stop keeps a gap from closing, and returns the change to its impulse.
func stop(gap, speed, mass, rate fixed.Num, soft softness, impulse *fixed.Num) fixed.Num {
	if gap > 0 {
		speed, soft = speed+gap.Mul(rate), softness{}
	}
	before := *impulse
	*impulse = max(soft.impulse(before, speed, gap, mass), 0)
	return *impulse - before
}

func (k *jointConstraint) store() {
	j, sum := k.joint, k.sum()
	j.impulses, j.linear, j.angular = k.impulses, sum.axis, sum.armB-k.armB.Cross(sum.axis)
	j.impulses.locks[0] -= k.overlap.Mul(k.impulses.locks[1])
}
