package fixed

import (
	"math"
	"math/bits"
)

// Num is a Q32.32 number: a count of 2^-32ths, about ±2.1 billion in steps of
// 0.00000000023.
//
// As with [time.Duration], Go's own +, -, <, ==, min, max and scaling by an
// integer (x*3, x/2) work, and a bare constant is a count of steps: write
// 3*One for three. To multiply or divide two Nums use [Num.Mul] and [Num.Div].
type Num int64

const (
	// Epsilon is the step between neighbouring numbers, 2^-32.
	Epsilon Num = 1
	// Half is 0.5.
	Half Num = One / 2
	// One is 1.
	One Num = 1 << fracBits
	// Max is the largest number, one step short of 2^31.
	Max Num = math.MaxInt64
	// Min is -Max. Results saturate at Min and Max.
	Min Num = -Max

	// Pi is the number nearest π: half a turn.
	Pi Num = 13493037705
	// HalfPi is the number nearest π/2: a quarter turn.
	HalfPi Num = 6746518852
	// TwoPi is the number nearest 2π: a whole turn.
	TwoPi Num = 26986075409
	// E is the number nearest e.
	E Num = 11674931555
	// Sqrt2 is the number nearest √2.
	Sqrt2 Num = 6074001000
)

const (
	fracBits = 32
	fracMask = One - 1
)

// Int returns n as a Num, saturating.
func Int(n int) Num {
	switch {
	case int64(n) > math.MaxInt32:
		return Max
	case int64(n) <= math.MinInt32:
		return Min
	}
	return Num(n) << fracBits
}

// Ratio returns the number nearest num/den, by the rules of [Num.Div].
func Ratio(num, den int) Num { return Num(num).Div(Num(den)) }

// FromFloat returns the number nearest f, saturating; NaN gives 0. The
// conversion is the same on every CPU, but a computed f may not be: use it for
// constants and on the way into an input.
func FromFloat(f float64) Num {
	switch f = math.Round(f * float64(One)); {
	case f >= 1<<63:
		return Max
	case f <= -1<<63:
		return Min
	case math.IsNaN(f):
		return 0
	}
	return Num(f)
}

// Float64 returns the float nearest x, for drawing. It is exact up to ±2^21.
func (x Num) Float64() float64 { return float64(x) / float64(One) }

// Float32 returns x as a float32, for drawing.
func (x Num) Float32() float32 { return float32(x.Float64()) }

// Int returns the whole part of x, rounding toward zero like int(f) of a float.
// For the index of a tile use Floor(x).Int().
func (x Num) Int() int { return int(x / One) }

// Mul returns x·y, rounded to nearest with ties away from zero, and saturating.
func (x Num) Mul(y Num) Num {
	// This is written to fit the compiler's budget for inlining.
	hi, lo := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y)))
	z := Num(min(min(hi, 1<<31)<<32+(lo>>31+1)>>1, uint64(Max)))
	if x^y < 0 {
		return -z
	}
	return z
}

// Div returns x/y, rounded to nearest with ties away from zero, and saturating.
// Dividing by zero gives Max or Min by the sign of x, and 0/0 is 0.
func (x Num) Div(y Num) Num {
	a := magnitude(x)
	return signed(divRound(a>>32, a<<32, magnitude(y)), x^y)
}

// MulDiv returns x·y/z by the rules of [Num.Div]. The product is kept whole, so
// it cannot overflow and the result is rounded only once.
func (x Num) MulDiv(y, z Num) Num {
	hi, lo := bits.Mul64(magnitude(x), magnitude(y))
	return signed(divRound(hi, lo, magnitude(z)), x^y^z)
}

// Mod returns x - y·Floor(x/y), exactly. Unlike x % y it has the sign of y, so
// it wraps a position into [0, y). x.Mod(0) is 0.
func (x Num) Mod(y Num) Num {
	if y == 0 {
		return 0
	}
	r := x % y
	if r != 0 && r^y < 0 {
		r += y
	}
	return r
}
