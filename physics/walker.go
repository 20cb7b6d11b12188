package physics

import "github.com/instep-netcode/instep/fixed"

// walker is a mover during one Move. This file has how it goes; walker_senses.go how it finds
// obstacles.
type walker struct {
	w     *World
	mover *Mover
	self  *collider
	dt    fixed.Num
	hull  hull // the mover's shape, less its skin
	rot   rot
	at    vec

	up       vec   // is zero in a game seen from above
	flattest num   // the least upward part of a normal that it can stand on
	ignored  int32 // a body that is no obstacle, or 0
	pushed   int32 // the body that it pushed last, or 0
	grounded bool
	ground   obstacle
}

// maxSlides is how many surfaces one move may slide along.
const maxSlides = 8

func (k *walker) start(w *World, m *Mover, b *body, dt fixed.Num) {
	self := &w.colliders.items[b.first]
	*k = walker{w: w, mover: m, self: self, dt: dt, hull: self.hull, rot: b.rot, at: self.pose(b).at}
	k.hull.shrink(skin)
	k.up = toVec(m.Up.Normalize())
	if k.up.isZero() {
		k.up = toVec(w.Gravity.Normalize()).neg()
	}
	// The tolerance lets it walk a slope of exactly MaxSlope.
	k.flattest = toNum(fixed.Cos(fixed.Clamp(m.MaxSlope, 0, fixed.HalfPi*17/18))) - one/1024
	m.Vel = m.Vel.ClampLen(MaxSpeed)
	m.Blocked, m.Wall, m.WallNormal, m.Bumped = false, Part{}, fixed.Vec2{}, false
}

// ride moves the walker as far as its foothold has moved, and as a conveyor has run.
func (k *walker) ride() {
	m := k.mover
	carry := m.GroundNormal.Perp().Mul(-k.w.Material(m.Ground.Shape).Conveyor.Mul(k.dt))
	if ground := k.w.bodies.get(m.Ground.Body.slot); ground != nil {
		// Rounding must not make a mover creep on ground that stands still.
		if now := ground.toLocal(m.foothold); now != m.localFoothold {
			shift := ground.rot.applyFixed(m.localFoothold.Sub(now))
			carry, m.foothold = carry.Add(shift), m.foothold.Add(shift)
		}
		k.ignored = m.Ground.Body.slot.index
	}
	k.slide(toVec(carry.ClampLen(MaxSpeed)), func(obstacle) {})
	k.ignored = 0
}

// slide moves the walker, along whatever it meets, and tells of each obstacle. It reports whether
// two of them wedged it.
func (k *walker) slide(move vec, met func(obstacle)) (wedged bool) {
	wish, _ := move.unit()
	var last vec
	for range maxSlides {
		o, hit := k.advance(move)
		if !hit {
			return false
		}
		met(o)
		move = o.rest.sub(o.normal.mul(o.rest.dot(o.normal)))
		dir, length := move.unit()
		if length <= closeEnough {
			return false
		}
		if dir.dot(wish) <= 0 || dir.dot(last) < -one/64 && o.normal.dot(last) < one/2 {
			return true
		}
		last = o.normal
	}
	return false
}

// roam is a move in a game seen from above.
func (k *walker) roam() {
	m := k.mover
	wish, pushing := toVec(m.Vel), false
	wedged := k.slide(toVec(m.Vel.Mul(k.dt)), func(o obstacle) {
		k.block(o)
		if k.push(o, o.normal.neg(), -wish.dot(o.normal)) {
			pushing = true
		} else if into := m.Vel.Dot(o.normal.fixed()); into < 0 {
			m.Vel = m.Vel.Sub(o.normal.fixed().Mul(into))
		}
	})
	if wedged && !pushing {
		m.Vel = fixed.Vec2{}
	}
}

// travel is a move under gravity: first sideways, then up or down.
func (k *walker) travel() {
	m := k.mover
	up, right := k.up.fixed(), k.up.right().fixed()
	rise, run := m.Vel.Dot(up), m.Vel.Dot(right)
	// Rounding leaves a trace of rise in a run, unless up lies along an axis.
	walking := m.Grounded && rise <= fixed.One/1024
	fall := -toNum(rise.Mul(k.dt))
	if walking && m.Drop && k.w.Material(m.Ground.Shape).OneWay != (fixed.Vec2{}) {
		// Once it is inside the platform, that no longer holds it.
		sink := min(m.GroundVel.Dot(up), 0)
		walking, rise, fall = false, rise+sink, max(fall-toNum(sink.Mul(k.dt)), 4*skin)
	}

	across := toNum(run.Mul(k.dt))
	if !k.cross(across, toNum(run), walking) {
		run = 0
	}
	switch {
	case walking && k.snap(across.abs()):
	case fall >= 0:
		k.descend(max(fall, 2*closeEnough))
	default:
		k.ascend(-fall)
	}
	if k.grounded || m.Bumped {
		rise = 0
	}
	m.Vel = right.Mul(run).Add(up.Mul(rise))
}

