package fixed

import "math/bits"

// Pow returns x^y, saturating. Pow(x, 0) is One, Pow(0, y) is Max for negative
// y, and a negative x to a power that is not whole gives 0. A whole power is
// exact if the result is a Num, and Pow(x, Half) is Sqrt(x).
func Pow(x, y Num) Num {
	whole := y&fracMask == 0
	sign := x & (y << (63 - fracBits)) // negative for odd powers of a negative x
	switch {
	case y == Half:
		return Sqrt(x)
	case x < 0 && !whole:
		return 0
	case x != 0 && whole && magnitude(y) <= 64<<fracBits:
		return signed(powWhole(magnitude(x), y.Int()), sign)
	}
	return signed(uint64(pow(magnitude(x), y, 1)), sign)
}

// referenceRate is the tick rate at which Decay and Smooth take their factors.
const referenceRate = 60

// Decay returns f^(60·dt): what is left after dt seconds of something that
// keeps the share f every 60th of a second. Multiplying by it each tick gives
// the same slowing at any tick rate. A negative f counts as 0.
func Decay(f, dt Num) Num { return pow(uint64(max(f, 0)), dt, referenceRate) }

// Smooth returns 1 - (1-s)^(60·dt): how much of a gap is closed after dt
// seconds, if the share s is closed every 60th of a second. As the t of a Lerp
// each tick, it gives the same motion at any tick rate. It clamps s to [0, 1].
func Smooth(s, dt Num) Num { return One - Decay(One-Clamp(s, 0, One), dt) }

// pow returns x^(y·times), for times < 64.
func pow(x uint64, y Num, times uint64) Num {
	switch {
	case y == 0 || x == uint64(One):
		return One
	case x == 0:
		return Max & (y >> 63)
	}
	// A huge y magnifies a tiny logarithm, so that keeps 64 significant bits.
	log := preciseLog2(x)
	top, zeros := leading(log.abs())
	hi, lo := bits.Mul64(top>>6*times, magnitude(y))
	top, more := leading(hi, lo)
	exponent := uint64(127 << 56) // far enough out to saturate
	if shift := zeros + more - 38; shift > 0 {
		exponent = top >> shift
	}
	return exp2(int64(signed(exponent, Num(log.hi)^y)))
}

// preciseLog2 returns log2(x) in Q120, with a relative error under 2^-52.
func preciseLog2(x uint64) wide {
	whole, m, e := logReduce(x)
	hi, lo := bits.Mul64(m, e.inverse)
	d := Num(hi<<48|lo>>16) << 1 // m·inverse - 1, Q64

	// log2(1+d)/d by Taylor's series, in Q56.
	const c = log2eQ62 >> 6
	p := Num(c / 7)
	for _, coefficient := range [...]Num{c / 6, c / 5, c / 4, c / 3, c / 2, c} {
		p = coefficient - Num(product(d, p).hi)
	}
	return wide{whole<<56 + int64(e.log2>>6), e.log2 << 58}.plus(product(d, p))
}

// powWhole returns x^n for x > 0, by squaring numbers with 64 significant bits.
func powWhole(x uint64, n int) uint64 {
	zeros := bits.LeadingZeros64(x)
	base, z := scaled{x << zeros, 31 - zeros}, scaled{1 << 63, 0}
	for k := max(n, -n); k != 0; k >>= 1 {
		if k&1 != 0 {
			z = z.mul(base)
		}
		base = base.mul(base)
	}
	if n < 0 {
		z = z.inverse()
	}
	if z.exp > 30 {
		return uint64(Max)
	}
	return roundShift(z.m, uint(31-z.exp))
}

// A scaled is the number m · 2^exp, with m in [1, 2) in Q63.
type scaled struct {
	m   uint64
	exp int
}

func (a scaled) mul(b scaled) scaled {
	hi, lo := bits.Mul64(a.m, b.m)
	short := ^hi >> 63
	return scaled{hi<<short | lo>>63&short, a.exp + b.exp + 1 - int(short)}
}

func (a scaled) inverse() scaled {
	if a.m == 1<<63 {
		return scaled{a.m, -a.exp}
	}
	m := quotient(1<<63, 0, a.m)
	return scaled{m, -a.exp - 1}
}
