package fixed

import "math/bits"

// The words of 1/2π, which turn a Num of radians into Q64 turns. Whole turns
// overflow and vanish, so a huge angle is as accurate as a small one.
const (
	turnsHigh = turnsQ160 >> 128
	turnsMid  = turnsQ160 >> 64 & (1<<64 - 1)
	turnsLow  = turnsQ160 & (1<<64 - 1)

	quarterTurn = 1 << 62
)

// turns returns the angle m as a Q64 fraction of a turn.
func turns(m uint64) uint64 { return m*turnsHigh + mulHigh(m, turnsMid) }

// A cubic follows a function for half a table interval to each side of an entry.
type cubic struct {
	value      int64 // Q61
	c1, c2, c3 int32 // Q37
}

// at returns the value in Q61, d intervals (Q32) from the entry.
func (c *cubic) at(d int32) int64 {
	x := int64(d)
	return c.value + x*(int64(c.c1)+x*(int64(c.c2)+x*int64(c.c3)>>32)>>32)>>8
}

// Sin returns the sine of x.
func Sin(x Num) Num { return sine(turns(magnitude(x)), x) }

// Cos returns the cosine of x.
func Cos(x Num) Num { return sine(turns(magnitude(x))+quarterTurn, 0) }

// SinCos returns Sin(x) and Cos(x).
func SinCos(x Num) (sin, cos Num) {
	phase := turns(magnitude(x))
	return sine(phase, x), sine(phase+quarterTurn, 0)
}

// sine returns the sine of phase turns, negated if s is negative.
func sine(phase uint64, s Num) Num {
	entry := phase + 1<<54 // its top bit says which half of the wave
	y := Num(sinTable[uint8(entry>>55)].at(int32(phase>>23))+1<<28) >> 29
	s = (s ^ Num(entry)) >> 63
	return y ^ s - s
}

// Tan returns the tangent of x, saturating near its poles.
func Tan(x Num) Num {
	// Near a pole every bit of the distance to it counts, so the phase has 128.
	m := magnitude(x)
	hi, lo := bits.Mul64(m, turnsMid)
	lo, carry := bits.Add64(lo, mulHigh(m, turnsLow), 0)
	hi += m*turnsHigh + carry
	nearPole := (hi+quarterTurn/2)&quarterTurn != 0
	offset := wide{int64(hi<<2 | lo>>62), lo << 2} // from the nearest zero or pole
	top, zeros := leading(offset.abs())
	r := mulHigh(top, piQ62) // radians, Q(63+zeros)

	// Lambert's continued fraction, cut off as tan r = num/den.
	z := mulHigh(r>>zeros, r>>zeros) << 2
	num := mulHigh(r, 135135<<46-mulHigh(z, 17325<<46-mulHigh(z, 378<<46-z>>18)))
	den := 135135<<46 - mulHigh(z, 62370<<46-mulHigh(z, 3150<<46-z>>18*28))

	s := x ^ Num(offset.hi)
	switch {
	case !nearPole:
		num >>= zeros
		return signed(divRound(num>>31, num<<33, den), s)
	case zeros >= 32:
		return signed(uint64(Max), ^s)
	}
	return signed(divRound(den>>(33-zeros), den<<(31+zeros), num), ^s)
}

// Asin returns the arcsine of x, in [-HalfPi, HalfPi]. It clamps x to [-1, 1].
func Asin(x Num) Num {
	x = Clamp(x, -One, One)
	return Atan2(x<<15, Num(cosOfAsin(magnitude(x))))
}

// Acos returns the arccosine of x, in [0, Pi]. It clamps x to [-1, 1].
func Acos(x Num) Num {
	x = Clamp(x, -One, One)
	return Atan2(Num(cosOfAsin(magnitude(x))), x<<15)
}

// cosOfAsin returns √(1 - m²) in Q47, for m up to One.
func cosOfAsin(m uint64) uint64 {
	return root(bits.Mul64((1<<fracBits-m)<<15, (1<<fracBits+m)<<15))
}

// Atan returns the arctangent of x, in [-HalfPi, HalfPi].
func Atan(x Num) Num { return Atan2(x, One) }

// octants holds the axis that each eighth of the upper half plane is measured
// from, in Q61, plus half a step for rounding.
var octants = [4]int64{1 << 28, piQ62>>2 + 1<<28, piQ62>>1 + 1<<28, piQ62>>2 + 1<<28}

// Atan2 returns the angle from the positive x axis to the point (x, y), in
// [-Pi, Pi]. Atan2(0, 0) is 0.
func Atan2(y, x Num) Num {
	// Masks stand in for branches, which directions in a game would mispredict.
	rise, run := magnitude(y), magnitude(x)
	excess, borrow := bits.Sub64(run, rise, 0)
	steep := -borrow
	rise, run = rise+excess&steep, run-excess&steep
	if run <= rise>>25 {
		return 0 // both are zero
	}
	slope := quotient(rise>>25, rise<<39, run) // Q39, at most 1
	angle := atanTable[(slope+1<<31)>>32].at(int32(slope))

	left := x >> 63
	angle = angle ^ int64(steep) ^ int64(left) + octants[steep&1|uint64(left)&2]
	return Num(angle)>>29 ^ y>>63 - y>>63
}

// Radians converts an angle from degrees. Radians(180*One) is Pi.
func Radians(degrees Num) Num {
	const perDegreeQ69 = piQ62 << 7 / 180
	return signed(roundShift(mulHigh(magnitude(degrees), perDegreeQ69), 5), degrees)
}

// Degrees converts an angle from radians, saturating.
func Degrees(radians Num) Num {
	const perRadianQ64 = 360 * turnsQ160 >> 96
	m := magnitude(radians)
	over, whole := bits.Mul64(m, perRadianQ64>>64)
	hi, lo := bits.Mul64(m, perRadianQ64&(1<<64-1))
	sum, carry := bits.Add64(whole, hi, lo>>63)
	if over|carry != 0 {
		sum = uint64(Max)
	}
	return signed(sum, radians)
}

// WrapAngle returns the angle in [-Pi, Pi] that points the same way as x.
func WrapAngle(x Num) Num { return AngleDiff(0, x) }

// AngleDiff returns the shortest turn, in [-Pi, Pi], that leads from one angle
// to another.
func AngleDiff(from, to Num) Num {
	turn := Num(gap(from, to))
	if uint64(turn) > uint64(Pi) {
		phase := Num(turns(uint64(turn)))
		turn = signed(roundShift(mulHigh(magnitude(phase), piQ62), 29), phase)
	}
	if to < from {
		return -turn
	}
	return turn
}

// LerpAngle returns the angle a share t of the shorter way from a to b, wrapped.
func LerpAngle(a, b, t Num) Num { return WrapAngle(add(WrapAngle(a), AngleDiff(a, b).Mul(t))) }

// TurnToward returns angle turned the shorter way toward target by step, and
// wrapped. It stops exactly on WrapAngle(target). A negative step counts as 0.
func TurnToward(angle, target, step Num) Num {
	diff := AngleDiff(angle, target)
	if turn := MoveToward(0, diff, step); turn != diff {
		return WrapAngle(WrapAngle(angle) + turn)
	}
	return WrapAngle(target)
}
