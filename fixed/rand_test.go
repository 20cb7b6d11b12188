package fixed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

// The outputs of the reference splitmix64.c for these seeds.
func TestRandMatchesTheReferenceOutputs(t *testing.T) {
	var zero fixed.Rand
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		assert.Equal(t, want, zero.Uint64())
	}
	r := fixed.NewRand(1234567)
	for _, want := range []uint64{
		6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431, 16408922859458223821,
	} {
		assert.Equal(t, want, r.Uint64())
	}
}

// requireEven fails if draw does not fall evenly into the buckets: if χ² is over
// six standard deviations above its mean.
func requireEven(t *testing.T, name string, buckets int, draw func() int) {
	t.Helper()
	const each = 1000
	counts := make([]float64, buckets)
	for range each * buckets {
		counts[draw()]++
	}
	chi2, freedom := 0.0, float64(buckets-1)
	for _, n := range counts {
		chi2 += (n - each) * (n - each) / each
	}
	require.Less(t, chi2, freedom+6*math.Sqrt(2*freedom)+6, "%s: %v", name, counts)
}

func TestRandIsUnbiased(t *testing.T) {
	s := newSource(t)
	bucket := func(x, lo, hi fixed.Num) int { return min((10*one).MulDiv(x-lo, hi-lo).Int(), 9) }
	requireEven(t, "IntN", 7, func() int { return s.IntN(7) })
	requireEven(t, "IntRange", 9, func() int { return s.IntRange(-4, 5) + 4 })
	requireEven(t, "Num", 10, func() int { return bucket(s.Num(), 0, one) })
	requireEven(t, "all of Range", 16, func() int { return int(s.Range(fixed.Min, fixed.Max)>>60) + 8 })
	// Scaling alone would favour multiples of 3 here, and a remainder the low third.
	requireEven(t, "huge n, low bits", 3, func() int { return int(s.Uint64N(3<<62) % 3) })
	requireEven(t, "huge n, high bits", 3, func() int { return int(s.Uint64N(3<<62) >> 62) })
	requireEven(t, "Bool and Chance", 4, func() int {
		switch {
		case s.Chance(one / 4):
			return 0
		case s.Chance(one / 3):
			return 1
		case s.Bool():
			return 2
		}
		return 3
	})
	orders := map[[4]int]int{}
	requireEven(t, "Shuffle", 24, func() int {
		deck := [4]int{0, 1, 2, 3}
		s.Shuffle(4, func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		if _, seen := orders[deck]; !seen {
			orders[deck] = len(orders)
		}
		return orders[deck]
	})
	requireEven(t, "UnitVec2", 10, func() int {
		v := s.UnitVec2()
		require.LessOrEqual(t, fixed.Abs(v.Len()-one), fixed.Epsilon)
		return bucket(v.Angle(), -fixed.Pi, fixed.Pi)
	})
	requireEven(t, "UnitVec3", 10, func() int {
		v := s.UnitVec3()
		require.LessOrEqual(t, fixed.Abs(v.Len()-one), 2*fixed.Epsilon)
		return bucket(v.X, -one, one)
	})
}

func TestRandHasAnAnswerForEmptyRanges(t *testing.T) {
	var r fixed.Rand
	assert.Zero(t, r.IntN(0))
	assert.Zero(t, r.IntN(-5))
	assert.Equal(t, 3, r.IntRange(3, -3))
	assert.Equal(t, one, r.Range(one, one))
	assert.False(t, r.Chance(0))
	assert.True(t, r.Chance(one))
	r.Shuffle(-1, func(int, int) { t.Error("swapped") })
}

func TestNeighbouringStreamsAreUnrelated(t *testing.T) {
	seen := map[uint64]bool{}
	var r fixed.Rand
	for i := range uint64(64 * 64) {
		r.Seed(i/64, i%64)
		for range 16 {
			seen[r.Uint64()] = true
		}
	}
	require.Equal(t, 64*64*16, len(seen), "streams overlap")

	tick := uint64(0)
	first := func() int { tick++; r.Seed(0, tick); return r.IntN(6) }
	requireEven(t, "first rolls of two ticks", 36, func() int { return first()*6 + first() })
}
