package physics

// hull is every convex shape: the points within a radius of a core. The core of a
// circle has one corner, that of a capsule or segment two, and a polygon's more.
// The origin of its frame lies in the core.
type hull struct {
	count   int32
	link    bool // it is a link of a chain, and collides only on the side of normals[0]
	radius  num
	corners [MaxCorners]vec // counter-clockwise
	normals [MaxCorners]vec // of the edge that starts at the same corner, facing out
}

// A link keeps the normals of the links before and after it behind its own two.
const (
	normalBefore = 2
	normalAfter  = 3
)

// hullOf returns the hull with these corners, and where its origin is.
func hullOf(radius num, corners ...vec) (h hull, origin vec) {
	h.count, h.radius = int32(len(corners)), radius
	for _, c := range corners {
		origin = origin.add(c)
	}
	origin = vec{origin.x / num(len(corners)), origin.y / num(len(corners))}
	for i, c := range corners {
		h.corners[i] = c.sub(origin)
		if len(corners) > 1 {
			edge := corners[h.next(i)].sub(c)
			h.normals[i] = toVec(edge.right().fixed().Normalize())
		}
	}
	return h, origin
}

func (h *hull) core() []vec { return h.corners[:h.count] }

// faces returns the normals of the edges, of which a circle has none.
func (h *hull) faces() []vec {
	if h.count == 1 {
		return nil
	}
	return h.normals[:h.count]
}

func (h *hull) next(i int) int {
	if i+1 >= int(h.count) {
		return 0
	}
	return i + 1
}

// place makes h the hull src at a pose. It leaves out the neighbours of a link.
func (h *hull) place(src *hull, p pose) {
	h.count, h.radius = src.count, src.radius
	for i, c := range src.core() {
		h.corners[i] = p.rot.apply(c).add(p.at)
		h.normals[i] = p.rot.apply(src.normals[i])
	}
}

// lowest returns how far along dir the core begins.
func (h *hull) lowest(dir vec) num {
	least := huge
	for i := range h.core() {
		least = min(least, h.corners[i].x*dir.x+h.corners[i].y*dir.y)
	}
	return least >> fracBits
}

func (h *hull) bounds(p pose) bounds {
	lo, hi := vec{huge, huge}, vec{-huge, -huge}
	for _, c := range h.core() {
		c = p.rot.apply(c)
		lo, hi = vec{min(lo.x, c.x), min(lo.y, c.y)}, vec{max(hi.x, c.x), max(hi.y, c.y)}
	}
	r := vec{h.radius, h.radius}
	return boundsOf(p.at.add(lo).sub(r), p.at.add(hi).add(r))
}

// inner returns the radius of the largest circle around the origin that h contains.
func (h *hull) inner() num {
	if h.count < 3 {
		return h.radius
	}
	least := huge
	for i, n := range h.faces() {
		least = min(least, n.dot(h.corners[i]))
	}
	return least + h.radius
}

// reach returns how far the core gets from a point.
func (h *hull) reach(from vec) (most num) {
	for _, c := range h.core() {
		most = max(most, c.sub(from).len())
	}
	return most
}

// shrink moves the surface of h inward.
func (h *hull) shrink(by num) {
	rest := by - h.radius
	h.radius = max(-rest, 0)
	if rest <= 0 || h.count < 3 {
		return
	}
	rest = min(rest, h.inner()/2)
	for i, n := range h.faces() {
		j := h.next(i)
		mitre := n.add(h.normals[j]).mul(rest.div(max(one+n.dot(h.normals[j]), one/8)))
		h.corners[j] = h.corners[j].sub(mitre)
	}
}

// behind reports whether h is a link and a point is on its open side.
func (h *hull) behind(point vec) bool { return h.link && h.normals[0].dot(point) < 0 }
