package physics

// bounds is a box along the axes, in coarse units, so that a node of a tree is small.
type bounds struct{ minX, minY, maxX, maxY int32 }

// coarseBits is how many bits of a num's fraction a bounds lacks.
const coarseBits = 12

// boundsOf returns bounds that contain the box from lo to hi.
func boundsOf(lo, hi vec) bounds {
	return bounds{int32(lo.x >> coarseBits), int32(lo.y >> coarseBits), int32(hi.x>>coarseBits) + 1, int32(hi.y>>coarseBits) + 1}
}

func (b bounds) overlaps(o bounds) bool {
	return (int64(o.maxX)-int64(b.minX))|(int64(b.maxX)-int64(o.minX))|(int64(o.maxY)-int64(b.minY))|(int64(b.maxY)-int64(o.minY)) >= 0
}

func (b bounds) contains(o bounds) bool {
	return b.minX <= o.minX && b.minY <= o.minY && o.maxX <= b.maxX && o.maxY <= b.maxY
}

func (b bounds) union(o bounds) bounds {
	return bounds{min(b.minX, o.minX), min(b.minY, o.minY), max(b.maxX, o.maxX), max(b.maxY, o.maxY)}
}

func (b bounds) grow(margin num) bounds {
	m := int32(margin>>coarseBits) + 1
	return bounds{b.minX - m, b.minY - m, b.maxX + m, b.maxY + m}
}

// sweep returns bounds that contain b all along a move.
func (b bounds) sweep(move vec) bounds {
	x, y := int32(move.x>>coarseBits), int32(move.y>>coarseBits)
	return bounds{b.minX + min(x, 0), b.minY + min(y, 0), b.maxX + max(x+1, 0), b.maxY + max(y+1, 0)}
}

// girth is half the perimeter, to which the chance that a query meets b is proportional.
func (b bounds) girth() int64 {
	return int64(b.maxX) - int64(b.minX) + int64(b.maxY) - int64(b.minY)
}

// lane is the area that a box covers as it moves along a line.
type lane struct {
	bounds
	start bounds
	dir   vec // has length 1, or is zero for a box that stands still
}

func laneOf(start bounds, dir vec, length num) lane {
	return lane{start.sweep(dir.mul(length)), start, dir}
}

// beside reports whether b lies wholly to one side of the lane.
func (l *lane) beside(b bounds) bool {
	s := l.start
	x := num(b.minX) + num(b.maxX) - num(s.minX) - num(s.maxX)
	y := num(b.minY) + num(b.maxY) - num(s.minY) - num(s.maxY)
	width := num(b.maxX) - num(b.minX) + num(s.maxX) - num(s.minX)
	height := num(b.maxY) - num(b.minY) + num(s.maxY) - num(s.minY)
	return (l.dir.x*y - l.dir.y*x).abs() > l.dir.x.abs()*height+l.dir.y.abs()*width
}
