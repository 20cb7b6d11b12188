package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
)

// interval is the values from low up to high that an expression can have, NaN aside.
type interval struct{ low, high float64 }

var anyNumber = interval{math.Inf(-1), math.Inf(1)}

func (a interval) holds(b interval) bool { return a.low <= b.low && b.high <= a.high }

// integerRange returns the values that an integer type has on every CPU.
func integerRange(t types.Type) interval {
	bits := 8 * types.SizesFor("gc", "arm").Sizeof(core(t))
	if isBasic(t, types.IsUnsigned) {
		return interval{0, math.Nextafter(math.Ldexp(1, int(bits)), 0)}
	}
	limit := math.Ldexp(1, int(bits)-1)
	return interval{-limit, math.Nextafter(limit, 0)}
}

// rangeOf bounds a numeric expression by its own syntax. A variable may hold anything.
func (s *source) rangeOf(e ast.Expr) interval {
	if x, ok := s.constantFloat(e); ok {
		return interval{x, x}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.SUB && isFloat(s.TypeOf(e)) {
			x := s.rangeOf(e.X)
			return interval{-x.high, -x.low}
		}
	case *ast.BinaryExpr:
		if isFloat(s.TypeOf(e)) {
			return combine(s.rangeOf(e.X), e.Op, s.rangeOf(e.Y))
		}
	case *ast.CallExpr:
		if isFloat(s.TypeOf(e)) {
			return s.rangeOfCall(e)
		}
	}
	if basic, ok := s.under(e).(*types.Basic); ok && isBasic(basic, types.IsInteger) && basic.Kind() != types.Int && basic.Kind() != types.Uint {
		whole := integerRange(basic)
		return interval{whole.low, math.Floor(whole.high)}
	}
	return anyNumber
}

func combine(x interval, op token.Token, y interval) interval {
	switch {
	case op == token.ADD:
		return interval{x.low + y.low, x.high + y.high}
	case op == token.SUB:
		return interval{x.low - y.high, x.high - y.low}
	case op == token.QUO && (y.low > 0 || y.high < 0):
		return combine(x, token.MUL, interval{1 / y.high, 1 / y.low})
	case op == token.MUL:
		a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
		return interval{min(a, b, c, d), max(a, b, c, d)}
	}
	return anyNumber
}

func (s *source) rangeOfCall(call *ast.CallExpr) interval {
	name := s.builtin(call) + fullName(s.callee(call))
	if matches("math/rand.Rand.Float* math/rand/v2.Rand.Float*", name) {
		return interval{0, 1}
	}
	if len(call.Args) == 0 {
		return anyNumber
	}
	x := s.rangeOf(call.Args[0])
	switch name {
	case "min", "math.Min", "max", "math.Max":
		pick := math.Max
		if name == "min" || name == "math.Min" {
			pick = math.Min
		}
		for _, arg := range call.Args[1:] {
			y := s.rangeOf(arg)
			x = interval{pick(x.low, y.low), pick(x.high, y.high)}
		}
		return x
	case "math.Floor", "math.Ceil", "math.Trunc", "math.Round", "math.RoundToEven":
		return interval{math.Floor(x.low), math.Ceil(x.high)}
	case "math.Abs":
		return interval{0, max(-x.low, x.high)}
	case "math.Sqrt":
		return interval{0, math.Sqrt(x.high)}
	case "math.Sin", "math.Cos":
		return interval{-1, 1}
	case "math.Mod":
		y := s.rangeOf(call.Args[len(call.Args)-1])
		size := max(-y.low, y.high)
		return interval{max(-size, min(x.low, 0)), size}
	}
	switch {
	case !s.conversion(call):
		return anyNumber
	case types.Identical(s.under(call), types.Typ[types.Float32]):
		return interval{float64(float32(x.low)), float64(float32(x.high))}
	}
	return x
}
