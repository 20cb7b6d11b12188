package fixed

import "math/bits"

// Exp returns e^x, saturating.
func Exp(x Num) Num {
	if x < -24*One || x > 24*One {
		return Max &^ (x >> 63)
	}
	// x/ln 2 in Q56, by two short products that cannot overflow.
	const high, low = log2eQ62 >> 38, log2eQ62 >> 12 & (1<<26 - 1)
	return exp2(int64(x*high + x*low>>26))
}

// Exp2 returns 2^x, saturating. It is exact for whole x.
func Exp2(x Num) Num { return exp2(int64(Clamp(x, -64*One, 64*One)) << 24) }

// exp2 returns 2^x for x in Q56.
func exp2(x int64) Num {
	shift := uint64(30 - x>>56)
	if shift > 63 {
		return Max &^ Num(x>>63)
	}
	// 2^d - 1 by Taylor's series, for the d < 2^-8 that the table leaves over.
	const (
		c2 = ln2Q64 * ln2Q64 / 2 >> 96 // Q32
		c3 = c2 * ln2Q64 / 3 >> 64
		c4 = c3 * ln2Q64 / 4 >> 64
	)
	d := uint64(x) << 16 >> 8 // Q64
	short := d >> 24
	p := c3 + short*c4>>40
	p = c2 + 1 + short*p>>40 // the 1 offsets what the shifts cut off
	p = mulHigh(d, ln2Q64+short*p>>8)

	m := exp2Table[uint8(x>>48)]
	m += mulHigh(m, p)
	return Num((m>>shift + 1) >> 1)
}

// A logEntry brings the numbers near it close to 1, where the series is short.
type logEntry struct {
	inverse uint64 // Q16
	log2    uint64 // of 1/inverse, Q62
}

// logReduce writes a positive x as 2^whole · m, with m in [1, 2) in Q63, and
// finds the entry for m.
func logReduce(x uint64) (whole int64, m uint64, e *logEntry) {
	zeros := bits.LeadingZeros64(x)
	m = x << (zeros & 63)
	return int64(31 - zeros), m, &logTable[(m>>55&255+1)>>1]
}

// Log returns the natural logarithm of x, or Min if x <= 0.
func Log(x Num) Num {
	if x <= 0 {
		return Min
	}
	whole, m, e := logReduce(uint64(x))
	return Num(whole*(ln2Q64>>8)+int64(mulHigh(e.log2, ln2Q64>>6))+e.logRest(m)<<17+1<<23) >> 24
}

// Log2 returns the binary logarithm of x, or Min if x <= 0. It is exact for
// powers of two.
func Log2(x Num) Num {
	if x <= 0 {
		return Min
	}
	whole, m, e := logReduce(uint64(x))
	return Num(whole<<fracBits + (int64(e.log2)+e.logRest(m)*(log2eQ62>>32)>>7+1<<29)>>30)
}

// logRest returns ln(m · e.inverse) in Q39, by Taylor's series.
func (e *logEntry) logRest(m uint64) int64 {
	d := int64(m>>16*e.inverse-1<<63) >> 24 // Q39, about 2^-8 at most
	p := 1<<31/3 - d>>10
	p = 1<<30 - d*p>>39
	return d - d*(d*p>>31)>>39
}
