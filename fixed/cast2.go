package fixed

// Hit is where a ray, or a shape on the move, first meets an obstacle.
//
// Whatever starts inside the obstacle hits at Dist 0, with the shortest way out
// as Normal. Whatever starts on its boundary hits only if it heads in, so it can
// bounce off. A ray or a point hits what it grazes, and so cannot slip between
// two tiles; a shape with a size slides along what it merely touches.
type Hit struct {
	Dist   Num  // covered until contact
	Point  Vec2 // of contact, on the obstacle
	Normal Vec2 // of the obstacle's surface there, facing out, with length 1
	Travel Vec2 // the move until contact; rounding never lets it end in an overlap
}

// Ray is a half-line. Dir may have any length; with none, the ray hits only
// what Origin is inside.
type Ray struct{ Origin, Dir Vec2 }

// CastBox returns where r first meets b, if that is within the distance reach.
func (r Ray) CastBox(b Box, reach Num) (Hit, bool) { return flatHit(r.xyz().CastBox(b.wall(), reach)) }

// CastCircle returns where r first meets c, if that is within the distance reach.
func (r Ray) CastCircle(c Circle, reach Num) (Hit, bool) {
	return flatHit(r.xyz().CastSphere(c.xyz(), reach))
}

// CastSegment returns where r first meets s, if that is within the distance
// reach. A segment has two sides, and a ray that starts on it hits at once.
func (r Ray) CastSegment(s Segment, reach Num) (Hit, bool) {
	if hit, ok := s.meet(r.Origin, r.Dir, false); ok && hit.Dist <= reach {
		return hit, true
	}
	return Hit{}, false
}

// Sweep returns where b first meets o while it travels by move. If o moves too,
// subtract its move; the Hit is then as seen from o.
func (b Box) Sweep(move Vec2, o Box) (Hit, bool) { return flatHit(b.xyz().Sweep(move.xyz(), o.wall())) }

// Sweep returns where c first meets o while it travels by move, however far
// that is. If o moves too, subtract its move; the Hit is then as seen from o.
func (c Circle) Sweep(move Vec2, o Circle) (Hit, bool) {
	if r := add(c.Radius, o.Radius); outOfReach(c.Center.X, move.X, o.Center.X, r) {
		return Hit{}, false
	}
	return flatHit(c.xyz().Sweep(move.xyz(), o.xyz()))
}

// SweepBox returns where c first meets b while it travels by move.
func (c Circle) SweepBox(move Vec2, b Box) (Hit, bool) {
	return flatHit(c.xyz().SweepBox(move.xyz(), b.wall()))
}

// SweepSegment returns where c first meets s while it travels by move.
func (c Circle) SweepSegment(move Vec2, s Segment) (Hit, bool) {
	if c.Radius <= 0 {
		return s.meet(c.Center, move, true)
	}
	if push, ok := c.PushOutSegment(s); ok {
		return Hit{Point: s.Closest(c.Center), Normal: push.Normalize()}, true
	}
	hit, ok := c.sweepSide(move, s)
	if !ok {
		hit, ok = c.sweepEnds(move, s)
	}
	push, _ := Circle{c.Center.Add(hit.Travel), c.Radius}.PushOutSegment(s)
	hit.Travel = hit.Travel.Add(push)
	return hit, ok
}

// sweepEnds is SweepSegment for a contact with an end of s.
func (c Circle) sweepEnds(move Vec2, s Segment) (Hit, bool) {
	a, hitsA := c.Sweep(move, Circle{Center: s.A})
	b, hitsB := c.Sweep(move, Circle{Center: s.B})
	if hitsA && (!hitsB || a.Dist <= b.Dist) {
		return a, true
	}
	return b, hitsB
}

// sweepSide is SweepSegment for a contact between the ends of s.
func (c Circle) sweepSide(move Vec2, s Segment) (Hit, bool) {
	side := s.facing(c.Center)
	if move.dot(side).sign() >= 0 {
		return Hit{}, false
	}
	normal := side.WithLen(fineUnit)
	height := max(sub(c.Center.Sub(s.A).dot(normal).over(fineUnit), c.Radius), 0)
	descent := neg(move.dot(normal).over(fineUnit))
	if height > descent {
		return Hit{}, false
	}
	travel := move.xyz().mulDiv(height, descent).XY()
	at := c.Center.Add(travel)
	if !s.beside(at) {
		return Hit{}, false
	}
	return Hit{travel.Len(), s.Closest(at), side.Normalize(), travel}, true
}

// meet is crossing with a Hit for a result.
func (s Segment) meet(origin, dir Vec2, bounded bool) (Hit, bool) {
	point, ok := s.crossing(origin, dir, bounded)
	if !ok {
		return Hit{}, false
	}
	normal := s.B.Sub(s.A).Perp()
	switch facing := normal.dot(dir).sign(); {
	case facing > 0:
		normal = normal.Neg()
	case facing == 0 && point != origin:
		normal = dir.Neg() // end on
	case s.A == s.B:
		normal = Vec2{X: One}
	}
	return Hit{origin.Dist(point), point, normal.Normalize(), point.Sub(origin)}, true
}

// crossing returns the first point of s on the way from origin along dir, which
// ends at origin+dir if bounded. Signs of exact products decide, so nothing
// slips through s, or between segments that share an end.
func (s Segment) crossing(origin, dir Vec2, bounded bool) (Vec2, bool) {
	a, b := s.A.Sub(origin), s.B.Sub(origin)
	if a.cross(b).sign() == 0 && a.dot(b).sign() <= 0 {
		return origin, true
	}
	sideA, sideB := dir.cross(a), dir.cross(b)
	if sideA.sign() == sideB.sign() {
		// Only a segment that lies on the line can still be met, end on.
		end, offset := s.A, a
		if b.dot(b).less(a.dot(a)) {
			end, offset = s.B, b
		}
		ahead := offset.dot(dir)
		if sideA.sign() != 0 || ahead.sign() <= 0 || bounded && dir.dot(dir).less(ahead) {
			return Vec2{}, false
		}
		return end, true
	}
	// The lines cross at origin + dir·part/whole.
	part, whole := a.cross(b), sideB.minus(sideA)
	if part.sign() != whole.sign() || bounded && part.minus(whole).sign() == whole.sign() {
		return Vec2{}, false
	}
	return s.A.Add(s.B.Sub(s.A).xyz().mulDiv(fraction(sideA, whole)).XY()), true
}

func (r Ray) xyz() Ray3 { return Ray3{r.Origin.xyz(), r.Dir.xyz()} }

func flatHit(h Hit3, ok bool) (Hit, bool) {
	return Hit{h.Dist, h.Point.XY(), h.Normal.XY(), h.Travel.XY()}, ok
}
