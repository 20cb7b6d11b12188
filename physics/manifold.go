package physics

// manifold is where two hulls touch, or nearly do, in the frame of the first.
type manifold struct {
	normal vec // from the first hull to the second
	count  int
	points [2]manifoldPoint
}

type manifoldPoint struct {
	at  vec // halfway between the surfaces
	gap num
	id  uint8 // names the corners that made it, so that the next step finds its impulse
}

func pointID(cornerA, cornerB int) uint8 { return uint8(1<<6 | cornerA<<3 | cornerB) }

// gap returns the least gap of the points.
func (m *manifold) gap() num { return min(m.points[0].gap, m.points[m.count-1].gap) }

// collide fills m for hull a and for hull b at a pose in a's frame. If either is a
// link it must be a; otherwise a must not be a circle unless b is too. The spare hull
// is overwritten.
func (m *manifold) collide(a, b *hull, at pose, spare *hull) {
	m.count = 0
	switch {
	case a.behind(at.at):
	case b.count == 1:
		m.collideCircle(a, at.at, b.radius)
	default:
		spare.place(b, at)
		m.collideEdges(a, spare)
	}
}

func (m *manifold) collideCircle(a *hull, center vec, radius num) {
	reach := a.radius + radius + lookahead
	face, gap := 0, -huge
	for i, n := range a.faces() {
		if g := n.dot(center.sub(a.corners[i])); g > gap {
			face, gap = i, g
		}
	}
	if gap > reach {
		return
	}
	normal := a.normals[face]
	if corner, ok := a.cornerFacing(face, center, gap); ok {
		offset := center.sub(corner)
		if offset.x.abs() > reach || offset.y.abs() > reach {
			return
		}
		normal, gap = offset.unit()
		if gap > reach || a.link && a.judge(normal) != admitted {
			return
		}
	}
	m.setPoint(normal, center, gap, a.radius, radius)
}

// cornerFacing returns the corner that is nearest a point, unless the edge that the
// point is gap outside is nearer.
func (h *hull) cornerFacing(face int, point vec, gap num) (corner vec, ok bool) {
	from, to, along := h.corners[face], h.corners[h.next(face)], h.normals[face].left()
	switch {
	case h.count == 1:
		return from, true
	case gap < 0 && h.count > 2:
		return vec{}, false
	case point.sub(from).dot(along) < -closeEnough:
		return from, true
	}
	return to, point.sub(to).dot(along) > closeEnough
}

// setPoint makes m one point, for a corner of the second core that is gap from the first.
func (m *manifold) setPoint(normal, corner vec, gap, radiusA, radiusB num) {
	m.normal, m.count = normal, 1
	m.points[0] = manifoldPoint{corner.add(normal.mul((radiusA - radiusB - gap) / 2)), gap - radiusA - radiusB, pointID(0, 0)}
}

func (m *manifold) collideEdges(a, b *hull) {
	// Without a preference, the choice between two parallel edges would flicker.
	const preference = slop / 10
	reach := a.radius + b.radius + lookahead
	faces := int(a.count)
	if a.link {
		faces = 1
	}
	faceA, gapA := bestFace(a, b, faces, reach)
	if gapA > reach {
		return
	}
	faceB, gapB := bestFace(b, a, int(b.count), reach)
	if gapB > reach {
		return
	}
	if gap := max(gapA, gapB); reach > lookahead && gap > -preference {
		if axis, g := cornerAxis(a, b); g > gap+preference {
			if g <= reach && (!a.link || a.judge(axis) == admitted) {
				m.setPoint(axis, b.corners[b.furthest(axis.neg())], g, a.radius, b.radius)
			}
			return
		}
	}
	if gapB > gapA+preference {
		verdict := admitted
		if a.link {
			verdict = a.judge(b.normals[faceB].neg())
		}
		switch verdict {
		case admitted:
			m.clip(b, a, faceB, true)
			return
		case leftToNeighbour:
			return
		}
	}
	m.clip(a, b, faceA, false)
}

