package fixed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// A bound is how far from the true value a function may be.
type bound int

const (
	rounded  bound = iota // the nearest Num, ties away from zero
	oneStep               // one step
	relative              // one step or 2^-40 of the value
)

type args = [3]fixed.Num

// A claim is a function, its true value, and the bound between the two.
type claim struct {
	name  string
	bound bound
	arity int
	got   func(args) fixed.Num
	want  func(x, y, z exact) exact
	hard  func(*source) args // draws what random inputs would rarely hit; may be nil
}

func unary(name string, b bound, got func(fixed.Num) fixed.Num, want func(x exact) exact) claim {
	return claim{name, b, 1, func(a args) fixed.Num { return got(a[0]) },
		func(x, _, _ exact) exact { return want(x) }, nil}
}

func binary(name string, b bound, got func(x, y fixed.Num) fixed.Num, want func(x, y exact) exact) claim {
	return claim{name, b, 2, func(a args) fixed.Num { return got(a[0], a[1]) },
		func(x, y, _ exact) exact { return want(x, y) }, nil}
}

func ternary(name string, b bound, got func(x, y, z fixed.Num) fixed.Num, want func(x, y, z exact) exact) claim {
	return claim{name, b, 3, func(a args) fixed.Num { return got(a[0], a[1], a[2]) }, want, nil}
}

func (c claim) on(hard func(*source) args) claim {
	c.hard = hard
	return c
}

// nearQuarterTurns draws neighbours of the zeros and poles of Tan, at every size.
func nearQuarterTurns(s *source) args {
	angle := times(ldexp(pi, -1), whole(int64(s.Uint64())>>(33+s.IntN(31))))
	return args{nearest(angle) + fixed.Num(int64(s.Uint64())>>(30+s.IntN(34)))}
}

// nearRootTies draws numbers whose root is as near as can be to halfway.
func nearRootTies(s *source) args {
	root := plus(val(fixed.Num(s.Uint64()>>(17+s.IntN(40)))), ldexp(whole(1), -33))
	return args{nearest(times(root, root)) + s.Range(-1, 2)}
}

// powersInRange draws powers that neither vanish nor saturate, however near 1 the base.
func powersInRange(rate int64) func(*source) args {
	return func(s *source) args {
		x := fixed.Abs(s.any()) | 1
		return args{x, nearest(over(val(s.Range(-23*one, 22*one)), times(ln(val(x)), whole(rate))))}
	}
}

func logOf(x, base exact) exact {
	if x.Sign() <= 0 {
		return val(fixed.Min)
	}
	return over(ln(x), base)
}

func unit(x exact) exact   { return clamp(x, whole(-1), whole(1)) }
func cosine(x exact) exact { return sqrt(minus(whole(1), times(unit(x), unit(x)))) }
func notNegative(x exact) exact {
	return clamp(x, whole(0), val(fixed.Max))
}

var claims = []claim{
	binary("Mul", rounded, fixed.Num.Mul, times),
	binary("Div", rounded, fixed.Num.Div, quotient),
	ternary("MulDiv", rounded, fixed.Num.MulDiv, func(x, y, z exact) exact { return quotient(times(x, y), z) }),
	binary("Mod", rounded, fixed.Num.Mod, func(x, y exact) exact {
		if y.Sign() == 0 {
			return y
		}
		return minus(x, times(y, floor(over(x, y))))
	}),
	unary("Abs", rounded, fixed.Abs, abs),
	unary("Sign", rounded, fixed.Sign, func(x exact) exact { return whole(int64(x.Sign())) }),
	unary("Floor", rounded, fixed.Floor, floor),
	unary("Ceil", rounded, fixed.Ceil, func(x exact) exact { return negated(floor(negated(x))) }),
	unary("Trunc", rounded, fixed.Trunc, func(x exact) exact { return times(floor(abs(x)), whole(int64(x.Sign()))) }),
	unary("Round", rounded, fixed.Round, func(x exact) exact { return ldexp(val(nearest(ldexp(x, -32))), 32) }),
	ternary("Lerp", rounded, fixed.Lerp, func(a, b, t exact) exact { return plus(a, times(minus(b, a), t)) }),
	ternary("SmoothStep", oneStep, fixed.SmoothStep, func(a, b, x exact) exact {
		if a.Cmp(b) == 0 {
			return whole(int64(min(x.Cmp(a)+1, 1)))
		}
		t := clamp(over(minus(x, a), minus(b, a)), whole(0), whole(1))
		return times(times(t, t), minus(whole(3), ldexp(t, 1)))
	}),
	unary("Sqrt", rounded, fixed.Sqrt, func(x exact) exact { return sqrt(notNegative(x)) }).on(nearRootTies),
	binary("Hypot", rounded, fixed.Hypot, func(x, y exact) exact { return sqrt(plus(times(x, x), times(y, y))) }),
	unary("Sin", oneStep, fixed.Sin, func(x exact) exact { sin, _ := sinCos(x); return sin }).on(nearQuarterTurns),
	unary("Cos", oneStep, fixed.Cos, func(x exact) exact { _, cos := sinCos(x); return cos }).on(nearQuarterTurns),
	unary("Tan", relative, fixed.Tan, func(x exact) exact { return over(sinCos(x)) }).on(nearQuarterTurns),
	unary("Asin", oneStep, fixed.Asin, func(x exact) exact { return atan2(unit(x), cosine(x)) }),
	unary("Acos", oneStep, fixed.Acos, func(x exact) exact { return atan2(cosine(x), unit(x)) }),
	unary("Atan", oneStep, fixed.Atan, func(x exact) exact { return atan2(x, whole(1)) }),
	binary("Atan2", oneStep, fixed.Atan2, atan2),
	unary("Radians", oneStep, fixed.Radians, func(x exact) exact { return over(times(x, pi), whole(180)) }),
	unary("Degrees", oneStep, fixed.Degrees, func(x exact) exact { return over(times(x, whole(180)), pi) }),
	unary("Exp", relative, fixed.Exp, exp),
	unary("Exp2", relative, fixed.Exp2, func(x exact) exact { return exp(times(x, ln2)) }),
	unary("Log", oneStep, fixed.Log, func(x exact) exact { return logOf(x, whole(1)) }),
	unary("Log2", oneStep, fixed.Log2, func(x exact) exact { return logOf(x, ln2) }),
	binary("Pow", relative, fixed.Pow, func(x, y exact) exact {
		switch {
		case x.Sign() >= 0 || ldexp(y, -1).IsInt():
			return power(abs(x), y)
		case y.IsInt():
			return negated(power(abs(x), y))
		}
		return whole(0)
	}).on(powersInRange(1)),
	binary("Decay", relative, fixed.Decay, func(f, dt exact) exact {
		return power(notNegative(f), times(dt, whole(60)))
	}).on(powersInRange(60)),
	binary("Smooth", oneStep, func(s, dt fixed.Num) fixed.Num { return fixed.Smooth(s, fixed.Abs(dt)) }, func(s, dt exact) exact {
		return minus(whole(1), power(minus(whole(1), notNegative(unit(s))), times(abs(dt), whole(60))))
	}),
}

