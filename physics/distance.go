package physics

// The functions of this file take two hulls in the same frame. They rest on one
// fact: the signed distance of convex shapes is their greatest gap along any axis,
// and that axis is the normal of an edge or joins the two nearest corners.

// bestFace returns the edge among the first n of a that b's core is furthest outside,
// and how far. It stops early at an edge where that exceeds enough.
func bestFace(a, b *hull, n int, enough num) (face int, gap num) {
	gap = -huge
	for i, normal := range a.normals[:n] {
		if g := b.lowest(normal) - normal.dot(a.corners[i]); g > gap {
			face, gap = i, g
			if g > enough {
				break
			}
		}
	}
	return face, gap
}

// cornerAxis returns the direction from a to b between their nearest corners, and
// the gap between the cores along it.
func cornerAxis(a, b *hull) (axis vec, gap num) {
	least := huge
	for _, p := range a.core() {
		for _, q := range b.core() {
			d := q.sub(p)
			if x, y := d.x>>8, d.y>>8; x*x+y*y < least {
				least, axis = x*x+y*y, d
			}
		}
	}
	axis, _ = axis.unit()
	return axis, b.lowest(axis) + a.lowest(axis.neg())
}

// distance returns the gap between two hulls, negative if they overlap, and the
// direction from a to b. Near a tie it prefers an edge of a, then an edge of b.
func distance(a, b *hull) (gap num, normal vec) {
	const tie = 16
	face, gap := bestFace(a, b, len(a.faces()), huge)
	normal = a.normals[face]
	if face, g := bestFace(b, a, len(b.faces()), huge); g > gap+tie {
		gap, normal = g, b.normals[face].neg()
	}
	if gap >= -tie || a.count+b.count == 2 {
		if axis, g := cornerAxis(a, b); g > gap+tie {
			gap, normal = g, axis
		}
	}
	return gap - a.radius - b.radius, normal
}

// touchPoint returns the point of a's surface that faces b across normal. Where two
// edges face each other, it is the middle of the part that they share.
func touchPoint(a, b *hull, normal vec) vec {
	along := normal.left()
	fromA, toA := a.span(normal, along)
	fromB, toB := b.span(normal.neg(), along)
	middle := (max(fromA, fromB) + min(toA, toB)) / 2
	return along.mul(max(min(middle, toA), fromA)).add(normal.mul(a.radius - a.lowest(normal.neg())))
}

// span returns the extent along an axis of the corner or edge that is furthest in dir.
func (h *hull) span(dir, along vec) (from, to num) {
	level := -h.lowest(dir.neg()) - slop/8
	from, to = huge, -huge
	for _, c := range h.core() {
		if c.dot(dir) >= level {
			from, to = min(from, c.dot(along)), max(to, c.dot(along))
		}
	}
	return from, to
}

// closeEnough is how near its goal an approach ends.
const closeEnough = one >> 16

// approach is a hull that moves along a line toward another, which stands still.
type approach struct {
	still, moving *hull
	dir           vec // has length 1
	travel        num
	gap           num
	normal        vec // from still to moving
}

func approachOf(still, moving *hull, dir vec) approach {
	gap, normal := distance(still, moving)
	return approach{still: still, moving: moving, dir: dir, gap: gap, normal: normal}
}

// closeTo moves on until the gap is down to goal, and reports whether that happens
// within the limit of travel. The gap is a convex function of the travel, so
// Newton's method never oversteps.
func (a *approach) closeTo(goal, limit num) bool {
	for range 32 {
		if a.gap <= goal+closeEnough {
			return true
		}
		closing := -a.normal.dot(a.dir)
		if closing <= 0 {
			return false
		}
		// The 2 keeps rounding from carrying a long step through a segment.
		step := (a.gap - goal - closeEnough/2).div(closing + 2)
		if step > limit-a.travel {
			return false
		}
		a.travel += step
		for i, c := range a.moving.core() {
			a.moving.corners[i] = c.add(a.dir.mul(step))
		}
		a.gap, a.normal = distance(a.still, a.moving)
	}
	return true
}
