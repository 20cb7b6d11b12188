package fixed

import (
	"cmp"
	"math/bits"
)

// Hit3 is a [Hit] in space, with the same rules.
type Hit3 struct {
	Dist   Num
	Point  Vec3
	Normal Vec3
	Travel Vec3
}

// Ray3 is a half-line in space. Dir may have any length; with none, the ray
// hits only what Origin is inside.
type Ray3 struct{ Origin, Dir Vec3 }

// CastBox returns where r first meets b, if that is within the distance reach.
func (r Ray3) CastBox(b Box3, reach Num) (Hit3, bool) {
	return castBox(&Box3{r.Origin, r.Origin}, r.Dir, &b, reach)
}

// CastSphere returns where r first meets s, if that is within the distance reach.
func (r Ray3) CastSphere(s Sphere, reach Num) (Hit3, bool) {
	return Sphere{Center: r.Origin}.cast(r.Dir, s, reach)
}

// Sweep returns where b first meets o while it travels by move. If o moves too,
// subtract its move; the Hit3 is then as seen from o.
func (b Box3) Sweep(move Vec3, o Box3) (Hit3, bool) { return castBox(&b, move, &o, move.Len()) }

// Sweep returns where s first meets o while it travels by move, however far
// that is. If o moves too, subtract its move; the Hit3 is then as seen from o.
func (s Sphere) Sweep(move Vec3, o Sphere) (Hit3, bool) {
	r := add(s.Radius, o.Radius)
	if outOfReach(s.Center.X, move.X, o.Center.X, r) ||
		outOfReach(s.Center.Y, move.Y, o.Center.Y, r) ||
		outOfReach(s.Center.Z, move.Z, o.Center.Z, r) {
		return Hit3{}, false
	}
	return s.cast(move, o, move.Len())
}

// SweepBox returns where s first meets b while it travels by move.
func (s Sphere) SweepBox(move Vec3, b Box3) (Hit3, bool) {
	if push, ok := s.PushOutBox(b); ok {
		return Hit3{Point: b.Closest(s.Center), Normal: push.Normalize()}, true
	}
	// The sphere's bounds meet b no later than it does, and on a face just when.
	hit, ok := s.Bounds().Sweep(move, b)
	if !ok || s.Radius <= 0 {
		return hit, ok
	}
	at := s.Center.Add(hit.Travel)
	hit.Point = b.Closest(at)
	if at.Sub(hit.Point) == hit.Normal.Mul(s.Radius) && move.dot(hit.Normal).sign() < 0 {
		return hit, true
	}
	hit, ok = s.sweepRim(move, b)
	push, _ := Sphere{s.Center.Add(hit.Travel), s.Radius}.PushOutBox(b)
	hit.Travel = hit.Travel.Add(push)
	return hit, ok
}

// sweepRim is SweepBox for a contact with an edge or a corner of b.
func (s Sphere) sweepRim(move Vec3, b Box3) (first Hit3, found bool) {
	lo, hi := b.Min.axes(), b.Max.axes()
	for corner := range 8 {
		point := lo
		for i := range point {
			if corner>>i&1 != 0 {
				point[i] = hi[i]
			}
		}
		for i := range 4 { // the edges that start at the corner, then the corner
			var hit Hit3
			var ok bool
			if i == 3 {
				hit, ok = s.Sweep(move, Sphere{Center: point.vec()})
			} else if corner>>i&1 == 0 {
				hit, ok = s.sweepEdge(move, point, i, hi[i])
			}
			if ok && (!found || hit.Dist < first.Dist) {
				first, found = hit, true
			}
		}
	}
	return first, found
}

// sweepEdge sweeps s against the edge that runs from start along an axis to
// end. Seen down that axis, the edge is a point.
func (s Sphere) sweepEdge(move Vec3, start axes, axis int, end Num) (Hit3, bool) {
	flatMove, point := move.axes(), start
	flatMove[axis], point[axis] = 0, s.Center.axes()[axis]
	hit, ok := s.Sweep(flatMove.vec(), Sphere{Center: point.vec()})
	if !ok {
		return Hit3{}, false
	}
	travel := move.mulDiv(hit.Dist, flatMove.vec().Len())
	point[axis] = add(point[axis], travel.axes()[axis])
	return Hit3{travel.Len(), point.vec(), hit.Normal, travel}, start[axis] <= point[axis] && point[axis] <= end
}

// outOfReach reports whether x, on its way by move, stays over r from target.
func outOfReach(x, move, target, r Num) bool {
	d := target - x
	return d > max(move, 0)+r || d < min(move, 0)-r
}

// fineUnit is the length of a direction that stays accurate across the world.
const fineUnit = 1 << 62

