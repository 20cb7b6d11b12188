package fixed

import (
	"math"
	"math/bits"
	"testing"
)

func TestLongDivisionIsExact(t *testing.T) {
	check := func(hi, lo, d uint64) {
		if hi >= d {
			return
		}
		if want, _ := bits.Div64(hi, lo, d); longQuotient(hi, lo, d) != want {
			t.Fatalf("%#x:%#x / %#x = %#x, not %#x", hi, lo, d, longQuotient(hi, lo, d), want)
		}
	}
	edges := []uint64{0, 1, 2, 1<<32 - 1, 1 << 32, 1<<32 + 1, 1<<63 - 1, 1 << 63, 1<<63 + 1, 1<<64 - 1<<32, math.MaxUint64 - 1, math.MaxUint64}
	var r Rand
	draw := func() uint64 {
		if r.IntN(4) == 0 {
			return edges[r.IntN(len(edges))]
		}
		return r.Uint64() >> r.IntN(64)
	}
	for range 200_000 {
		d := draw()
		check(draw(), draw(), d)
		check(d-1, draw(), d)
		// A guess is most likely to be wrong next to a multiple of d.
		hi, lo := bits.Mul64(draw()<<r.IntN(33), d)
		for _, near := range []uint64{lo - 1, lo, lo + 1} {
			check(hi, near, d)
		}
	}
}
