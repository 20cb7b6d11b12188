package fixed_test

import (
	"math"
	"math/big"

	"github.com/instep-netcode/instep/fixed"
)

// The oracle computes on 192-bit floats. It shares no table, constant or method
// with the package or its generator: π comes from the Gauss-Legendre iteration,
// and inverse functions from Newton's method.

const oracleBits = 192

type exact = *big.Float

func fresh() exact           { return new(big.Float).SetPrec(oracleBits) }
func whole(n int64) exact    { return fresh().SetInt64(n) }
func val(x fixed.Num) exact  { return ldexp(whole(int64(x)), -32) }
func plus(a, b exact) exact  { return fresh().Add(a, b) }
func minus(a, b exact) exact { return fresh().Sub(a, b) }
func times(a, b exact) exact { return fresh().Mul(a, b) }
func over(a, b exact) exact  { return fresh().Quo(a, b) }
func negated(a exact) exact  { return fresh().Neg(a) }
func abs(a exact) exact      { return fresh().Abs(a) }
func sqrt(a exact) exact     { return fresh().Sqrt(a) }

func ldexp(a exact, n int) exact { return fresh().SetMantExp(a, n) }

func approx(a exact) float64 {
	f, _ := a.Float64()
	return f
}

func floor(a exact) exact {
	n, accuracy := a.Int(nil)
	if accuracy == big.Above {
		n.Sub(n, big.NewInt(1))
	}
	return fresh().SetInt(n)
}

func clamp(a, lo, hi exact) exact {
	switch {
	case a.Cmp(lo) < 0:
		return lo
	case a.Cmp(hi) > 0:
		return hi
	}
	return a
}

func sumOfSquares(xs ...fixed.Num) exact {
	sum := whole(0)
	for _, x := range xs {
		sum.Add(sum, times(val(x), val(x)))
	}
	return sum
}

var pi = func() exact {
	a, b, t := whole(1), sqrt(ldexp(whole(1), -1)), ldexp(whole(1), -2)
	for i := range 8 {
		next := ldexp(plus(a, b), -1)
		step := minus(a, next)
		a, b, t = next, sqrt(times(a, b)), minus(t, ldexp(times(step, step), i))
	}
	return over(times(a, a), t)
}()

var ln2 = ln(whole(2))

// wrap returns x less the nearest whole number of turns.
func wrap(x exact) exact {
	turn := ldexp(pi, 1)
	return minus(x, times(turn, floor(over(plus(x, pi), turn))))
}

// halvings is how often an argument is halved before a series, and the result
// doubled or squared after it.
const halvings = 20

func sinCos(x exact) (sin, cos exact) {
	x = ldexp(wrap(x), -halvings)
	sin, cos = whole(0), whole(1)
	for n := int64(9); n > 0; n-- { // e^ix by Horner's rule
		step := over(x, whole(n))
		sin, cos = times(cos, step), minus(whole(1), times(sin, step))
	}
	for range halvings {
		sin, cos = ldexp(times(sin, cos), 1), minus(times(cos, cos), times(sin, sin))
	}
	return sin, cos
}

// exp takes |x| above 100 as 100, which is far beyond what a Num can tell.
func exp(x exact) exact {
	x = ldexp(clamp(x, whole(-100), whole(100)), -halvings)
	y := whole(1)
	for n := int64(10); n > 0; n-- {
		y = plus(whole(1), over(times(y, x), whole(n)))
	}
	for range halvings {
		y.Mul(y, y)
	}
	return y
}

func ln(x exact) exact {
	y := fresh().SetFloat64(math.Log(approx(x)))
	for range 2 {
		y = plus(y, minus(over(x, exp(y)), whole(1)))
	}
	return y
}

func atan2(y, x exact) exact {
	if y.Sign() == 0 && x.Sign() == 0 {
		return whole(0)
	}
	a := fresh().SetFloat64(math.Atan2(approx(y), approx(x)))
	sin, cos := sinCos(a) // one step triples the correct digits
	return plus(a, over(minus(times(y, cos), times(x, sin)), plus(times(x, cos), times(y, sin))))
}

// power returns x^y for x >= 0.
func power(x, y exact) exact {
	switch {
	case y.Sign() == 0:
		return whole(1)
	case x.Sign() == 0:
		return exp(whole(int64(-100 * y.Sign())))
	}
	return exp(times(ln(x), y))
}

// quotient returns a/b, with the package's answers for a zero b.
func quotient(a, b exact) exact {
	if b.Sign() == 0 {
		return ldexp(whole(int64(a.Sign())), 64)
	}
	return over(a, b)
}

// nearest rounds a to a Num, ties away from zero, saturating.
func nearest(a exact) fixed.Num {
	n, _ := plus(ldexp(abs(a), 32), ldexp(whole(1), -1)).Int64()
	return fixed.Num(n * int64(a.Sign()))
}

// stepsOff returns how many steps got is from want, once that is saturated.
func stepsOff(got fixed.Num, want exact) float64 {
	return approx(ldexp(abs(minus(val(got), clamp(want, val(fixed.Min), val(fixed.Max)))), 32))
}