// inputs yields every edge value or pair of them, then random ones.
func (c claim) inputs(s *source, yield func(args)) {
	for _, x := range edges {
		if c.arity == 1 {
			yield(args{x})
			continue
		}
		for _, y := range edges {
			yield(args{x, y, edges[s.IntN(len(edges))]})
		}
	}
	for i := range *samples {
		if c.hard != nil && i%2 == 0 {
			yield(c.hard(s))
		} else {
			yield(args{s.any(), s.any(), s.any()})
		}
	}
}

func TestAccuracyOverTheWholeRange(t *testing.T) {
	testenv.Slow(t)
	for _, c := range claims {
		t.Run(c.name, func(t *testing.T) {
			worst := 0.0
			c.inputs(newSource(t), func(a args) {
				got, want := c.got(a), c.want(val(a[0]), val(a[1]), val(a[2]))
				off := stepsOff(got, want)
				if c.bound == relative {
					off /= max(1, min(math.Abs(approx(want)), 1<<31)/256)
				}
				worst = max(worst, off)
				if off > 1 || c.bound == rounded && got != nearest(want) {
					t.Fatalf("%s%v = %v, want %.12f", c.name, a[:c.arity], got, want)
				}
			})
			t.Logf("worst error: %.3f", worst)
		})
	}
}

func TestAngleDiffIsTheShortestTurn(t *testing.T) {
	binary("AngleDiff", oneStep, nil, nil).inputs(newSource(t), func(a args) {
		got := fixed.AngleDiff(a[0], a[1])
		require.LessOrEqual(t, fixed.Abs(got), fixed.Pi)
		off := wrap(minus(val(got), minus(val(a[1]), val(a[0]))))
		require.LessOrEqual(t, stepsOff(0, off), 0.51, "from %v to %v", a[0], a[1])
		require.Equal(t, -got, fixed.AngleDiff(a[1], a[0]))
		require.Equal(t, got, fixed.WrapAngle(got))
	})
}

func TestOracleKnowsPublishedDigits(t *testing.T) {
	sin, _ := sinCos(whole(1))
	for want, got := range map[string]exact{
		"3.141592653589793238462643383280": pi,
		"2.718281828459045235360287471353": exp(whole(1)),
		"0.693147180559945309417232121458": ln2,
		"0.841470984807896506652502321630": sin,
		"0.785398163397448309615660845820": atan2(whole(1), whole(1)),
	} {
		require.Equal(t, want, got.Text('f', 30))
	}
}

func TestConstantsAreTheNearestNumbers(t *testing.T) {
	require.Equal(t, nearest(pi), fixed.Pi)
	require.Equal(t, nearest(ldexp(pi, -1)), fixed.HalfPi)
	require.Equal(t, nearest(ldexp(pi, 1)), fixed.TwoPi)
	require.Equal(t, nearest(exp(whole(1))), fixed.E)
	require.Equal(t, nearest(sqrt(whole(2))), fixed.Sqrt2)
}
