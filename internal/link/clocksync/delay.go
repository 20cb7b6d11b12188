package clocksync

import (
	"math"
	"time"
)

const (
	// MaxDelay is the longest input delay, in ticks.
	MaxDelay = 96

	// lateShare is how many inputs may be late because packets in a row were lost.
	lateShare = 0.001
	// The delay goes up soon, as the match is stuttering, and down only when sure.
	raiseAfter, lowerAfter = 300 * time.Millisecond, 4 * time.Second
)

// Latency returns how much less than the input delay the two depths are on
// average: one trip, and the wait of an input for the refresh that sends it.
func (l *Link) Latency(p *Pulse) float64 {
	ours, theirs := l.refreshes(p)
	return max(l.trip, 0)/2/p.Tick.Seconds() + (ours+theirs)/4 - 0.5
}

// refreshes returns the ticks in a refresh, here and there.
func (l *Link) refreshes(p *Pulse) (ours, theirs float64) {
	return float64(p.Refresh) / float64(p.Tick), float64(l.theirs.Refresh) / 16
}

// SafeDepth returns the depth at which the peer almost never waits for this
// one's inputs: enough for jitter, for a run of losses, and for refreshes that
// bunch ticks together at either end.
func (l *Link) SafeDepth(p *Pulse) float64 {
	const phase = 0.9 // the two peers' ticks do not coincide, and the delay is rounded
	refresh := max(l.refreshes(p))
	depth := phase + 1.5*l.spread + max(refresh-1, 0)
	if loss := min(float64(l.theirs.Loss)/512, 0.4); loss > lateShare {
		resend := max(refresh, min(1, float64(ResendAfter)/float64(p.Tick)))
		depth += (math.Log(lateShare)/math.Log(loss) - 1) * resend
	}
	return depth
}

// UsualDepth returns the depth at which most of this peer's inputs are in time.
func (l *Link) UsualDepth() float64 { return 0.5 + l.spread }

// ResendAfter is the longest that a member stays silent, however slow its ticks.
const ResendAfter = 40 * time.Millisecond

// Delay follows the input delay that the links ask for, without flapping.
type Delay struct {
	Ticks int

	rising bool
	since  time.Duration // when Ticks was last right, or wrong the other way
}

// Set changes the delay at once.
func (d *Delay) Set(ticks float64) { d.Ticks = whole(ticks) }

// Follow moves towards the ticks wanted now.
func (d *Delay) Follow(ticks float64, now time.Duration) {
	want := whole(ticks)
	rising, patience := want > d.Ticks, lowerAfter
	if rising {
		patience = raiseAfter
	}
	switch {
	case want == d.Ticks || rising != d.rising:
		d.rising, d.since = rising, now
	case now-d.since < patience:
	case rising:
		d.Ticks = want
	default: // a tick at a time, as each is one on which no input is sampled
		d.Ticks--
		d.since = now - lowerAfter + raiseAfter
	}
}

func whole(ticks float64) int { return int(min(max(math.Round(ticks), 0), MaxDelay)) }
