package fixed

import "math/bits"

// Quat is a rotation in space. The zero Quat is no rotation, like Quat{W: One}.
// A positive angle about +Z turns +X toward +Y.
type Quat struct{ X, Y, Z, W Num }

// QuatAxisAngle returns the rotation by angle about axis, which may have any
// length. A zero axis gives no rotation.
func QuatAxisAngle(axis Vec3, angle Num) Quat {
	if axis == (Vec3{}) {
		return Quat{W: One}
	}
	sin, cos := SinCos(angle / 2)
	v := axis.WithLen(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// QuatEuler returns the rotation that rolls about Z, then pitches about X, then
// yaws about Y: the order of a first-person camera with Y up.
func QuatEuler(yaw, pitch, roll Num) Quat {
	return QuatAxisAngle(Vec3{Y: One}, yaw).
		Mul(QuatAxisAngle(Vec3{X: One}, pitch)).
		Mul(QuatAxisAngle(Vec3{Z: One}, roll))
}

// QuatBetween returns the smallest rotation that turns one direction to
// another. If either is zero it gives no rotation.
func QuatBetween(from, to Vec3) Quat {
	if from == (Vec3{}) || to == (Vec3{}) {
		return Quat{W: One}
	}
	const long = 1 << 46 // so that rounding does not show, and products still fit
	a, b := from.WithLen(long), to.WithLen(long)
	return QuatAxisAngle(perpendicular(from, to), Atan2(a.Cross(b).Len(), a.Dot(b)))
}

// perpendicular returns the direction of v.Cross(w), accurate however nearly
// parallel they are. If they are exactly so, it picks a perpendicular of v.
func perpendicular(v, w Vec3) Vec3 {
	cross := v.cross(w)
	var hi, lo uint64
	for _, c := range cross {
		h, l := c.abs()
		hi, lo = hi|h, lo|l
	}
	switch {
	case hi|lo != 0:
		var axis axes
		for i, c := range cross {
			part, _ := fraction(c, wide{int64(hi), lo})
			axis[i] = signed(uint64(part), Num(c.hi))
		}
		return axis.vec()
	case v.X == 0 && v.Y == 0:
		return Vec3{X: One}
	}
	return v.XY().Perp().xyz()
}

// String returns q as "(0, 0, 0, 1)".
func (q Quat) String() string { return tuple(q.X, q.Y, q.Z, q.W) }

// AxisAngle returns the axis of q, with length 1, and its angle in [0, Pi].
// With no rotation both are zero.
func (q Quat) AxisAngle() (axis Vec3, angle Num) {
	q = q.magnified()
	if q.W < 0 {
		q = q.negated()
	}
	axis = Vec3{q.X, q.Y, q.Z}
	return axis.Normalize(), min(2*Atan2(axis.Len(), q.W), Pi)
}

// Mul returns the rotation that does r first and then q. Rounding lets the
// length of a long chain of products drift; Normalize restores it.
func (q Quat) Mul(r Quat) Quat {
	q, r = q.orIdentity(), r.orIdentity()
	x, y, z := neg(r.X), neg(r.Y), neg(r.Z)
	return Quat{
		q.dot(Quat{r.W, r.Z, y, r.X}).num(),
		q.dot(Quat{z, r.W, r.X, r.Y}).num(),
		q.dot(Quat{r.Y, x, r.W, r.Z}).num(),
		q.dot(Quat{x, y, z, r.W}).num(),
	}
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{neg(q.X), neg(q.Y), neg(q.Z), q.W} }

// Normalize returns the same rotation with length 1.
func (q Quat) Normalize() Quat {
	q = q.magnified()
	n := root(q.dot(q).abs())
	return Quat{rescale(q.X, One, n), rescale(q.Y, One, n), rescale(q.Z, One, n), rescale(q.W, One, n)}
}

// Rotate returns v turned by q. It keeps v's length whatever the length of q.
func (q Quat) Rotate(v Vec3) Vec3 {
	q = q.magnified()
	mul := func(a, b Num) Num { return signed(mulHigh(magnitude(a), magnitude(b)), a^b) }
	xx, yy, zz, ww := mul(q.X, q.X), mul(q.Y, q.Y), mul(q.Z, q.Z), mul(q.W, q.W)
	xy, xz, yz := mul(q.X, q.Y), mul(q.X, q.Z), mul(q.Y, q.Z)
	wx, wy, wz := mul(q.W, q.X), mul(q.W, q.Y), mul(q.W, q.Z)
	n := uint64(xx + yy + zz + ww)
	return Vec3{
		v.dot(Vec3{ww + xx - yy - zz, 2 * (xy - wz), 2 * (xz + wy)}).over(n),
		v.dot(Vec3{2 * (xy + wz), ww - xx + yy - zz, 2 * (yz - wx)}).over(n),
		v.dot(Vec3{2 * (xz - wy), 2 * (yz + wx), ww - xx - yy + zz}).over(n),
	}
}

// Slerp returns the rotation a share t of the shorter way from q to r, turning
// at a steady rate. It is exactly q at 0 and r at One, and does not clamp t.
func (q Quat) Slerp(r Quat, t Num) Quat {
	switch t {
	case 0:
		return q
	case One:
		return r
	}
	q = q.Normalize()
	axis, angle := q.Inverse().Mul(r.Normalize()).AxisAngle()
	return q.Mul(QuatAxisAngle(axis, angle.Mul(t))).Normalize()
}

func (q Quat) dot(r Quat) wide {
	return Vec2{q.X, q.Y}.dot(Vec2{r.X, r.Y}).plus(Vec2{q.Z, q.W}.dot(Vec2{r.Z, r.W}))
}

func (q Quat) negated() Quat { return Quat{neg(q.X), neg(q.Y), neg(q.Z), neg(q.W)} }

func (q Quat) orIdentity() Quat {
	if q == (Quat{}) {
		return Quat{W: One}
	}
	return q
}

// magnified returns the same rotation with a largest component of 62 bits.
func (q Quat) magnified() Quat {
	q = q.orIdentity()
	up := 62 - bits.Len64(magnitude(q.X)|magnitude(q.Y)|magnitude(q.Z)|magnitude(q.W))
	if up < 0 {
		return Quat{q.X / 4, q.Y / 4, q.Z / 4, q.W / 4}
	}
	return Quat{q.X << up, q.Y << up, q.Z << up, q.W << up}
}
