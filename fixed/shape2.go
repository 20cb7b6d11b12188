package fixed

// Box is a rectangle whose sides follow the axes. Min must not exceed Max.
type Box struct{ Min, Max Vec2 }

// BoxAt returns the box that reaches half to each side of center.
func BoxAt(center, half Vec2) Box { return Box3At(center.xyz(), half.xyz()).xy() }

// Center returns the middle of b.
func (b Box) Center() Vec2 { return Vec2{mid(b.Min.X, b.Max.X), mid(b.Min.Y, b.Max.Y)} }

// Size returns the width and height of b.
func (b Box) Size() Vec2 { return b.Max.Sub(b.Min) }

// Add returns b moved by v.
func (b Box) Add(v Vec2) Box { return Box{b.Min.Add(v), b.Max.Add(v)} }

// Grow returns b with every side moved outward by margin.
func (b Box) Grow(margin Num) Box {
	return Box{b.Min.Sub(Vec2{margin, margin}), b.Max.Add(Vec2{margin, margin})}
}

// Union returns the smallest box that contains b and o.
func (b Box) Union(o Box) Box {
	return Box{
		Vec2{min(b.Min.X, o.Min.X), min(b.Min.Y, o.Min.Y)},
		Vec2{max(b.Max.X, o.Max.X), max(b.Max.Y, o.Max.Y)},
	}
}

// Intersect returns the part of b that lies in o, and whether they overlap.
func (b Box) Intersect(o Box) (Box, bool) {
	if !b.Overlaps(o) {
		return Box{}, false
	}
	return Box{o.Closest(b.Min), o.Closest(b.Max)}, true
}

// Contains reports whether p is in b or on its boundary.
func (b Box) Contains(p Vec2) bool {
	return b.Min.X <= p.X && p.X <= b.Max.X && b.Min.Y <= p.Y && p.Y <= b.Max.Y
}

// Closest returns the point of b nearest p: p itself if b contains it.
func (b Box) Closest(p Vec2) Vec2 {
	return Vec2{Clamp(p.X, b.Min.X, b.Max.X), Clamp(p.Y, b.Min.Y, b.Max.Y)}
}

// Overlaps reports whether b and o do more than touch.
func (b Box) Overlaps(o Box) bool {
	return b.Min.X < o.Max.X && o.Min.X < b.Max.X && b.Min.Y < o.Max.Y && o.Min.Y < b.Max.Y
}

// PushOut returns the shortest move that takes b out of o, and whether they
// overlap. A tie goes to X before Y, and to the positive direction.
func (b Box) PushOut(o Box) (Vec2, bool) { return flatPush(b.xyz().PushOut(o.wall())) }

// Circle is a disc. Radius must not be negative; with 0 it is a point.
type Circle struct {
	Center Vec2
	Radius Num
}

// Bounds returns the smallest box that contains c.
func (c Circle) Bounds() Box { return Box{c.Center, c.Center}.Grow(c.Radius) }

// Contains reports whether p is in c or on its boundary. It is exact, and
// cheaper than comparing a distance.
func (c Circle) Contains(p Vec2) bool {
	d := p.Sub(c.Center)
	return c.Radius >= 0 && !product(c.Radius, c.Radius).less(d.dot(d))
}

// Overlaps reports whether c and o do more than touch.
func (c Circle) Overlaps(o Circle) bool {
	d, r := c.Center.Sub(o.Center), add(c.Radius, o.Radius)
	return Abs(d.X) < r && d.dot(d).less(product(r, r))
}

// OverlapsBox reports whether c and b do more than touch.
func (c Circle) OverlapsBox(b Box) bool { return c.xyz().OverlapsBox(b.wall()) }

// PushOut returns the shortest move that takes c out of o, and whether they
// overlap. If their centres are the same the move is along +X.
func (c Circle) PushOut(o Circle) (Vec2, bool) {
	if !c.Overlaps(o) {
		return Vec2{}, false
	}
	return escape(c.Center.Sub(o.Center).xyz(), add(c.Radius, o.Radius)).XY(), true
}

// PushOutBox returns the shortest move that takes c out of b, and whether they overlap.
func (c Circle) PushOutBox(b Box) (Vec2, bool) { return flatPush(c.xyz().PushOutBox(b.wall())) }

// PushOutSegment returns the shortest move that takes c off s, and whether they
// overlap. A centre on s moves to the side that s.B.Sub(s.A).Perp() points to.
func (c Circle) PushOutSegment(s Segment) (Vec2, bool) {
	d := c.Center.Sub(s.Closest(c.Center)).xyz()
	if !d.shorter(c.Radius) {
		return Vec2{}, false
	}
	if !s.beside(c.Center) {
		return escape(d, c.Radius).XY(), true
	}
	// The closest point is rounded, which would tilt a very short d and could
	// leave an overlap of a step or two.
	const slack = 3 * Epsilon
	return s.facing(c.Center).WithLen(add(c.Radius-d.Len(), slack)), true
}

// Segment is the straight line from A to B, both included.
type Segment struct{ A, B Vec2 }

// Closest returns the point of s nearest p.
func (s Segment) Closest(p Vec2) Vec2 { return Segment3{s.A.xyz(), s.B.xyz()}.Closest(p.xyz()).XY() }

// Intersect returns the point nearest s.A that s shares with o, if there is
// one. Whether there is one is decided exactly.
func (s Segment) Intersect(o Segment) (Vec2, bool) { return o.crossing(s.A, s.B.Sub(s.A), true) }

// beside reports whether a perpendicular from p meets s.
func (s Segment) beside(p Vec2) bool {
	along := s.B.Sub(s.A)
	return s.A != s.B && along.dot(p.Sub(s.A)).sign() >= 0 && along.dot(p.Sub(s.B)).sign() <= 0
}

// facing returns a perpendicular of s that points to the side that p is on.
func (s Segment) facing(p Vec2) Vec2 {
	along := s.B.Sub(s.A)
	if along.cross(p.Sub(s.A)).sign() < 0 {
		return along.Perp().Neg()
	}
	return along.Perp()
}

// xyz lifts b into space as a flat box, to be moved against a wall.
func (b Box) xyz() Box3 { return Box3{b.Min.xyz(), b.Max.xyz()} }

// wall lifts b into space as a box so tall that Z is never the way in or out.
func (b Box) wall() Box3 {
	const tall = Max / 2
	return Box3{Vec3{b.Min.X, b.Min.Y, -tall}, Vec3{b.Max.X, b.Max.Y, tall}}
}

func (b Box3) xy() Box       { return Box{b.Min.XY(), b.Max.XY()} }
func (c Circle) xyz() Sphere { return Sphere{c.Center.xyz(), c.Radius} }

func flatPush(v Vec3, ok bool) (Vec2, bool) { return v.XY(), ok }
