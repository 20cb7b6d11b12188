package fixed

import (
	"math"
	"math/bits"
)

// magnitude returns |x|, which is exact even for the int64 below Min.
func magnitude(x Num) uint64 { return uint64(x ^ x>>63 - x>>63) }

// gap returns |a-b|, which is exact even where a-b would wrap.
func gap(a, b Num) uint64 { return uint64(max(a, b) - min(a, b)) }

// signed saturates the magnitude m and gives it the sign of s.
func signed(m uint64, s Num) Num { return Num(min(m, uint64(Max))) ^ s>>63 - s>>63 }

// add returns a+b, saturating.
func add(a, b Num) Num {
	s := a + b
	if (s^a)&(s^b) < 0 {
		s = a>>63 ^ Max
	}
	return max(s, Min)
}

// sub returns a-b, saturating.
func sub(a, b Num) Num {
	s := a - b
	if (s^a)&(a^b) < 0 {
		s = a>>63 ^ Max
	}
	return max(s, Min)
}

// neg returns -x, saturating.
func neg(x Num) Num { return -max(x, Min) }

// mid returns the number halfway between a and b, rounding toward zero.
func mid(a, b Num) Num {
	m := a&b + (a^b)>>1
	return m + m>>63&(a^b)&1
}

// roundShift returns m / 2^n rounded half up, for n >= 1.
func roundShift(m uint64, n uint) uint64 { return m>>n + m>>(n-1)&1 }

// mulHigh returns a·b / 2^64, rounded down.
func mulHigh(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// divRound returns hi:lo / d rounded half up, for a dividend up to 2^127. A
// quotient that does not fit gives 2^63, and 0/0 is 0.
func divRound(hi, lo, d uint64) uint64 {
	lo, carry := bits.Add64(lo, d>>1, 0)
	hi += carry
	if hi >= d {
		return min(hi|lo, 1) << 63
	}
	return quotient(hi, lo, d)
}

// A wide is a signed 128-bit integer. It holds products of Nums exactly, so
// that a sum of them is rounded once and a comparison of them is never wrong.
type wide struct {
	hi int64
	lo uint64
}

// product returns a·b in Q64.
func product(a, b Num) wide {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return wide{int64(hi) - int64(a>>63&b+b>>63&a), lo}
}

// plus returns w+v. On overflow it saturates, which a sum of up to four
// products can do only if it is far outside the range of Num.
func (w wide) plus(v wide) wide {
	lo, carry := bits.Add64(w.lo, v.lo, 0)
	hi := w.hi + v.hi + int64(carry)
	if (hi^w.hi)&(hi^v.hi) < 0 {
		return wide{w.hi>>63 ^ math.MaxInt64, ^uint64(w.hi >> 63)}
	}
	return wide{hi, lo}
}

// minus returns w-v, which must fit, as the difference of two products does.
func (w wide) minus(v wide) wide {
	lo, borrow := bits.Sub64(w.lo, v.lo, 0)
	return wide{w.hi - v.hi - int64(borrow), lo}
}

func (w wide) less(v wide) bool { return w.hi < v.hi || w.hi == v.hi && w.lo < v.lo }

// sign returns -1, 0 or 1.
func (w wide) sign() int {
	if w == (wide{}) {
		return 0
	}
	return int(w.hi>>63 | 1)
}

// abs returns the two halves of |w|.
func (w wide) abs() (hi, lo uint64) {
	s := uint64(w.hi >> 63)
	lo, borrow := bits.Sub64(w.lo^s, s, 0)
	return uint64(w.hi) ^ s - s - borrow, lo
}

// num rounds a Q64 value as Mul does.
func (w wide) num() Num {
	hi, lo := w.abs()
	return signed(min(hi, 1<<31)<<32+(lo>>31+1)>>1, Num(w.hi))
}

// over returns w/d, rounded as Div does.
func (w wide) over(d uint64) Num {
	hi, lo := w.abs()
	return signed(divRound(hi, lo, d), Num(w.hi))
}

// leading returns the top 64 bits of hi:lo after its leading zeros, and their count.
func leading(hi, lo uint64) (top uint64, zeros int) {
	if hi == 0 {
		zeros = bits.LeadingZeros64(lo)
		return lo << zeros, 64 + zeros
	}
	zeros = bits.LeadingZeros64(hi)
	return hi<<zeros | lo>>(64-zeros), zeros
}

// fraction returns |part/whole| as a ratio of two Nums, for |part| <= |whole|.
func fraction(part, whole wide) (num, den Num) {
	p, pZeros := leading(part.abs())
	w, wZeros := leading(whole.abs())
	return Num(p >> 1 >> uint(pZeros-wZeros)), Num(w >> 1)
}
