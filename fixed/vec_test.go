package fixed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

func parts(v fixed.Vec3) []fixed.Num { return []fixed.Num{v.X, v.Y, v.Z} }

func assertNear(t *testing.T, want, got fixed.Vec3, steps fixed.Num) {
	t.Helper()
	require.LessOrEqual(t, want.Dist(got), steps, "want %v, got %v", want, got)
}

func TestVectorArithmeticRoundsOnceAndSaturates(t *testing.T) {
	s := newSource(t)
	mul := func(a, b fixed.Num) exact { return times(val(a), val(b)) }
	for range *samples {
		v, w, k := s.any3(), s.any3(), s.any()
		dot2 := plus(mul(v.X, w.X), mul(v.Y, w.Y))
		require.Equal(t, nearest(dot2), v.XY().Dot(w.XY()))
		require.Equal(t, nearest(plus(dot2, mul(v.Z, w.Z))), v.Dot(w))
		require.Equal(t, nearest(minus(mul(v.X, w.Y), mul(v.Y, w.X))), v.XY().Cross(w.XY()))
		require.Equal(t, fixed.V3(fixed.V2(v.Y, v.Z).Cross(fixed.V2(w.Y, w.Z)), w.XZ().Cross(v.XZ()), v.XY().Cross(w.XY())), v.Cross(w))
		require.Equal(t, nearest(sumOfSquares(parts(v)...)), v.LenSq())
		require.Equal(t, nearest(sqrt(sumOfSquares(parts(v)...))), v.Len())
		require.Equal(t, nearest(sqrt(sumOfSquares(v.X, v.Y))), v.XY().Len())
		require.Equal(t, nearest(sqrt(sumOfSquares(parts(v.Sub(w))...))), v.Dist(w))
		for i, x := range parts(v) {
			y := parts(w)[i]
			require.Equal(t,
				[]fixed.Num{nearest(plus(val(x), val(y))), nearest(minus(val(x), val(y))), nearest(negated(val(x))), x.Mul(k), x.Div(k), fixed.Lerp(x, y, k)},
				[]fixed.Num{parts(v.Add(w))[i], parts(v.Sub(w))[i], parts(v.Neg())[i], parts(v.Mul(k))[i], parts(v.Div(k))[i], parts(v.Lerp(w, k))[i]})
		}
		v.Z, w.Z = 0, 0
		p, q := v.XY(), w.XY()
		require.Equal(t,
			[]fixed.Vec2{v.Add(w).XY(), v.Sub(w).XY(), v.Neg().XY(), v.Mul(k).XY(), v.Div(k).XY(), v.Lerp(w, k).XY(), v.WithLen(k).XY(), v.ClampLen(k).XY()},
			[]fixed.Vec2{p.Add(q), p.Sub(q), p.Neg(), p.Mul(k), p.Div(k), p.Lerp(q, k), p.WithLen(k), p.ClampLen(k)})
		require.Equal(t, []fixed.Num{v.Dist(w), v.DistSq(w), v.LenSq()}, []fixed.Num{p.Dist(q), p.DistSq(q), p.LenSq()})
	}
}

func TestNormalizeIsRightForHugeTinyAndZeroVectors(t *testing.T) {
	assert.Zero(t, fixed.Vec2{}.Normalize())
	assert.Zero(t, fixed.Vec3{}.WithLen(fixed.Max))
	assert.Equal(t, fixed.V2(num("0.6"), num("-0.8")), fixed.V2(3, -4).Normalize())
	assert.Equal(t, v2(-1, 0), fixed.V2(belowMin, 0).Normalize())

	s := newSource(t)
	for range *samples {
		shift := s.IntN(64)
		v, length := fixed.V3(s.any()>>shift, s.any()>>shift, s.any()>>shift), s.any()
		norm := sqrt(sumOfSquares(parts(v)...))
		for i, x := range parts(v) {
			share := quotient(val(x), norm)
			require.LessOrEqual(t, stepsOff(parts(v.Normalize())[i], share), 0.51, "%v", v)
			bound := 0.51 + math.Abs(length.Float64())/(1<<31)
			require.LessOrEqual(t, stepsOff(parts(v.WithLen(length))[i], times(share, val(length))), bound, "%v to %v", v, length)
		}
		require.Equal(t, v.Neg().Normalize().Neg(), v.Neg().Neg().Normalize(), "%v", v)
	}
}

