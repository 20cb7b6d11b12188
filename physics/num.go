package physics

import "github.com/instep-netcode/instep/fixed"

// num is the number of the inner loops: a count of 2^-24ths.
//
// A product of two is one machine multiplication and a shift, also in WebAssembly,
// which has no 128-bit product. It is right while the result is within ±32,768,
// and wraps in the same way on every CPU beyond that. Three habits keep results in
// range: geometry is relative to one of the shapes, lengths are never squared, and
// each constraint has a unit of mass of its own (see massUnit).
type num int64

const (
	fracBits = 24
	// spareBits is how many more bits of fraction a fixed.Num has.
	spareBits = 32 - fracBits

	one  num = 1 << fracBits
	huge num = 1 << 62
)

func toNum(x fixed.Num) num { return num(x>>(spareBits-1)+fixed.Epsilon) >> 1 }

func (x num) fixed() fixed.Num { return fixed.Num(x) << spareBits }
func (x num) mul(y num) num    { return x * y >> fracBits }
func (x num) abs() num         { return max(x, -x) }

// div returns x/y, or 0 if y is 0.
func (x num) div(y num) num {
	if y == 0 {
		return 0
	}
	return x << fracBits / y
}

// within clamps x to ±limit.
func within[T ~int64](x, limit T) T { return max(min(x, limit), -limit) }

// withinBox clamps each component of v to ±limit.
func withinBox(v fixed.Vec2, limit fixed.Num) fixed.Vec2 {
	return fixed.V2(within(v.X, limit), within(v.Y, limit))
}

// vec is a point or a direction.
type vec struct{ x, y num }

func toVec(v fixed.Vec2) vec { return vec{toNum(v.X), toNum(v.Y)} }

func (v vec) fixed() fixed.Vec2 { return fixed.V2(v.x.fixed(), v.y.fixed()) }
func (v vec) add(w vec) vec     { return vec{v.x + w.x, v.y + w.y} }
func (v vec) sub(w vec) vec     { return vec{v.x - w.x, v.y - w.y} }
func (v vec) neg() vec          { return vec{-v.x, -v.y} }
func (v vec) mul(k num) vec     { return vec{v.x * k >> fracBits, v.y * k >> fracBits} }
func (v vec) dot(w vec) num     { return (v.x*w.x + v.y*w.y) >> fracBits }
func (v vec) cross(w vec) num   { return (v.x*w.y - v.y*w.x) >> fracBits }
func (v vec) left() vec         { return vec{-v.y, v.x} }
func (v vec) right() vec        { return vec{v.y, -v.x} }
func (v vec) isZero() bool      { return v.x|v.y == 0 }

// len is right for any vector, because a hypotenuse does not depend on the scale.
func (v vec) len() num { return num(fixed.Hypot(fixed.Num(v.x), fixed.Num(v.y))) }

// unit returns the direction of v and its length. The zero vector points along +Y.
func (v vec) unit() (vec, num) {
	length := v.len()
	if length < one/16 {
		if length == 0 {
			return vec{0, one}, 0
		}
		// The rounding of a short length would show in the direction.
		return toVec(v.fixed().Normalize()), length
	}
	return vec{v.x << fracBits / length, v.y << fracBits / length}, length
}

// rot is a rotation: its cosine and sine.
type rot struct{ cos, sin num }

func toRot(angle fixed.Num) rot {
	sin, cos := fixed.SinCos(angle)
	return rot{toNum(cos), toNum(sin)}
}

func (r rot) apply(v vec) vec {
	return vec{(r.cos*v.x - r.sin*v.y) >> fracBits, (r.sin*v.x + r.cos*v.y) >> fracBits}
}

func (r rot) undo(v vec) vec {
	return vec{(r.cos*v.x + r.sin*v.y) >> fracBits, (r.cos*v.y - r.sin*v.x) >> fracBits}
}

// applyFixed is apply for a vector of any length.
func (r rot) applyFixed(v fixed.Vec2) fixed.Vec2 {
	cos, sin := r.cos.fixed(), r.sin.fixed()
	return fixed.V2(v.X.Mul(cos)-v.Y.Mul(sin), v.X.Mul(sin)+v.Y.Mul(cos))
}

func (r rot) inverse() rot { return rot{r.cos, -r.sin} }

// pose is where a frame is, and how it is turned.
type pose struct {
	at  vec
	rot rot
}

func (p pose) apply(v vec) vec { return p.rot.apply(v).add(p.at) }

// seenFrom returns p in the given frame.
func (p pose) seenFrom(frame pose) pose {
	turn := frame.rot.undo(vec{p.rot.cos, p.rot.sin})
	return pose{frame.rot.undo(p.at.sub(frame.at)), rot{turn.x, turn.y}}
}
