package fixed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/fixed"
)

func TestATimerTakesItsSecondsAtEveryTickRate(t *testing.T) {
	for rate := 1; rate <= 240; rate++ {
		for _, seconds := range []int{1, 90} {
			dt, ticks := fixed.Ratio(1, rate), 0
			for left := fixed.Int(seconds); left > 0; left = fixed.Countdown(left, dt) {
				ticks++
			}
			assert.Equal(t, seconds*rate, ticks)
			assert.Equal(t, seconds*rate, fixed.Ticks(fixed.Int(seconds), dt))
		}
	}
	assert.Zero(t, fixed.Countdown(0, fixed.One))
	assert.Zero(t, fixed.Ticks(-fixed.One, fixed.One))
	assert.Equal(t, math.MaxInt32, fixed.Ticks(fixed.One, 0))
}
