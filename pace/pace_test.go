package pace_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/pace"
)

const tick = time.Second / 60

var (
	start = time.Unix(1000, 0)
	rates = []int{30, 60, 120, 144}
)

func refresh(i, hz int) time.Time {
	return start.Add(time.Duration(i) * time.Second / time.Duration(hz))
}

func started(c pace.Clock) *pace.Clock {
	c.Advance(start)
	return &c
}

func TestTheSpeedIsTheRateOverTheFactorAtAnyRefreshRate(t *testing.T) {
	for _, hz := range []int{24, 30, 50, 59, 60, 61, 75, 120, 144, 1000} {
		for _, factor := range []float64{0.95, 1, 1.05} {
			c, ticks := started(pace.Clock{Factor: factor}), 0
			for i := range 60 * hz {
				ticks += c.Advance(refresh(i+1, hz))
				require.True(t, 0 <= c.Alpha() && c.Alpha() <= 1)
			}
			assert.InEpsilon(t, 3600/factor, ticks, 0.002, "%d Hz, factor %v", hz, factor)
		}
	}
}

func TestAMillisecondOfNoiseCausesNoJudder(t *testing.T) {
	for seed := range uint64(20) {
		rng, c, single := rand.New(rand.NewPCG(seed, 0)), started(pace.Clock{}), 0
		offset := time.Duration(rng.Int64N(int64(tick)))
		for i := range 3000 {
			if c.Advance(refresh(i+1, 60).Add(offset+time.Duration(rng.NormFloat64()*1e6))) == 1 {
				single++
			}
		}
		assert.GreaterOrEqual(t, float64(single)/3000, 0.995, "seed %d", seed)
	}
}

func TestAlphaMovesEvenlyBetweenTicks(t *testing.T) {
	c, ticks := started(pace.Clock{}), 0
	for i := 1; i <= 144; i++ {
		ticks += c.Advance(refresh(i, 144))
		require.InDelta(t, 0.5+float64(i)*60/144, float64(ticks)+c.Alpha(), 1e-6)
	}
}

func TestAJumpForwardsIsCappedAndLeavesNoDebt(t *testing.T) {
	for limit, want := range map[time.Duration]int{0: 15, time.Second: 60} {
		c, later := started(pace.Clock{MaxCatchUp: limit}), start.AddDate(500, 0, 0)
		assert.Equal(t, want, c.Advance(later))
		assert.Equal(t, time.Duration(want)*time.Second/60, c.Elapsed())
		assert.Equal(t, 1, c.Advance(later.Add(tick)))
	}
}

func TestAJumpBackwardsCostsOneRefresh(t *testing.T) {
	c, earlier := started(pace.Clock{}), start.Add(-time.Hour)
	assert.Zero(t, c.Advance(earlier))
	assert.Zero(t, c.Elapsed())
	assert.Equal(t, 1, c.Advance(earlier.Add(tick)))
}

func TestOnlyACoupleOfOwedTicksAreMadeUp(t *testing.T) {
	for owed, want := range map[int]int{-5: 1, 1: 2, 100: 3} {
		c := started(pace.Clock{})
		c.Owe(owed)
		assert.Equal(t, want, c.Advance(start.Add(tick)), "owed %d", owed)
	}
}

func TestSenselessSettingsMeanTheDefaults(t *testing.T) {
	for _, c := range []pace.Clock{{Rate: -1}, {MaxCatchUp: -1}, {Factor: -1}, {Factor: math.NaN()}} {
		assert.Equal(t, 6, started(c).Advance(start.Add(6*tick)), "%+v", c)
	}
}

func TestDilationBringsABufferToItsTargetWithoutOvershoot(t *testing.T) {
	for _, d := range []pace.Dilation{{}, {Target: 5, Gain: 0.1, Max: 0.2}} {
		set := d.WithDefaults()
		for _, from := range []float64{-10, 30} {
			depth := from
			for range 1000 {
				require.InDelta(t, 1, d.Factor(depth), set.Max+1e-12)
				depth += 1/d.Factor(depth) - 1
				require.GreaterOrEqual(t, (depth-set.Target)*(from-set.Target), -1e-9)
			}
			assert.InDelta(t, set.Target, depth, 0.01)
		}
	}
}

func TestASecondOfDecayOrSmoothingIsTheSameAtEveryRefreshRate(t *testing.T) {
	for _, hz := range rates {
		speed, position, dt := 1.0, 0.0, time.Second/time.Duration(hz)
		for range hz {
			speed *= pace.Decay(0.95, dt)
			position += (1 - position) * pace.Smooth(0.02, dt)
		}
		assert.InEpsilon(t, math.Pow(0.95, 60), speed, 1e-6, "%d Hz", hz)
		assert.InEpsilon(t, 1-math.Pow(0.98, 60), position, 1e-6, "%d Hz", hz)
	}
}

func TestTimeThatRunsBackwardsMovesNothing(t *testing.T) {
	assert.Equal(t, 1.0, pace.Decay(0.5, -time.Hour))
	assert.Zero(t, pace.Smooth(0.5, -time.Hour))
	var b pace.Blend
	b.At(1, 3, 3, 0, tick)
	assert.Equal(t, 3.0, b.At(2, 3, 3, 0, -time.Hour))
}

func TestBlendAddsNothingToAPathThatIsNotCorrected(t *testing.T) {
	fall := func(tick int64) float64 { return float64(tick * tick) }
	for _, hz := range rates {
		var b pace.Blend
		c, at := started(pace.Clock{}), int64(1)
		for i := range hz {
			at += int64(c.Advance(refresh(i+1, hz)))
			want := fall(at-1) + (fall(at)-fall(at-1))*c.Alpha()
			require.InDelta(t, want, b.At(at, fall(at-1), fall(at), c.Alpha(), c.Elapsed()), 1e-9, "%d Hz", hz)
		}
	}
}

func TestBlendHidesACorrectionAndThenLetsItShow(t *testing.T) {
	for _, previous := range []float64{0, 10} { // of the last tick alone, or of earlier ones too
		for _, alpha := range []float64{0, 0.4, 1} {
			var b pace.Blend
			before := b.At(5, 0, 0, alpha, tick)
			assert.InDelta(t, before, b.At(5, previous, 10, alpha, 0), 1e-9, "previous %v, alpha %v", previous, alpha)
			assert.InDelta(t, 10, b.At(6, 10, 10, alpha, time.Second), 0.01)
		}
	}
}

func TestBlendShowsTeleportsAndSeeksAtOnce(t *testing.T) {
	for next, b := range map[int64]pace.Blend{6: {Snap: 5}, 2: {}, 100: {}} {
		b.At(5, 0, 0, 1, tick)
		assert.Equal(t, 10.0, b.At(next, 10, 10, 1, tick), "tick %d", next)
	}
}
