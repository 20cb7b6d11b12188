package fixed

import (
	"math"
	"math/bits"
)

// Floats only guess at a root here. Integer steps then find the one right
// answer, so the last bits of the guess, which may differ by CPU, never show.

// Sqrt returns √x rounded to nearest, or 0 if x is negative.
func Sqrt(x Num) Num {
	x = max(x, 0)
	return nearestRoot(Num(math.Sqrt(float64(x))*(1<<16)), x<<fracBits)
}

// Hypot returns √(x² + y²) rounded to nearest, even where the squares overflow.
func Hypot(x, y Num) Num { return Num(min(norm(x, y, 0), uint64(Max))) }

// nearestRoot returns the integer nearest √n, which must be guess or guess+1.
// The low 64 bits of n are enough, because n - guess² is small.
func nearestRoot(guess, n Num) Num { return guess - (guess*guess+guess-n)>>63 }

// norm returns the integer nearest √(x² + y² + z²).
func norm(x, y, z Num) uint64 {
	fx, fy, fz := float64(x), float64(y), float64(z)
	if guess := math.Sqrt(fx*fx + fy*fy + fz*fz); guess < 1<<48 {
		return uint64(nearestRoot(Num(guess), x*x+y*y+z*z))
	}
	xx, yy, zz := product(x, x), product(y, y), product(z, z)
	lo, carry := bits.Add64(xx.lo, yy.lo, 0)
	lo, carry2 := bits.Add64(lo, zz.lo, 0)
	return root(uint64(xx.hi)+uint64(yy.hi)+uint64(zz.hi)+carry+carry2, lo)
}

// root returns the integer nearest √(hi:lo), for hi <= 3·2^62.
func root(hi, lo uint64) uint64 {
	guess := math.Sqrt(float64(hi)*(1<<64) + float64(lo))
	if guess < 1<<48 {
		return uint64(nearestRoot(Num(guess), Num(lo)))
	}
	// One step of Newton's method gives the bits that a float lacks.
	r := uint64(guess)
	q := quotient(hi, lo, r)
	r += uint64(int64(q-r) >> 1)
	if h, l := bits.Mul64(r, r+1); h < hi || h == hi && l < lo {
		r++
	}
	return r
}
