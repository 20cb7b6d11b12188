package clocksync

import (
	"math"

	"github.com/instep-netcode/instep/pace"
)

const (
	// The rates, for each tick, at which a lasting lead is learnt and forgotten.
	learn, forget = 0.012, 0.0004
	// steady is the lead, in ticks, above which it is a jolt and not a drift.
	steady = 0.75
)

// Steering evens out the depths between this peer and the others.
//
// A clock that runs fast needs a lasting slowdown, and the controller alone gives
// one only for a lasting lead, which would leave that peer with more than its
// share of rollbacks. So the drift is learnt, and added to what the controller sees.
type Steering struct {
	drift float64
	// Slow averages, of the drift and of how far the phase is from mid-tick.
	lasting, offCentre float64
}

// Factor returns the factor on a tick's duration, given how many ticks this
// peer is ahead of the others and how many have passed since the last call.
func (s *Steering) Factor(d pace.Dilation, lead, ticks float64) float64 {
	if -steady < lead && lead < steady {
		s.drift += (lead*learn - s.drift*forget) * ticks
		s.drift = min(max(s.drift, -1), 1)
	}
	return d.Factor(d.Target + lead + s.drift)
}

// Phase returns the clock's phase as depths are to be measured with, after some
// ticks of time.
//
// Under a lasting drift the phase sweeps through the tick, and lingers in the
// clock's slack at one end: the opposite end on the other peer. Left in, that
// would pass for a lead of its own.
func (s *Steering) Phase(phase, ticks float64) float64 {
	const memory, noise = 400, 0.02 // ticks; a drift that is no more than jitter
	s.lasting += (s.drift - s.lasting) * ticks / memory
	s.offCentre += (phase - 0.5 - s.offCentre) * ticks / memory
	return phase - s.offCentre*min(max(math.Abs(s.lasting)/noise-1, 0), 1)
}

// Lead returns how many ticks this peer is ahead of the other.
func (l *Link) Lead() float64 { return (l.Remote - l.Local) / 2 }