func TestVectorsMoveTurnAndBounce(t *testing.T) {
	assert.Equal(t, v2(4, 5), v2(1, 1).MoveToward(v2(31, 41), 5*one))
	assert.Equal(t, v2(4, 5), v2(1, 1).MoveToward(v2(4, 5), 6*one))
	assert.Equal(t, v2(1, 1), v2(1, 1).MoveToward(v2(4, 5), -one))
	assert.Equal(t, v2(-1.5e9+3, -2e9+4), v2(-1.5e9, -2e9).MoveToward(v2(1.5e9, 2e9), 5*one))
	assert.Equal(t, v2(3, 4), v2(30, 40).ClampLen(5*one))
	assert.Equal(t, v2(3, 4), v2(3, 4).ClampLen(6*one))
	assert.Zero(t, v2(3, 4).ClampLen(-one))
	assert.Equal(t, v2(3, 4), v2(3, -4).Reflect(v2(0, 1)))
	assert.Equal(t, v2(-4, 3), v2(3, 4).Perp())
	assert.Equal(t, v2(-4, 3), v2(3, 4).Rotate(fixed.HalfPi))
	assert.Equal(t, v2(-3, -4), v2(3, 4).Rotate(fixed.Pi))
	assert.Equal(t, v2(0, -7), fixed.Polar(7*one, -fixed.HalfPi))
	x, y, z := v3(1, 2, 3).Float64()
	u, v := v2(4, 5).Float64()
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, []float64{x, y, z, u, v})
}

func TestQuatRotatesAsRodriguesSays(t *testing.T) {
	s := newSource(t)
	for range *samples {
		axis, angle, v := s.UnitVec3(), s.Angle(), s.near3(one)
		sin, cos := fixed.SinCos(angle)
		want := v.Mul(cos).Add(axis.Cross(v).Mul(sin)).Add(axis.Mul(axis.Dot(v).Mul(one - cos)))
		q, r := fixed.QuatAxisAngle(axis.Mul(1000*one), angle), s.rotation()
		assertNear(t, want, q.Rotate(v), 16)
		assertNear(t, v, q.Inverse().Rotate(q.Rotate(v)), 2)
		assertNear(t, q.Rotate(r.Rotate(v)), q.Mul(r).Rotate(v), 8)
		assertNear(t, q.Rotate(v), fixed.QuatAxisAngle(q.AxisAngle()).Rotate(v), 16)

		far := s.near3(1e5 * one)
		require.InDelta(t, 0, int64(far.Len()-s.anyQuat().Rotate(far).Len()), 2)
		n := s.anyQuat().Normalize()
		require.LessOrEqual(t, stepsOff(one, sqrt(sumOfSquares(n.X, n.Y, n.Z, n.W))), 1.0)
	}
}

func TestQuatBetweenAlsoTurnsToTheOpposite(t *testing.T) {
	s := newSource(t)
	for range *samples {
		from := s.near3(3 * one)
		nearlyOpposite := from.Neg().Add(s.UnitVec3().Mul(one >> s.IntN(33)))
		for _, to := range []fixed.Vec3{s.UnitVec3(), from, from.Neg(), nearlyOpposite} {
			if from != (fixed.Vec3{}) && to != (fixed.Vec3{}) {
				assertNear(t, to.Normalize(), fixed.QuatBetween(from, to).Rotate(from.Normalize()), 8)
			}
		}
	}
}

func TestSlerpTurnsSteadilyTheShorterWay(t *testing.T) {
	s := newSource(t)
	for range *samples {
		start, axis, angle, share, v := s.rotation(), s.UnitVec3(), s.Range(-3*one, 3*one)>>s.IntN(20), s.Num(), s.UnitVec3()
		end := start.Mul(fixed.QuatAxisAngle(axis, angle+fixed.TwoPi*fixed.Num(s.IntN(2))))
		want := start.Mul(fixed.QuatAxisAngle(axis, angle.Mul(share)))
		assertNear(t, want.Rotate(v), start.Slerp(end, share).Rotate(v), 16)
		require.Equal(t, [2]fixed.Quat{start, end}, [2]fixed.Quat{start.Slerp(end, 0), start.Slerp(end, one)})
	}
}

func TestZeroQuatIsNoRotation(t *testing.T) {
	var zero fixed.Quat
	none, turn, v := fixed.Quat{W: one}, fixed.QuatAxisAngle(v3(0, 0, 1), fixed.HalfPi), v3(1000, 2, 3)
	assert.Equal(t, v, zero.Rotate(v))
	assert.Equal(t, turn, zero.Mul(turn).Mul(zero))
	assert.Equal(t, none, zero.Normalize())
	assert.Equal(t, none, fixed.QuatAxisAngle(fixed.Vec3{}, one))
	assert.Equal(t, none, fixed.QuatBetween(fixed.Vec3{}, v))
	assert.Equal(t, v3(-2, 1000, 3), turn.Rotate(v))
}

func TestQuatEulerRollsThenPitchesThenYaws(t *testing.T) {
	assertNear(t, v3(1, 0, 0), fixed.QuatEuler(fixed.HalfPi, 0, 0).Rotate(v3(0, 0, 1)), 2)
	assertNear(t, v3(1, 0, 0), fixed.QuatEuler(fixed.HalfPi, fixed.HalfPi, 0).Rotate(v3(0, 1, 0)), 2)
	assertNear(t, v3(0, 0, 1), fixed.QuatEuler(0, fixed.HalfPi, fixed.HalfPi).Rotate(v3(1, 0, 0)), 2)
}
