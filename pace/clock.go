package pace

import (
	"math"
	"time"
)

const (
	// slack is how far, in ticks, the phase may stray outside a tick before a
	// refresh that lasts about a whole number of ticks runs one more or fewer.
	// It keeps timing noise from showing as judder.
	slack = 0.3
	// centring draws the phase of such refreshes to the middle of a tick, where
	// noise has the most room. It changes the speed by less than 0.2%.
	centring = 0.002
	// maxOwed is how many ticks that could not run are made up for later.
	maxOwed = 2
)

// Clock says how many fixed steps are due at each refresh. The zero Clock runs
// at 60 ticks a second: a setting that is not above 0 means its default.
type Clock struct {
	// Rate is the ticks per second. The default is 60.
	Rate int
	// MaxCatchUp is the most time that one Advance accounts for. Time beyond it is
	// dropped, so a long freeze is not followed by a longer one. The default is
	// 250 ms.
	MaxCatchUp time.Duration
	// Factor scales a tick's duration, above 1 for slower. See [Dilation]. The default
	// is 1.
	Factor float64
	// Speed multiplies Rate, for slow motion and fast forward. The default is 1.
	Speed float64

	started bool
	last    time.Time
	elapsed time.Duration
	phase   float64 // ticks due and not yet handed out
}

// Advance moves the clock to now and returns the number of ticks to run. The
// first call only starts it. Time that runs backwards counts as none.
func (c *Clock) Advance(now time.Time) int {
	if !c.started {
		c.started, c.last, c.phase = true, now, 0.5
		return 0
	}
	c.elapsed = min(max(now.Sub(c.last), 0), positive(c.MaxCatchUp, 250*time.Millisecond))
	c.last = now

	ticks := float64(c.elapsed) * 1e-9 * float64(positive(c.Rate, 60)) * positive(c.Speed, 1)
	c.phase += ticks / positive(c.Factor, 1)
	usual := math.Floor(ticks + 0.5)
	if left := c.phase - usual; usual > 0 && math.Abs(ticks-usual) < slack && -slack < left && left < 1+slack {
		c.phase = left + (0.5-left)*centring
		return int(usual)
	}
	due := int(max(c.phase, 0))
	c.phase -= float64(due)
	return due
}

func positive[T ~int | ~int64 | ~float64](setting, otherwise T) T {
	if setting > 0 {
		return setting
	}
	return otherwise
}

// Owe hands back ticks that were due but could not run. The next Advance
// returns a couple of them again; the rest of the time is lost.
func (c *Clock) Owe(ticks int) { c.phase += float64(min(max(ticks, 0), maxOwed)) }

// Elapsed returns the time that the last Advance accounted for.
func (c *Clock) Elapsed() time.Duration { return c.elapsed }

// Phase returns the time since the last tick that ran, in ticks. It is Alpha
// before that is limited to the range 0 to 1.
func (c *Clock) Phase() float64 { return c.phase }

// Alpha returns how far now lies between the last two states, from 0 to 1.
func (c *Clock) Alpha() float64 { return min(max(c.phase, 0), 1) }
