package fixed

import "math/bits"

// quotient returns hi:lo / d rounded down, for hi < d.
func quotient(hi, lo, d uint64) (q uint64) {
	if bits.UintSize == 32 {
		return longQuotient(hi, lo, d)
	}
	q, _ = bits.Div64(hi, lo, d)
	return q
}

// longQuotient is quotient for a 32-bit CPU, where bits.Div64 finds one bit at a
// time. It is long division with two digits of 32 bits. A float guesses each, and
// the remainder corrects it, so the float's last bits never show.
func longQuotient(hi, lo, d uint64) uint64 {
	up := uint(bits.LeadingZeros64(d)) & 63
	rest, lo, d := hi<<up|lo>>1>>(63-up), lo<<up, d<<up
	// A little too small, so that a guess is the digit or one less.
	scale := (1<<32 - 1.0/(1<<13)) / approximate(d)
	var q uint64
	for range 2 {
		digit := uint32(approximate(rest) * scale)
		next := uint32(lo >> 32)
		low := uint64(digit) * uint64(uint32(d))
		top := rest - uint64(digit)*uint64(uint32(d>>32)) - low>>32
		if next < uint32(low) {
			top--
		}
		rest = top<<32 | uint64(next-uint32(low))
		if top>>32 != 0 || rest >= d {
			digit, rest = digit+1, rest-d
		}
		q, lo = q<<32|uint64(digit), lo<<32
	}
	return q
}

// approximate is float64(x) without a call into the runtime on a 32-bit CPU.
func approximate(x uint64) float64 { return float64(uint32(x>>32))*(1<<32) + float64(uint32(x)) }
