package fixed_test

import (
	"math"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/instep-netcode/instep/fixed"
)

// Each benchmark has its own loop over b.N, so that the call in it is direct and
// may inline as it would in a game; b.Loop or a func value would cost as much as
// the fastest functions.

const operandCount = 1 << 12

// operands holds the same random numbers in each of the three types.
type operands struct {
	n [operandCount]fixed.Num
	f [operandCount]float64
	d [operandCount]decimal.Decimal
}

func between(lo, hi float64, seed uint64) *operands {
	o, r := new(operands), fixed.NewRand(seed)
	for i := range operandCount {
		x := r.Range(fixed.FromFloat(lo), fixed.FromFloat(hi))
		o.n[i], o.f[i], o.d[i] = x, x.Float64(), decimal.RequireFromString(x.String())
	}
	return o
}

var (
	sinkNum     fixed.Num
	sinkFloat   float64
	sinkDecimal decimal.Decimal
)

// versus runs one function for each type; dec may be nil.
func versus(b *testing.B, fix func(n int) fixed.Num, float func(n int) float64, dec func(i int) decimal.Decimal) {
	b.Run("fixed", func(b *testing.B) { sinkNum = fix(b.N) })
	b.Run("float64", func(b *testing.B) { sinkFloat = float(b.N) })
	if dec != nil {
		b.Run("decimal", func(b *testing.B) {
			for i := range b.N {
				sinkDecimal = dec(at(i))
			}
		})
	}
}

func at(i int) int { return i & (operandCount - 1) }

func must(d decimal.Decimal, err error) decimal.Decimal {
	if err != nil {
		panic(err)
	}
	return d
}

func BenchmarkMul(b *testing.B) {
	x, y := between(-1000, 1000, 1), between(-1000, 1000, 2)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += x.n[at(i)].Mul(y.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += x.f[at(i)] * y.f[at(i)]
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].Mul(y.d[i]).Round(10) })
}

func BenchmarkDiv(b *testing.B) {
	x, y := between(-1000, 1000, 1), between(1, 1000, 2)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += x.n[at(i)].Div(y.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += x.f[at(i)] / y.f[at(i)]
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].DivRound(y.d[i], 10) })
}

func BenchmarkSqrt(b *testing.B) {
	x := between(0, 1e6, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Sqrt(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Sqrt(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return must(x.d[i].SqrtRound(10)) })
}

func BenchmarkHypot(b *testing.B) {
	x, y := between(-1000, 1000, 1), between(-1000, 1000, 2)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Hypot(x.n[at(i)], y.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Hypot(x.f[at(i)], y.f[at(i)])
		}
		return sum
	}, nil)
}

func BenchmarkSin(b *testing.B) {
	x := between(-10, 10, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Sin(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Sin(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].Sin() })
}

func BenchmarkCos(b *testing.B) {
	x := between(-10, 10, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Cos(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Cos(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].Cos() })
}

func BenchmarkTan(b *testing.B) {
	x := between(-10, 10, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Tan(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Tan(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].Tan() })
}

func BenchmarkAsin(b *testing.B) {
	x := between(-1, 1, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Asin(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Asin(x.f[at(i)])
		}
		return sum
	}, nil)
}

func BenchmarkAtan2(b *testing.B) {
	x, y := between(-1000, 1000, 1), between(-1000, 1000, 2)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Atan2(x.n[at(i)], y.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Atan2(x.f[at(i)], y.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return x.d[i].Div(y.d[i]).Atan() })
}

func BenchmarkExp(b *testing.B) {
	x := between(-10, 10, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Exp(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Exp(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return must(x.d[i].ExpTaylor(10)) })
}

func BenchmarkLog(b *testing.B) {
	x := between(0.001, 1000, 1)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Log(x.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Log(x.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return must(x.d[i].Ln(10)) })
}

func BenchmarkPow(b *testing.B) {
	x, y := between(0.1, 10, 1), between(-3, 3, 2)
	versus(b, func(n int) (sum fixed.Num) {
		for i := range n {
			sum += fixed.Pow(x.n[at(i)], y.n[at(i)])
		}
		return sum
	}, func(n int) (sum float64) {
		for i := range n {
			sum += math.Pow(x.f[at(i)], y.f[at(i)])
		}
		return sum
	}, func(i int) decimal.Decimal { return must(x.d[i].PowWithPrecision(y.d[i], 10)) })
}

func BenchmarkNormalize(b *testing.B) {
	x, y := between(-1000, 1000, 1), between(-1000, 1000, 2)
	for i := 0; b.Loop(); i++ {
		fixed.V2(x.n[at(i)], y.n[at(i)]).Normalize()
	}
}

func BenchmarkRayCastBox3(b *testing.B) {
	x, y := between(-2, 2, 1), between(-2, 2, 2)
	box := fixed.Box3At(v3(0, 0, 10), v3(1.5, 1.5, 1)) // about two rays in three hit
	for i := 0; b.Loop(); i++ {
		fixed.Ray3{Dir: fixed.V3(x.n[at(i)], y.n[at(i)], 10*one)}.CastBox(box, fixed.Max)
	}
}

func BenchmarkSweepCircle(b *testing.B) {
	x, y := between(0, 20, 1), between(-2, 2, 2)
	bullet, move := fixed.Circle{Radius: one / 4}, v2(20, 0) // about three in five hit
	for i := 0; b.Loop(); i++ {
		bullet.Sweep(move, fixed.Circle{Center: fixed.V2(x.n[at(i)], y.n[at(i)]), Radius: one})
	}
}

// BenchmarkGrid is a tick of 10,000 units, each with about 5 others in range.
func BenchmarkGrid(b *testing.B) {
	const radius = 4 * one
	r := fixed.NewRand(1)
	units := make([]fixed.Vec2, 10_000)
	for i := range units {
		units[i] = fixed.V2(r.Range(0, 320*one), r.Range(0, 320*one))
	}
	var g fixed.Grid
	fill := func() {
		g.Reset(radius)
		for i, p := range units {
			g.Add(i, p)
		}
	}
	b.Run("fill", func(b *testing.B) {
		for b.Loop() {
			fill()
			g.Nearest(units[0], 0, nil)
		}
	})
	b.Run("fill and query all", func(b *testing.B) {
		for range b.N {
			fill()
			for _, p := range units {
				for id := range g.Near(p, radius) {
					sinkNum += fixed.Num(id)
				}
			}
		}
	})
}
