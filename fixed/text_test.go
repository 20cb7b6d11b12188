package fixed_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

func TestParseTakesWhatPeopleType(t *testing.T) {
	for text, want := range map[string]fixed.Num{
		"1.5": 3 * fixed.Half, " \t1.5\r\n": 3 * fixed.Half, "\u00a02\u00a0": 2 * one, "+2": 2 * one,
		".5": fixed.Half, "-.5": -fixed.Half, "5.": 5 * one, "007": 7 * one, "-0": 0, "\u22121": -one,
		"1e-3": 4294967, "1E+3": 1000 * one, "5.e1": 50 * one, "5e\u22121": fixed.Half,
		"1e-999999999": 0, "0e999999999": 0, "1e-99999999999999999999999": 0,
		"2147483647.9999999998": fixed.Max, "-2147483648": belowMin,
		"0." + strings.Repeat("0", 900) + "1e901": one,

		// Half a step, and just under: rounding twice would get the second wrong.
		"0.000000000116415321826934814453125":           1,
		"-0.000000000116415321826934814453125":          -1,
		"0.0000000001164153218269348144531249999999999": 0,
	} {
		got, err := fixed.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for text, cause := range map[string]string{
		"": "empty", "  ": "empty", "1,5": "comma", "1,000.5": "comma", "NaN": "no NaN", "-Inf": "infinity", "5%": "percent",
		".": "digits", "-": "digits", "1.2.3": "digits", "--1": "digits", ".-5": "digits", "1 000": "digits",
		"0x10": "digits", "1_000": "digits", "1_000_000_000_000_000_000": "digits", "1/2": "digits", "1.5f": "digits",
		"1e": "digits", "e5": "digits", "1e1.5": "digits", "1e2e3": "digits", "1e-999999999x": "digits", "1\x00": "digits",
		strings.Repeat("1", 1<<20): "the limit is 1000",
	} {
		_, err := fixed.Parse(text)
		require.ErrorIs(t, err, fixed.ErrSyntax, "%.30q", text)
		assert.ErrorContains(t, err, cause)
		assert.Less(t, len(err.Error()), 200)
	}
	for _, text := range []string{"2147483648", "2147483647.9999999999", "-2147483648.001", "1e10", "1e999999999", "-1e99999999999999999999"} {
		_, err := fixed.Parse(text)
		require.ErrorIs(t, err, fixed.ErrRange, text)
		assert.ErrorContains(t, err, text)
	}
	assert.Panics(t, func() { fixed.MustParse("1,5") })
}

func TestStringIsTheShortestTextThatParsesBack(t *testing.T) {
	s := newSource(t)
	for range *samples {
		x := s.any()
		if s.Bool() {
			x = fixed.Ratio(s.IntN(1e9), int(math.Pow10(s.IntN(10))))
		}
		for places := int32(0); ; places++ {
			want := x.Decimal().Round(places)
			if back, err := fixed.FromDecimal(want); err == nil && back == x {
				require.Equal(t, want.String(), x.String())
				break
			}
		}
		require.Equal(t, x, num(x.String()))
		require.Equal(t, val(x).Text('f', 32), x.Decimal().StringFixed(32))
	}
}

func TestFromDecimalJudgesExtremeExponentsAtOnce(t *testing.T) {
	_, err := fixed.FromDecimal(decimal.New(1, math.MaxInt32))
	require.ErrorIs(t, err, fixed.ErrRange)
	x, err := fixed.FromDecimal(decimal.New(1, math.MinInt32))
	require.NoError(t, err)
	assert.Zero(t, x)
}

func TestVerbsPrintAsForAFloat(t *testing.T) {
	for _, format := range []string{
		"%v", "%8v", "%-8v|", "%08v", "%+v", "% v", "%.2v", "%g", "%+g", "%.3g", "%f", "%.0f", "%.2f", "%+09.1f", "%-9.3f|", "%e", "%.2E",
	} {
		for _, f := range []float64{0, 2.5, -2.5, 1234.125, -0.0625} {
			assert.Equal(t, fmt.Sprintf(format, f), fmt.Sprintf(format, fixed.FromFloat(f)), format)
		}
	}
	x := num("0.1")
	assert.Equal(t, `0.1 "0.1" 429496730 1999999a 429496730 %!c(fixed.Num=0.1)`, fmt.Sprintf("%s %q %d %x %#v %c", x, x, x, x, x, x))
	assert.Equal(t, "2147483647.99999999977", fmt.Sprintf("%.11f", fixed.Max))
	assert.Equal(t, "(1.5, -2) (1, 2, 3) (0, 0, 0, 1)", fmt.Sprint(v2(1.5, -2), v3(1, 2, 3), fixed.Quat{W: one}))
}

func TestScanReadsDecimalsNotSteps(t *testing.T) {
	var x, y fixed.Num
	_, err := fmt.Sscan(" 3 -0.5", &x, &y)
	require.NoError(t, err)
	assert.Equal(t, v2(3, -0.5), fixed.V2(x, y))
	_, err = fmt.Sscan("1,5", &x)
	assert.ErrorIs(t, err, fixed.ErrSyntax)
}

func TestBalanceTablesLoadWithoutAFloat(t *testing.T) {
	type table struct {
		Far, Quoted, Kept fixed.Num
		Spawn             fixed.Vec2
		ByRange           map[fixed.Num]int
	}
	got := table{Kept: one}
	require.NoError(t, json.Unmarshal([]byte(`{"Far": 2000000000.0000000002, "Quoted": " +.5", "Kept": null,
		"Spawn": {"x": 1e1, "y": -2}, "ByRange": {"0.1": 3}}`), &got))
	require.Equal(t, table{2e9*one + 1, fixed.Half, one, v2(10, -2), map[fixed.Num]int{num("0.1"): 3}}, got)

	text, err := json.Marshal(got)
	require.NoError(t, err)
	assert.Equal(t, `{"Far":2000000000.0000000002,"Quoted":0.5,"Kept":1,"Spawn":{"X":10,"Y":-2},"ByRange":{"0.1":3}}`, string(text))

	for _, bad := range []string{`"1,5"`, `true`, `[1]`, `""`, `1e999999999`} {
		assert.Error(t, json.Unmarshal([]byte(`{"Kept":`+bad+`}`), &got), bad)
		assert.Equal(t, one, got.Kept)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"1.5", " -.5e-3", "1e999999999", "1,5", "12345678901234567890e-15"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, err := fixed.Parse(text)
		if err != nil {
			return
		}
		require.Equal(t, x, num(x.String()))
		float, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "\u2212", "-"), 64)
		require.NoError(t, err)
		require.InDelta(t, float, x.Float64(), 1e-6)
	})
}
