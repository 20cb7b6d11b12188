package fixed

// Vec2 is a point or a direction in the plane. Angles run from +X toward +Y.
type Vec2 struct{ X, Y Num }

// V2 returns Vec2{x, y}.
func V2(x, y Num) Vec2 { return Vec2{x, y} }

// Polar returns the vector with the given length and angle.
func Polar(length, angle Num) Vec2 {
	sin, cos := SinCos(angle)
	return Vec2{cos, sin}.Mul(length)
}

// String returns v as "(1.5, -2)".
func (v Vec2) String() string { return tuple(v.X, v.Y) }

// Float64 returns the components of v, for drawing.
func (v Vec2) Float64() (x, y float64) { return v.X.Float64(), v.Y.Float64() }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{add(v.X, w.X), add(v.Y, w.Y)} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{sub(v.X, w.X), sub(v.Y, w.Y)} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{neg(v.X), neg(v.Y)} }

// Mul returns v scaled by k.
func (v Vec2) Mul(k Num) Vec2 { return Vec2{v.X.Mul(k), v.Y.Mul(k)} }

// Div returns v divided by k, by the rules of [Num.Div].
func (v Vec2) Div(k Num) Vec2 { return Vec2{v.X.Div(k), v.Y.Div(k)} }

// Dot returns the dot product of v and w, rounded once.
func (v Vec2) Dot(w Vec2) Num { return v.dot(w).num() }

// Cross returns v.X·w.Y - v.Y·w.X, rounded once. It is positive if the shorter
// turn from v to w is by a positive angle.
func (v Vec2) Cross(w Vec2) Num { return v.cross(w).num() }

// Len returns the length of v, rounded to nearest.
func (v Vec2) Len() Num { return Hypot(v.X, v.Y) }

// LenSq returns the square of v's length, which saturates from a length of 46,341.
func (v Vec2) LenSq() Num { return v.Dot(v) }

// Dist returns the distance from v to w, rounded to nearest.
func (v Vec2) Dist(w Vec2) Num { return v.Sub(w).Len() }

// DistSq returns the square of the distance from v to w, as LenSq does.
func (v Vec2) DistSq(w Vec2) Num { return v.Sub(w).LenSq() }

// Normalize returns v with length 1, however long or short v is. Zero stays zero.
func (v Vec2) Normalize() Vec2 { return v.WithLen(One) }

// WithLen returns v with the given length, reversed if that is negative. Zero
// stays zero.
func (v Vec2) WithLen(length Num) Vec2 {
	up := headroom(magnitude(v.X)|magnitude(v.Y), length)
	x, y := v.X<<up, v.Y<<up
	n := norm(x, y, 0)
	return Vec2{rescale(x, length, n), rescale(y, length, n)}
}

// ClampLen returns v, shortened to limit if it is longer. A negative limit counts as 0.
func (v Vec2) ClampLen(limit Num) Vec2 {
	limit = max(limit, 0)
	if product(limit, limit).less(v.dot(v)) {
		return v.WithLen(limit)
	}
	return v
}

// Lerp returns the point a share t of the way from v to w.
func (v Vec2) Lerp(w Vec2, t Num) Vec2 { return Vec2{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t)} }

// MoveToward returns v moved toward target by step, stopping exactly on it. A
// negative step counts as 0.
func (v Vec2) MoveToward(target Vec2, step Num) Vec2 {
	return v.xyz().MoveToward(target.xyz(), step).XY()
}

// Reflect returns v bounced off a surface whose normal has length 1.
func (v Vec2) Reflect(normal Vec2) Vec2 { return v.xyz().Reflect(normal.xyz()).XY() }

// Angle returns the angle of v, in [-Pi, Pi], or 0 for the zero vector.
func (v Vec2) Angle() Num { return Atan2(v.Y, v.X) }

// Perp returns v turned by a quarter turn, exactly.
func (v Vec2) Perp() Vec2 { return Vec2{neg(v.Y), v.X} }

// Rotate returns v turned by angle.
func (v Vec2) Rotate(angle Num) Vec2 {
	sin, cos := SinCos(angle)
	return Vec2{v.Dot(Vec2{cos, -sin}), v.Dot(Vec2{sin, cos})}
}

func (v Vec2) dot(w Vec2) wide   { return product(v.X, w.X).plus(product(v.Y, w.Y)) }
func (v Vec2) cross(w Vec2) wide { return product(v.X, w.Y).minus(product(v.Y, w.X)) }

// xyz lifts v into space. What is not on a hot path is written once, for three
// dimensions, and the plane borrows it.
func (v Vec2) xyz() Vec3 { return Vec3{v.X, v.Y, 0} }
