package fixed

// Box3 is a box in space whose sides follow the axes. Min must not exceed Max.
type Box3 struct{ Min, Max Vec3 }

// Box3At returns the box that reaches half to each side of center.
func Box3At(center, half Vec3) Box3 {
	half = Vec3{Abs(half.X), Abs(half.Y), Abs(half.Z)}
	return Box3{center.Sub(half), center.Add(half)}
}

// Center returns the middle of b.
func (b Box3) Center() Vec3 {
	return Vec3{mid(b.Min.X, b.Max.X), mid(b.Min.Y, b.Max.Y), mid(b.Min.Z, b.Max.Z)}
}

// Size returns the width, height and depth of b.
func (b Box3) Size() Vec3 { return b.Max.Sub(b.Min) }

// Add returns b moved by v.
func (b Box3) Add(v Vec3) Box3 { return Box3{b.Min.Add(v), b.Max.Add(v)} }

// Grow returns b with every side moved outward by margin.
func (b Box3) Grow(margin Num) Box3 {
	v := Vec3{margin, margin, margin}
	return Box3{b.Min.Sub(v), b.Max.Add(v)}
}

// Union returns the smallest box that contains b and o.
func (b Box3) Union(o Box3) Box3 {
	return Box3{
		Vec3{min(b.Min.X, o.Min.X), min(b.Min.Y, o.Min.Y), min(b.Min.Z, o.Min.Z)},
		Vec3{max(b.Max.X, o.Max.X), max(b.Max.Y, o.Max.Y), max(b.Max.Z, o.Max.Z)},
	}
}

// Intersect returns the part of b that lies in o, and whether they overlap.
func (b Box3) Intersect(o Box3) (Box3, bool) {
	if !b.Overlaps(o) {
		return Box3{}, false
	}
	return Box3{o.Closest(b.Min), o.Closest(b.Max)}, true
}

// Contains reports whether p is in b or on its boundary.
func (b Box3) Contains(p Vec3) bool {
	return b.xy().Contains(p.XY()) && b.Min.Z <= p.Z && p.Z <= b.Max.Z
}

// Closest returns the point of b nearest p: p itself if b contains it.
func (b Box3) Closest(p Vec3) Vec3 {
	return Vec3{Clamp(p.X, b.Min.X, b.Max.X), Clamp(p.Y, b.Min.Y, b.Max.Y), Clamp(p.Z, b.Min.Z, b.Max.Z)}
}

// Overlaps reports whether b and o do more than touch.
func (b Box3) Overlaps(o Box3) bool {
	return b.xy().Overlaps(o.xy()) && b.Min.Z < o.Max.Z && o.Min.Z < b.Max.Z
}

// PushOut returns the shortest move that takes b out of o, and whether they
// overlap. A tie goes to the earlier axis, and to the positive direction.
func (b Box3) PushOut(o Box3) (Vec3, bool) {
	if !b.Overlaps(o) {
		return Vec3{}, false
	}
	shorter := func(up, down Num) Num {
		if up <= neg(down) {
			return up
		}
		return down
	}
	up, down := o.Max.Sub(b.Min), o.Min.Sub(b.Max)
	x, y, z := shorter(up.X, down.X), shorter(up.Y, down.Y), shorter(up.Z, down.Z)
	switch min(Abs(x), Abs(y), Abs(z)) {
	case Abs(x):
		return Vec3{X: x}, true
	case Abs(y):
		return Vec3{Y: y}, true
	}
	return Vec3{Z: z}, true
}

// Sphere is a ball. Radius must not be negative; with 0 it is a point.
type Sphere struct {
	Center Vec3
	Radius Num
}

// Bounds returns the smallest box that contains s.
func (s Sphere) Bounds() Box3 { return Box3{s.Center, s.Center}.Grow(s.Radius) }

// Contains reports whether p is in s or on its boundary. It is exact, and
// cheaper than comparing a distance.
func (s Sphere) Contains(p Vec3) bool { return p.Sub(s.Center).within(s.Radius) }

// Overlaps reports whether s and o do more than touch.
func (s Sphere) Overlaps(o Sphere) bool {
	return s.Center.Sub(o.Center).shorter(add(s.Radius, o.Radius))
}

// OverlapsBox reports whether s and b do more than touch.
func (s Sphere) OverlapsBox(b Box3) bool {
	return s.Center.Sub(b.Closest(s.Center)).shorter(s.Radius) || b.Overlaps(Box3{s.Center, s.Center})
}

// PushOut returns the shortest move that takes s out of o, and whether they
// overlap. If their centres are the same the move is along +X.
func (s Sphere) PushOut(o Sphere) (Vec3, bool) {
	if !s.Overlaps(o) {
		return Vec3{}, false
	}
	return escape(s.Center.Sub(o.Center), add(s.Radius, o.Radius)), true
}

// PushOutBox returns the shortest move that takes s out of b, and whether they overlap.
func (s Sphere) PushOutBox(b Box3) (Vec3, bool) {
	if b.Contains(s.Center) {
		return s.Bounds().PushOut(b)
	}
	return s.PushOut(Sphere{Center: b.Closest(s.Center)})
}

// escape returns the shortest move that makes the offset d at least radius long.
func escape(d Vec3, radius Num) Vec3 {
	if d == (Vec3{}) {
		return Vec3{X: radius}
	}
	out := d.WithLen(radius)
	if out.shorter(radius) {
		out = d.WithLen(add(radius, 1)) // rounding must not leave an overlap
	}
	return out.Sub(d)
}

// Segment3 is the straight line in space from A to B, both included.
type Segment3 struct{ A, B Vec3 }

// Closest returns the point of s nearest p. A sphere overlaps a capsule around s
// if it overlaps the sphere at that point.
func (s Segment3) Closest(p Vec3) Vec3 {
	along := s.B.Sub(s.A)
	part, whole := along.dot(p.Sub(s.A)), along.dot(along)
	switch {
	case part.sign() <= 0:
		return s.A
	case !part.less(whole):
		return s.B
	}
	return s.A.Add(along.mulDiv(fraction(part, whole)))
}
