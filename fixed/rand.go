package fixed

import "math/bits"

// Rand is a random number generator: SplitMix64 (Steele, Lea and Flood, 2014).
// It is eight bytes of plain data, so it can live in a game's state, and a copy
// repeats the original's numbers. The zero Rand is NewRand(0). It is not for
// secrets: one output gives away all the others.
type Rand struct{ state uint64 }

// golden is 2^64 divided by the golden ratio, SplitMix64's increment.
const golden = 0x9e3779b97f4a7c15

// NewRand returns a generator that starts from seed.
func NewRand(seed uint64) Rand { return Rand{seed} }

// Seed restarts r on one of the streams of seed. Streams are unrelated to each
// other, even those with neighbouring numbers or seeds.
func (r *Rand) Seed(seed, stream uint64) {
	r.state = mix(mix(seed+golden) + stream*golden)
}

// Uint64 returns 64 random bits. It makes *Rand a source for math/rand/v2.
func (r *Rand) Uint64() uint64 {
	r.state += golden
	return mix(r.state)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64N returns a number in [0, n), each equally likely, or 0 if n is 0.
func (r *Rand) Uint64N(n uint64) uint64 {
	// Lemire's method: scale, and draw again on the few values that would bias.
	hi, lo := bits.Mul64(r.Uint64(), n)
	if lo < n {
		for biased := -n % n; lo < biased; {
			hi, lo = bits.Mul64(r.Uint64(), n)
		}
	}
	return hi
}

// IntN returns an integer in [0, n), each equally likely, or 0 if n <= 0.
func (r *Rand) IntN(n int) int { return int(r.Uint64N(uint64(max(n, 0)))) }

// IntRange returns an integer in [lo, hi), each equally likely, or lo if hi <= lo.
func (r *Rand) IntRange(lo, hi int) int { return int(r.Range(Num(lo), Num(hi))) }

// Num returns a number in [0, 1), each equally likely.
func (r *Rand) Num() Num { return Num(r.Uint64() >> (64 - fracBits)) }

// Range returns a number in [lo, hi), each equally likely, or lo if hi <= lo.
func (r *Rand) Range(lo, hi Num) Num { return lo + Num(r.Uint64N(uint64(max(lo, hi)-lo))) }

// Bool returns true half of the time.
func (r *Rand) Bool() bool { return r.Uint64()>>63 != 0 }

// Chance returns true with probability p: never for 0, always for One.
func (r *Rand) Chance(p Num) bool { return r.Num() < p }

// Shuffle puts n items in random order, each order equally likely; swap
// exchanges two of them.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for ; n > 1; n-- {
		swap(n-1, r.IntN(n))
	}
}

// Angle returns an angle in [-Pi, Pi).
func (r *Rand) Angle() Num { return r.Range(-Pi, Pi) }

// UnitVec2 returns a vector of length 1, each direction equally likely.
func (r *Rand) UnitVec2() Vec2 { return Polar(One, r.Angle()) }

// UnitVec3 returns a vector of length 1, each direction equally likely.
func (r *Rand) UnitVec3() Vec3 {
	// Slices of a sphere that are equally thick have equal areas.
	z := r.Range(-One, One+1)
	v := Polar(signed(roundShift(cosOfAsin(magnitude(z)), 15), 0), r.Angle())
	return Vec3{v.X, v.Y, z}
}
