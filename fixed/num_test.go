package fixed_test

import (
	"math"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

func TestResultsAreExactWherePeopleExpect(t *testing.T) {
	for name, c := range map[string][2]fixed.Num{
		"Sin(0)":           {fixed.Sin(0), 0},
		"Cos(0)":           {fixed.Cos(0), one},
		"Sin(HalfPi)":      {fixed.Sin(fixed.HalfPi), one},
		"Cos(HalfPi)":      {fixed.Cos(fixed.HalfPi), 0},
		"Sin(Pi)":          {fixed.Sin(fixed.Pi), 0},
		"Cos(Pi)":          {fixed.Cos(fixed.Pi), -one},
		"Sin(TwoPi)":       {fixed.Sin(fixed.TwoPi), 0},
		"Tan(0)":           {fixed.Tan(0), 0},
		"Asin(1)":          {fixed.Asin(one), fixed.HalfPi},
		"Asin(2)":          {fixed.Asin(2 * one), fixed.HalfPi},
		"Acos(1)":          {fixed.Acos(one), 0},
		"Acos(0)":          {fixed.Acos(0), fixed.HalfPi},
		"Acos(-1)":         {fixed.Acos(-one), fixed.Pi},
		"Atan2(0, 0)":      {fixed.Atan2(0, 0), 0},
		"Atan2(0, 1)":      {fixed.Atan2(0, one), 0},
		"Atan2(1, 1)":      {fixed.Atan2(one, one), fixed.Pi / 4},
		"Atan2(1, 0)":      {fixed.Atan2(one, 0), fixed.HalfPi},
		"Atan2(0, -1)":     {fixed.Atan2(0, -one), fixed.Pi},
		"Radians(90)":      {fixed.Radians(90 * one), fixed.HalfPi},
		"Radians(180)":     {fixed.Radians(180 * one), fixed.Pi},
		"WrapAngle(TwoPi)": {fixed.WrapAngle(fixed.TwoPi), 0},
		"Exp(0)":           {fixed.Exp(0), one},
		"Exp(1)":           {fixed.Exp(one), fixed.E},
		"Log(1)":           {fixed.Log(one), 0},
		"Log(E)":           {fixed.Log(fixed.E), one},
		"Log(0)":           {fixed.Log(0), fixed.Min},
		"Log2(-1)":         {fixed.Log2(-one), fixed.Min},
		"Pow(2, 10)":       {fixed.Pow(2*one, 10*one), 1024 * one},
		"Pow(10, 9)":       {fixed.Pow(10*one, 9*one), 1e9 * one},
		"Pow(-3, 19)":      {fixed.Pow(-3*one, 19*one), -1162261467 * one},
		"Pow(-1, 1001)":    {fixed.Pow(-one, 1001*one), -one},
		"Pow(9, 1.5)":      {fixed.Pow(9*one, 3*fixed.Half), 27 * one},
		"Pow(0, -1)":       {fixed.Pow(0, -one), fixed.Max},
		"Pow(-8, 0.25)":    {fixed.Pow(-8*one, one/4), 0},
		"Hypot(3e8, 4e8)":  {fixed.Hypot(3e8*one, 4e8*one), 5e8 * one},
		"Sqrt(-1)":         {fixed.Sqrt(-one), 0},
		"1/0":              {one.Div(0), fixed.Max},
		"-1/0":             {(-one).Div(0), fixed.Min},
		"0/0":              {fixed.Ratio(0, 0), 0},
		"a tie":            {fixed.Epsilon.Mul(fixed.Half), 1},
		"a negative tie":   {(-fixed.Epsilon).Div(2 * one), -1},
		"-1 mod 10":        {(-one).Mod(10 * one), 9 * one},
		"Clamp, crossed":   {fixed.Clamp(0, 2, 1), 2},
	} {
		assert.Equal(t, c[1], c[0], name)
	}
	for n := -32; n < 31; n++ {
		assert.Equal(t, fixed.Epsilon<<(n+32), fixed.Exp2(fixed.Int(n)))
		assert.Equal(t, fixed.Epsilon<<(n+32), fixed.Pow(2*one, fixed.Int(n)))
		assert.Equal(t, fixed.Int(n), fixed.Log2(fixed.Epsilon<<(n+32)))
	}
}

func TestIdentitiesHoldExactly(t *testing.T) {
	s := newSource(t)
	for range *samples {
		x, y := max(s.any(), fixed.Min), max(s.any(), fixed.Min)
		require.Equal(t, one, fixed.Pow(x, 0))
		require.Equal(t, x, fixed.Pow(x, one))
		require.Equal(t, x.Mul(x), fixed.Pow(x, 2*one))
		require.Equal(t, one.Div(x), fixed.Pow(x, -one))
		require.Equal(t, one, fixed.Pow(one, x))
		require.Equal(t, x, fixed.Lerp(x, y, 0))
		require.Equal(t, y, fixed.Lerp(x, y, one))
		sin, cos := fixed.SinCos(x)
		require.Equal(t, [2]fixed.Num{fixed.Sin(x), fixed.Cos(x)}, [2]fixed.Num{sin, cos})
		require.LessOrEqual(t, max(fixed.Abs(sin), fixed.Abs(cos)), one)
		root := s.Range(0, 46340*one) >> 16 << 16
		require.Equal(t, root, fixed.Sqrt(root.Mul(root)))
	}
}

func TestOddFunctionsAreExactlyOdd(t *testing.T) {
	s := newSource(t)
	var y fixed.Num
	for name, f := range map[string]func(fixed.Num) fixed.Num{
		"Sin": fixed.Sin, "Tan": fixed.Tan, "Asin": fixed.Asin, "Atan": fixed.Atan,
		"Round": fixed.Round, "Trunc": fixed.Trunc, "Sign": fixed.Sign,
		"WrapAngle": fixed.WrapAngle, "Radians": fixed.Radians, "Degrees": fixed.Degrees,
		"Mul":   func(x fixed.Num) fixed.Num { return x.Mul(y) },
		"Div":   func(x fixed.Num) fixed.Num { return x.Div(y) },
		"Atan2": func(x fixed.Num) fixed.Num { return fixed.Atan2(x, y) },
		"cube":  func(x fixed.Num) fixed.Num { return fixed.Pow(x, 3*one) },
		"x·Cos": func(x fixed.Num) fixed.Num { return fixed.Sign(x).Mul(fixed.Cos(x)) },
	} {
		for range *samples {
			x := max(fixed.Abs(s.any()), 1)
			y = s.any()
			require.Equal(t, -f(x), f(-x), "%s of %v, with %v", name, x, y)
		}
	}
}

func TestConversionsRoundAndSaturate(t *testing.T) {
	assert.Equal(t, math.MaxInt32*one, fixed.Int(math.MaxInt32))
	assert.Equal(t, fixed.Min, fixed.Int(math.MinInt))
	assert.GreaterOrEqual(t, fixed.Int(math.MaxInt), math.MaxInt32*one)
	assert.Equal(t, num("-0.6666666667"), fixed.Ratio(2, -3))
	assert.Equal(t, -1, num("-1.9").Int())
	assert.Equal(t, float32(-1.25), num("-1.25").Float32())
	for f, want := range map[float64]fixed.Num{
		0.1: num("0.1"), 0x1p-33: 1, -0x1p-33: -1, 0x1p-34: 0, math.NaN(): 0,
		0x1p31: fixed.Max, -0x1p31: fixed.Min, math.Inf(1): fixed.Max, math.Inf(-1): fixed.Min,
	} {
		assert.Equal(t, want, fixed.FromFloat(f), "%g", f)
	}
}

func TestMovingStopsExactlyOnTheTarget(t *testing.T) {
	assert.Equal(t, 3*one, fixed.MoveToward(one, 10*one, 2*one))
	assert.Equal(t, -one, fixed.MoveToward(one, -one, 5*one))
	assert.Equal(t, one, fixed.MoveToward(one, 5*one, -one))
	assert.Equal(t, fixed.Max-one, fixed.MoveToward(fixed.Max, belowMin, one))

	deg := func(d int) fixed.Num { return fixed.Radians(fixed.Int(d)) }
	assert.InDelta(t, int64(deg(-175)), int64(fixed.TurnToward(deg(170), deg(-160), deg(15))), 2)
	assert.Equal(t, deg(-160), fixed.TurnToward(deg(170), deg(-160), deg(40)))
	assert.InDelta(t, int64(deg(-175)), int64(fixed.LerpAngle(deg(170), deg(200), fixed.Half)), 2)
}

func TestOneSecondIsTheSameMotionAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{30, 60, 120, 144} {
		dt := fixed.Ratio(1, rate)
		speed, camera := 100*one, fixed.Num(0)
		for range rate {
			speed = speed.Mul(fixed.Decay(num("0.98"), dt))
			camera = fixed.Lerp(camera, 100*one, fixed.Smooth(num("0.05"), dt))
		}
		assert.InDelta(t, 100*math.Pow(0.98, 60), speed.Float64(), 2e-6, "%d Hz", rate)
		assert.InDelta(t, 100-100*math.Pow(0.95, 60), camera.Float64(), 2e-6, "%d Hz", rate)
	}
}

func TestHotFunctionsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("needs to run the compiler")
	}
	out, err := exec.Command("go", "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, name := range []string{"Num.Mul", "Sqrt", "Vec2.Add", "Vec2.Sub", "Box.Overlaps", "(*Grid).Near"} {
		assert.True(t, strings.Contains(string(out), "can inline "+name+"\n"), name)
	}
}