// advance returns the vector that goes the distance d >= 0 in the direction of
// dir, whose length is fineUnit.
func advance(dir Vec3, d Num) Vec3 {
	part := func(x Num) Num {
		hi, lo := bits.Mul64(magnitude(x), uint64(d))
		return signed(hi<<2+roundShift(lo, 62), x)
	}
	return Vec3{part(dir.X), part(dir.Y), part(dir.Z)}
}

// cast moves s along dir until it meets o or has gone the distance reach.
func (s Sphere) cast(dir Vec3, o Sphere, reach Num) (Hit3, bool) {
	r, to := add(s.Radius, o.Radius), o.Center.Sub(s.Center)
	if to.shorter(r) && reach >= 0 {
		out := cmp.Or(to.Neg(), Vec3{X: One})
		return Hit3{Point: o.Center.Add(to.Neg().ClampLen(o.Radius)), Normal: out.Normalize()}, true
	}
	if to.dot(dir).sign() <= 0 {
		return Hit3{}, false
	}
	// Working from the closest approach, not the quadratic formula, keeps a
	// small sphere far away accurate.
	dir = dir.WithLen(fineUnit)
	ahead := to.dot(dir).over(fineUnit)
	miss := advance(dir, ahead).Sub(to)
	if !miss.within(r) || s.Radius > 0 && !miss.shorter(r) {
		return Hit3{}, false
	}
	depth := Num(root(product(r, r).minus(miss.dot(miss)).abs()))
	dist := max(sub(ahead, depth), 0)
	if dist > reach {
		return Hit3{}, false
	}
	out := cmp.Or(miss.Sub(advance(dir, depth)), dir.Neg())
	travel := advance(dir, dist)
	if offset := travel.Sub(to); offset.shorter(r) {
		travel = travel.Add(escape(offset, r))
	}
	return Hit3{dist, o.Center.Add(out.WithLen(o.Radius)), out.Normalize(), travel}, true
}

// A moment is the time gap/speed, kept as a ratio so that comparing is exact.
type moment struct{ gap, speed Num }

func (m moment) before(n moment) bool { return product(m.gap, n.speed).less(product(n.gap, m.speed)) }

// A window is the time during which a moving box overlaps another.
type window struct {
	enter, leave moment
	axis         int // the last to begin overlapping
}

// narrow cuts w down to the time that [lo, hi], moving at speed, overlaps
// [otherLo, otherHi] on one axis. It reports whether any is left in the future.
func (w *window) narrow(axis int, lo, hi, speed, otherLo, otherHi Num) bool {
	near, far := otherLo-hi, otherHi-lo
	switch {
	case speed == 0 && lo == hi:
		return near <= 0 && far >= 0
	case speed == 0:
		return near < 0 && far > 0
	case speed < 0:
		near, far, speed = -far, -near, neg(speed)
	}
	if in := (moment{near, speed}); w.enter.before(in) {
		w.enter, w.axis = in, axis
	}
	if out := (moment{far, speed}); out.before(w.leave) {
		w.leave = out
	}
	return far > 0 && !w.leave.before(w.enter)
}

// castBox moves b along dir until it meets o or has gone the distance reach.
func castBox(b *Box3, dir Vec3, o *Box3, reach Num) (Hit3, bool) {
	w := window{enter: moment{-1, 0}, leave: moment{1, 0}} // all of time
	if reach < 0 ||
		!w.narrow(0, b.Min.X, b.Max.X, dir.X, o.Min.X, o.Max.X) ||
		!w.narrow(1, b.Min.Y, b.Max.Y, dir.Y, o.Min.Y, o.Max.Y) ||
		!w.narrow(2, b.Min.Z, b.Max.Z, dir.Z, o.Min.Z, o.Max.Z) {
		return Hit3{}, false
	}
	if w.enter.gap < 0 {
		if push, ok := b.PushOut(*o); ok {
			return Hit3{Point: contact(b.Min, b.Max, o), Normal: push.Normalize()}, true
		}
		return Hit3{}, false
	}
	travel := dir.mulDiv(w.enter.gap, w.enter.speed)
	dist := travel.Len()
	if dist > reach {
		return Hit3{}, false
	}
	var normal axes
	normal[w.axis] = -Sign(dir.axes()[w.axis])
	return Hit3{dist, contact(b.Min.Add(travel), b.Max.Add(travel), o), normal.vec(), travel}, true
}

// contact returns the middle of the part of o that the box from lo to hi touches.
func contact(lo, hi Vec3, o *Box3) Vec3 {
	on := func(lo, hi, from, to Num) Num { return mid(Clamp(lo, from, to), Clamp(hi, from, to)) }
	return Vec3{on(lo.X, hi.X, o.Min.X, o.Max.X), on(lo.Y, hi.Y, o.Min.Y, o.Max.Y), on(lo.Z, hi.Z, o.Min.Z, o.Max.Z)}
}