// cross moves the walker sideways, over ground and steps. It reports whether it keeps its speed.
func (k *walker) cross(distance, speed num, walking bool) bool {
	ahead := k.up.right()
	if distance < 0 {
		ahead, distance, speed = ahead.neg(), -distance, -speed
	}
	along := func(normal vec) vec {
		if normal.right().dot(ahead) < 0 {
			return normal.left()
		}
		return normal.right()
	}
	dir := ahead
	if walking {
		dir = along(toVec(k.mover.GroundNormal))
	}
	for range maxSlides {
		o, hit := k.advance(dir.mul(distance))
		if !hit {
			break
		}
		distance = o.rest.len()
		switch lift := o.normal.dot(k.up); {
		case lift >= k.flattest:
			dir = along(o.normal)
		case o.normal.dot(ahead) > -grazing && dir != ahead:
			// It left a slope at an angle, and met a ceiling or the back of a ditch.
			dir = ahead
		case !walking && lift < -one/8:
			distance, dir = distance.mul(along(o.normal).dot(dir)), along(o.normal)
		case walking && k.climb(ahead, &distance):
			dir = along(k.ground.normal)
		default:
			k.block(o)
			return k.push(o, ahead, speed)
		}
	}
	return true
}

// climb tries to get onto a step: up, ahead and down. If it does, it takes what it covered from
// distance.
func (k *walker) climb(ahead vec, distance *num) bool {
	height := toNum(fixed.Clamp(k.mover.StepHeight, 0, MaxSize))
	if height == 0 {
		return false
	}
	start := k.at
	feet := k.hull.lowest(k.rot.undo(k.up)) - k.hull.radius - skin
	ceiling := max(feet, toVec(k.mover.foothold).sub(start).dot(k.up)) + height + skin/2
	k.advance(k.up.mul(height))
	raised := k.at
	// The second stride gets over a step whose front is a steep slope.
	for _, stride := range [...]num{max(min(*distance, k.hull.inner()), 2*skin), height} {
		k.at = raised
		k.advance(ahead.mul(stride))
		covered := k.at.sub(raised).dot(ahead)
		if covered < skin {
			break
		}
		o, hit := k.advance(k.up.mul(start.sub(raised).dot(k.up) - skin))
		if hit && o.point.sub(start).dot(k.up) <= ceiling && k.standsOn(&o) {
			k.ground, k.mover.foothold, *distance = o, o.point.fixed(), max(*distance-covered, 0)
			return true
		}
	}
	k.at = start
	return false
}

// snap keeps a walker on the ground after it went some distance, if the ground is near below.
func (k *walker) snap(distance num) bool {
	start := k.at
	sine := toNum(fixed.Sqrt((one - k.flattest.mul(k.flattest)).fixed()))
	// Over a crest it leaves one slope and must find the other.
	slope := distance.mul(sine.div(k.flattest) + toVec(k.mover.GroundNormal).cross(k.up).abs())
	k.descend(toNum(fixed.Clamp(k.mover.Snap, 0, MaxSize)) + min(slope, maxSize) + skin)
	if !k.grounded {
		k.at = start
	}
	return k.grounded
}

// descend moves the walker down until it stands, sliding down what is too steep. Wedged between
// two such slopes it stands too, or it could never jump out.
func (k *walker) descend(distance num) {
	move, side := k.up.mul(-distance), num(0)
	for range maxSlides {
		o, hit := k.advance(move)
		if !hit {
			return
		}
		lean := o.normal.cross(k.up)
		if k.standsOn(&o) {
			k.grounded, k.ground = true, o
			return
		}
		if side != 0 && lean^side < 0 {
			o.normal = k.up
			k.grounded, k.ground = true, o
			return
		}
		move, side = o.rest.sub(o.normal.mul(o.rest.dot(o.normal))), lean
	}
}

// ascend moves the walker up, and past what is too steep to be a ceiling.
func (k *walker) ascend(distance num) {
	move := k.up.mul(distance)
	for range maxSlides {
		o, hit := k.advance(move)
		if !hit {
			return
		}
		if -o.normal.dot(k.up) >= k.flattest {
			break
		}
		move = o.rest.sub(o.normal.mul(o.rest.dot(o.normal)))
		if move.dot(k.up) < 0 {
			break
		}
	}
	k.mover.Bumped = true
}

func (k *walker) block(o obstacle) {
	m := k.mover
	m.Blocked, m.Wall, m.WallNormal = true, k.w.part(o.collider), o.normal.fixed()
}

// push brings a dynamic obstacle toward a speed in the next step, and reports whether it is one.
// The force acts on the center of mass, so a crate slides and does not tip.
func (k *walker) push(o obstacle, dir vec, speed num) bool {
	i := k.w.collider(o.collider).body
	b := &k.w.bodies.items[i]
	if b.kind != Dynamic || k.mover.Push <= 0 {
		return false
	}
	if lag := speed.fixed() - b.vel.Dot(dir.fixed()); lag > 0 && k.pushed != i {
		k.w.ApplyForce(BodyID{k.w.bodies.slot(i)}, dir.fixed().Mul(min(lag.MulDiv(b.mass, k.dt), k.mover.Push)))
		k.pushed = i
	}
	return true
}
