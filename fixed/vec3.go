package fixed

import "math/bits"

// Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z Num }

// V3 returns Vec3{x, y, z}.
func V3(x, y, z Num) Vec3 { return Vec3{x, y, z} }

// String returns v as "(1.5, -2, 0)".
func (v Vec3) String() string { return tuple(v.X, v.Y, v.Z) }

// Float64 returns the components of v, for drawing.
func (v Vec3) Float64() (x, y, z float64) { return v.X.Float64(), v.Y.Float64(), v.Z.Float64() }

// XY returns v without its Z.
func (v Vec3) XY() Vec2 { return Vec2{v.X, v.Y} }

// XZ returns v without its Y: its place on the ground, if Y is up.
func (v Vec3) XZ() Vec2 { return Vec2{v.X, v.Z} }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{add(v.X, w.X), add(v.Y, w.Y), add(v.Z, w.Z)} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{sub(v.X, w.X), sub(v.Y, w.Y), sub(v.Z, w.Z)} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{neg(v.X), neg(v.Y), neg(v.Z)} }

// Mul returns v scaled by k.
func (v Vec3) Mul(k Num) Vec3 { return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)} }

// Div returns v divided by k, by the rules of [Num.Div].
func (v Vec3) Div(k Num) Vec3 { return Vec3{v.X.Div(k), v.Y.Div(k), v.Z.Div(k)} }

// Dot returns the dot product of v and w, rounded once.
func (v Vec3) Dot(w Vec3) Num { return v.dot(w).num() }

// Cross returns the cross product of v and w, each component rounded once.
func (v Vec3) Cross(w Vec3) Vec3 {
	c := v.cross(w)
	return Vec3{c[0].num(), c[1].num(), c[2].num()}
}

// Len returns the length of v, rounded to nearest.
func (v Vec3) Len() Num { return Num(min(norm(v.X, v.Y, v.Z), uint64(Max))) }

// LenSq returns the square of v's length, which saturates from a length of 46,341.
func (v Vec3) LenSq() Num { return v.Dot(v) }

// Dist returns the distance from v to w, rounded to nearest.
func (v Vec3) Dist(w Vec3) Num { return v.Sub(w).Len() }

// DistSq returns the square of the distance from v to w, as LenSq does.
func (v Vec3) DistSq(w Vec3) Num { return v.Sub(w).LenSq() }

// Normalize returns v with length 1, however long or short v is. Zero stays zero.
func (v Vec3) Normalize() Vec3 { return v.WithLen(One) }

// WithLen returns v with the given length, reversed if that is negative. Zero
// stays zero.
func (v Vec3) WithLen(length Num) Vec3 {
	v, n := v.magnified(length)
	return Vec3{rescale(v.X, length, n), rescale(v.Y, length, n), rescale(v.Z, length, n)}
}

// ClampLen returns v, shortened to limit if it is longer. A negative limit counts as 0.
func (v Vec3) ClampLen(limit Num) Vec3 {
	limit = max(limit, 0)
	if !v.within(limit) {
		return v.WithLen(limit)
	}
	return v
}

// Lerp returns the point a share t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t Num) Vec3 {
	return Vec3{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t), Lerp(v.Z, w.Z, t)}
}

// MoveToward returns v moved toward target by step, stopping exactly on it. A
// negative step counts as 0.
func (v Vec3) MoveToward(target Vec3, step Num) Vec3 {
	step = max(step, 0)
	way := target.Sub(v)
	if gap(v.X, target.X)|gap(v.Y, target.Y)|gap(v.Z, target.Z) > uint64(Max) {
		way = target.Mul(Half).Sub(v.Mul(Half)) // saturation would bend it
	} else if way.within(step) {
		return target
	}
	return v.Add(way.WithLen(step))
}

// Reflect returns v bounced off a surface whose normal has length 1.
func (v Vec3) Reflect(normal Vec3) Vec3 {
	along := normal.Mul(v.Dot(normal))
	return v.Sub(along).Sub(along)
}

func (v Vec3) dot(w Vec3) wide {
	return product(v.X, w.X).plus(product(v.Y, w.Y)).plus(product(v.Z, w.Z))
}

func (v Vec3) cross(w Vec3) [3]wide {
	return [3]wide{
		product(v.Y, w.Z).minus(product(v.Z, w.Y)),
		product(v.Z, w.X).minus(product(v.X, w.Z)),
		product(v.X, w.Y).minus(product(v.Y, w.X)),
	}
}

// within reports whether v is no longer than limit, exactly.
func (v Vec3) within(limit Num) bool { return limit >= 0 && !product(limit, limit).less(v.dot(v)) }

// shorter reports whether v is shorter than limit, exactly.
func (v Vec3) shorter(limit Num) bool { return limit > 0 && v.dot(v).less(product(limit, limit)) }

// mulDiv returns v·num/den.
func (v Vec3) mulDiv(num, den Num) Vec3 {
	return Vec3{v.X.MulDiv(num, den), v.Y.MulDiv(num, den), v.Z.MulDiv(num, den)}
}

// magnified returns v, doubled as headroom says, and its new length.
func (v Vec3) magnified(length Num) (Vec3, uint64) {
	up := headroom(magnitude(v.X)|magnitude(v.Y)|magnitude(v.Z), length)
	v = Vec3{v.X << up, v.Y << up, v.Z << up}
	return v, norm(v.X, v.Y, v.Z)
}

// headroom returns how often to double a vector whose largest component is m,
// so that the rounding of its length does not show when it is scaled to length.
func headroom(m uint64, length Num) int {
	return max(min(bits.Len64(magnitude(length))+8, 63)-bits.Len64(m), 0) & 63
}

// rescale returns x·to/from.
func rescale(x, to Num, from uint64) Num {
	hi, lo := bits.Mul64(magnitude(x), magnitude(to))
	return signed(divRound(hi, lo, from), x^to)
}

// axes is a Vec3 that loops can index.
type axes [3]Num

func (v Vec3) axes() axes { return axes{v.X, v.Y, v.Z} }
func (a axes) vec() Vec3  { return Vec3{a[0], a[1], a[2]} }