// furthest returns the corner that is furthest in a direction.
func (h *hull) furthest(dir vec) (corner int) {
	for i, c := range h.core() {
		if c.dot(dir) > h.corners[corner].dot(dir) {
			corner = i
		}
	}
	return corner
}

// clip makes the points from the part of the other hull's nearest edge that lies
// over a face of ref. If flipped, ref is the second hull.
func (m *manifold) clip(ref, other *hull, face int, flipped bool) {
	normal, start := ref.normals[face], ref.corners[face]
	edge, least := 0, huge
	for i, n := range other.normals[:other.count] {
		if d := n.x*normal.x + n.y*normal.y; d < least {
			edge, least = i, d
		}
	}
	// In the face's own frame, x runs along it and y is the height above it.
	along, faceEnd, edgeEnd := normal.left(), ref.next(face), other.next(edge)
	p, q := other.corners[edgeEnd].sub(start), other.corners[edge].sub(start)
	lo, hi := vec{p.dot(along), p.dot(normal)}, vec{q.dot(along), q.dot(normal)}
	length, radii := ref.corners[faceEnd].sub(start).dot(along), ref.radius+other.radius

	// Sharp corners that barely overlap are let past each other. Else a box that has
	// sunk a hair into one tile would be stopped by the side of the next.
	var graze num
	if radii == 0 && least < -one*one*7/8 && min(lo.y, hi.y) > -lookahead {
		graze = min(slop, length/4, (hi.x-lo.x)/4)
	} else if radii > 0 {
		graze = -radii / 8
	}
	if hi.x < graze || lo.x > length-graze {
		return
	}
	if hi.x > 0 && lo.x < length {
		run := hi.sub(lo)
		if lo.x < 0 {
			lo = vec{0, lo.y + run.y.mul((-lo.x).div(run.x))}
		}
		if hi.x > length {
			hi = vec{length, hi.y - run.y.mul((hi.x - length).div(run.x))}
		}
	}
	if min(lo.y, hi.y)-radii > lookahead {
		return
	}

	m.normal = normal
	idLo, idHi := pointID(face, edgeEnd), pointID(faceEnd, edge)
	if flipped {
		m.normal, idLo, idHi = normal.neg(), pointID(edgeEnd, face), pointID(edge, faceEnd)
	}
	frame, shift := pose{start, rot{normal.x, normal.y}}, ref.radius-other.radius
	// The higher point is kept well beyond lookahead, to catch a body that tips over.
	const keep = 8 * lookahead
	if lo.y-radii <= keep {
		m.points[0] = manifoldPoint{frame.apply(vec{(lo.y + shift) >> 1, lo.x}), lo.y - radii, idLo}
		m.count = 1
	}
	if hi.y-radii <= keep {
		m.points[m.count] = manifoldPoint{frame.apply(vec{(hi.y + shift) >> 1, hi.x}), hi.y - radii, idHi}
		m.count++
	}
}

// verdict is what a link makes of a contact normal that is not its own.
type verdict uint8

const (
	admitted        verdict = iota // it belongs to an outer corner at an end of the link
	leftToNeighbour                // it is past such a corner
	straightened                   // no corner sticks out there, so the link's own normal counts
)

// judge keeps a chain free of ghost collisions: a link may push only in directions
// that the chain as a whole faces.
func (h *hull) judge(normal vec) verdict {
	const tolerance = one / 512
	own := h.normals[0]
	lean, neighbour := own.cross(normal), h.normals[normalAfter]
	bend, room := own.cross(neighbour), normal.cross(neighbour)
	if lean < 0 {
		neighbour = h.normals[normalBefore]
		bend, room = neighbour.cross(own), neighbour.cross(normal)
	}
	switch {
	case bend <= closeEnough || lean.abs() < tolerance && own.dot(normal) < 0:
		return straightened
	case room < -tolerance:
		return leftToNeighbour
	}
	return admitted
}
