package fixed_test

import (
	"flag"
	"math"
	"testing"

	"github.com/instep-netcode/instep/fixed"
)

var (
	samples = flag.Int("samples", 1500, "random inputs for each property")
	seed    = flag.Uint64("seed", 1, "seed of the random inputs")
)

const (
	one      = fixed.One
	belowMin = fixed.Num(math.MinInt64)
)

var num = fixed.MustParse

func v2(x, y float64) fixed.Vec2 { return fixed.V2(fixed.FromFloat(x), fixed.FromFloat(y)) }

func v3(x, y, z float64) fixed.Vec3 {
	return fixed.V3(fixed.FromFloat(x), fixed.FromFloat(y), fixed.FromFloat(z))
}

// edges are the values where arithmetic tends to break.
var edges = func() []fixed.Num {
	xs := []fixed.Num{0, belowMin}
	for _, x := range []fixed.Num{
		1, 2, fixed.Half, one - 1, one, one + 1, 2 * one, 3 * one, fixed.HalfPi, fixed.Pi, fixed.TwoPi,
		31 * one, 33 * one, 46341 * one, 1 << 62, fixed.Max - one + 1, fixed.Max - 1, fixed.Max,
	} {
		xs = append(xs, x, -x)
	}
	return xs
}()

// source draws inputs. The golden digests depend on what it draws.
type source struct {
	fixed.Rand
	lastQuat fixed.Quat
}

// newSource returns a source that names its seed if the test fails.
func newSource(t *testing.T) *source {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("repeat with -seed %d -samples %d", *seed, *samples)
		}
	})
	return &source{Rand: fixed.NewRand(*seed)}
}

// any returns a number from anywhere: of every size, and often a special one.
func (s *source) any() fixed.Num {
	x, pick := fixed.Num(s.Uint64()), s.Uint64()
	shift := pick >> 8 & 63
	switch pick & 15 {
	case 0:
		return edges[uint32(pick>>32)%uint32(len(edges))]
	case 1:
		return x >> 56 * one
	case 2:
		return one + x>>(32+shift/2)
	case 3, 4, 5:
		return x >> 30 // ±2
	case 6, 7, 8:
		return x >> 26 // ±32
	}
	return x >> shift
}

func (s *source) any2() fixed.Vec2 { return fixed.V2(s.any(), s.any()) }
func (s *source) any3() fixed.Vec3 { return fixed.V3(s.any(), s.any(), s.any()) }

func (s *source) anyQuat() fixed.Quat {
	return fixed.Quat{X: s.any(), Y: s.any(), Z: s.any(), W: s.any()}
}

// near returns a number within ±limit; half are whole, so that shapes often
// touch, line up and tie.
func (s *source) near(limit fixed.Num) fixed.Num {
	x := s.Range(-limit, limit)
	if s.Bool() {
		return fixed.Round(x)
	}
	return x
}

func (s *source) near2(limit fixed.Num) fixed.Vec2 { return fixed.V2(s.near(limit), s.near(limit)) }

func (s *source) near3(limit fixed.Num) fixed.Vec3 {
	return fixed.V3(s.near(limit), s.near(limit), s.near(limit))
}

func (s *source) box(size fixed.Num) fixed.Box { return fixed.BoxAt(s.near2(size), s.near2(size)) }
func (s *source) box3(size fixed.Num) fixed.Box3 {
	return fixed.Box3At(s.near3(size), s.near3(size))
}

func (s *source) circle(size fixed.Num) fixed.Circle {
	return fixed.Circle{Center: s.near2(2 * size), Radius: fixed.Abs(s.near(size))}
}

func (s *source) sphere(size fixed.Num) fixed.Sphere {
	return fixed.Sphere{Center: s.near3(2 * size), Radius: fixed.Abs(s.near(size))}
}

func (s *source) segment(size fixed.Num) fixed.Segment {
	return fixed.Segment{A: s.near2(size), B: s.near2(size)}
}

func (s *source) rotation() fixed.Quat { return fixed.QuatAxisAngle(s.UnitVec3(), s.Angle()) }
