package physics

// skin is why a mover never catches. Its shape is shrunk by this much and kept this far from
// obstacles, so it seems to touch them. But only what it would come within half a skin of blocks
// it. The corner of the next tile of a floor is a whole skin away, and so is never in the way.
const skin = one / 100

// obstacle is where a walker met a collider.
type obstacle struct {
	collider      int32
	point, normal vec
	rest          vec // of the move
}

// obstructs reports whether a collider can be in the walker's way.
func (k *walker) obstructs(c *collider) bool {
	if c.body == k.self.body || c.body == k.ignored && c.body != 0 || k.mover.Drop && c.isOneWay() {
		return false
	}
	return !c.Sensor && c.meets(&k.self.Material)
}

// advance moves the walker in a straight line, as far as the first obstacle.
func (k *walker) advance(move vec) (first obstacle, hit bool) {
	if move.isZero() {
		return first, false
	}
	s, at := k.w.scratch, pose{k.at, k.rot}
	dir, length := move.unit()
	l := laneOf(k.hull.bounds(at).grow(2*skin), dir, length)
	s.found = s.findAll(s.found, &l)
	stop, deepStop := length, huge
	for _, i := range s.found {
		c := k.w.collider(i)
		if !k.obstructs(c) {
			continue
		}
		a, frame, ok := k.w.approach(c, &k.hull, at, dir)
		if !ok || c.isOneWay() && a.gap < skin/4 || !a.closeTo(skin, stop) {
			continue
		}
		touch := a.travel
		if !a.closeTo(min(skin/2, a.gap-4*closeEnough), max(length, touch+4*one)) || !c.blocks(a.normal) {
			continue
		}
		// Of those that it touches at once, the one that it heads into most counts.
		if touch < stop-closeEnough || a.travel < deepStop {
			point := frame.apply(touchPoint(a.still, a.moving, a.normal))
			first, hit, deepStop = obstacle{collider: i, point: point, normal: frame.rot.apply(a.normal)}, true, a.travel
		}
		stop = touch
	}
	if !hit {
		k.at = k.at.add(move)
		return first, false
	}
	k.at, first.rest = k.at.add(dir.mul(stop)), dir.mul(length-stop)
	return first, true
}

// standsOn reports whether an obstacle is ground. A round mover on the edge of a step touches it
// at a steep angle, so there the surface just beyond the edge counts, and gives o its normal.
func (k *walker) standsOn(o *obstacle) bool {
	lift := o.normal.dot(k.up)
	if lift >= k.flattest {
		return true
	}
	if lift < one/64 {
		return false
	}
	inward, _ := k.up.mul(lift).sub(o.normal).unit()
	from := o.point.add(inward.mul(skin)).add(k.up.mul(2 * skin))
	ray := pointAt(from.fixed())
	top, _ := k.w.castFirst(&ray, k.up.mul(-4*skin).fixed(), k.obstructs)
	if top.Dist == 0 || toVec(top.Normal).dot(k.up) < k.flattest {
		return false
	}
	o.normal = toVec(top.Normal)
	return true
}

// escape pushes the walker out of what it overlaps, the deepest first, which is what keeps the
// seams of a floor from pushing it sideways. If it is squeezed, static shapes have the last word.
func (k *walker) escape() {
	k.mover.Crushed = false
	for _, yielding := range [...]Kind{Dynamic, Kinematic, Static} {
		for range 4 {
			depth, normal := k.deepest(yielding)
			if depth == 0 && yielding == Dynamic {
				return
			}
			k.at = k.at.add(normal.mul(depth))
		}
	}
	depth, _ := k.deepest(Kinematic)
	k.mover.Crushed = depth > 4*skin
}

// deepest returns the way out of the deepest overlap with bodies of the kinds up to last.
func (k *walker) deepest(last Kind) (depth num, normal vec) {
	s, at := k.w.scratch, pose{k.at, k.rot}
	s.found = s.findAll(s.found, &lane{bounds: k.hull.bounds(at).grow(skin)})
	for _, i := range s.found {
		c := k.w.collider(i)
		b := &k.w.bodies.items[c.body]
		if b.kind > last || !k.obstructs(c) {
			continue
		}
		a, frame, ok := k.w.approach(c, &k.hull, at, vec{})
		// A dynamic body rests a little inside the mover, and must not shove it along.
		if !ok || a.gap > skin*3/4 || b.kind == Dynamic && a.gap > 0 {
			continue
		}
		if c.link && a.gap < 0 && a.normal.dot(c.normals[0]) < 0 {
			a.normal, a.gap = c.normals[0], a.moving.lowest(c.normals[0])-a.moving.radius
		}
		out := frame.rot.apply(a.normal)
		if c.isOneWay() {
			// It lifts the mover only out of an overlap that its own motion has just made.
			rise := toVec(b.velAt(k.at.fixed()).Mul(k.dt)).dot(out)
			if !c.blocks(a.normal) || a.gap+max(rise, 0) < skin/4 {
				continue
			}
		}
		if skin-a.gap > depth {
			depth, normal = skin-a.gap, out
		}
	}
	return depth, normal
}
