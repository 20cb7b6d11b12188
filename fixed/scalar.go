package fixed

// Abs returns |x|.
func Abs(x Num) Num { return Num(min(magnitude(x), uint64(Max))) }

// Sign returns -One, 0 or One.
func Sign(x Num) Num { return min(max(x, -1), 1) * One }

// Floor returns the greatest whole number that is at most x, saturating.
func Floor(x Num) Num { return max(x&^fracMask, Min) }

// Ceil returns the least whole number that is at least x, saturating.
func Ceil(x Num) Num {
	if x > Max-fracMask {
		return Max
	}
	return Floor(x + fracMask)
}

// Round returns the whole number nearest x, ties away from zero, saturating.
func Round(x Num) Num { return signed((magnitude(x)+uint64(Half))&^uint64(fracMask), x) }

// Trunc returns x without its fraction.
func Trunc(x Num) Num { return signed(magnitude(x)&^uint64(fracMask), x) }

// Clamp returns x limited to [lo, hi], or lo if hi < lo.
func Clamp(x, lo, hi Num) Num { return max(min(x, hi), lo) }

// Lerp returns a + (b-a)·t, rounded once: exactly a at 0 and b at One. It does
// not clamp t.
func Lerp(a, b, t Num) Num {
	return product(b, t).minus(product(a, t)).plus(product(a, One)).num()
}

// MoveToward returns x moved toward target by step, stopping exactly on it. A
// negative step counts as 0.
func MoveToward(x, target, step Num) Num {
	step = max(step, 0)
	switch {
	case gap(x, target) <= uint64(step):
		return target
	case x < target:
		return x + step
	}
	return x - step
}

// SmoothStep eases from 0 to One as x goes from the edge a to the edge b, along
// 3t² - 2t³, and is flat beyond them. If a == b it is One from a upward.
func SmoothStep(a, b, x Num) Num {
	switch {
	case a <= b && x >= b, a > b && x <= b:
		return One
	case a <= b && x <= a, a > b && x >= a:
		return 0
	}
	t := quotient(gap(x, a), 0, gap(b, a)) // Q64
	return Num(roundShift(mulHigh(mulHigh(t, t), 3<<62-t>>1), 30))
}
