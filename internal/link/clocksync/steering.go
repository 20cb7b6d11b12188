package clocksync

import (
	"math"

	"github.com/instep-netcode/instep/pace"
)

const (
	// The rates, for each tick, at which a lasting lead is learnt, and shared drift shed.
	learn, unshare = 0.008, 0.02
	// maxDrift, in ticks of depth, makes up for clocks 5% apart at the default gain.
	maxDrift = 0.49
	// steady is the lead, in ticks, above which it is a jolt and not a drift.
	steady = 0.75
	// A lead of less than noisy times the jitter may be chance, and to chase it would
	// show as judder. It counts for less, down to the share gentlest.
	noisy, gentlest = 1.5, 0.4
)

// Steering evens out the depths between this peer and the others.
//
// A clock that runs fast needs a lasting slowdown, and the controller alone gives
// one only for a lasting lead, which would leave that peer with more than its
// share of rollbacks. So the drift is learnt, and added to what the controller sees.
type Steering struct {
	drift                float64
	links                int
	leads, drifts, noise float64 // sums over the links added
	// Slow averages, of the drift and of how far the phase is from mid-tick.
	lasting, offCentre float64
}

// Add counts a link towards the next Factor.
func (s *Steering) Add(l *Link) {
	s.links++
	s.noise += l.spread
	s.leads += (l.Remote - l.Local) / 2
	s.drifts += float64(l.theirs.Drift) / 256
}

// Factor returns the factor on a tick's duration that the links added since the
// last call ask for. ticks is how many have passed in play since then.
func (s *Steering) Factor(d pace.Dilation, ticks float64) float64 {
	each := 1 / float64(max(s.links, 1))
	lead := s.leads * each
	if noise := noisy * s.noise * each; math.Abs(lead) < noise {
		lead *= clamp(math.Abs(lead)/noise, gentlest, 1)
	}
	if -steady < lead && lead < steady {
		// Drift that all peers share evens out nothing, and only changes the match's speed.
		shared := (s.drift + s.drifts) / float64(s.links+1)
		s.drift = clamp(s.drift+(lead*learn-shared*unshare)*ticks, -maxDrift, maxDrift)
	}
	s.links, s.leads, s.drifts, s.noise = 0, 0, 0, 0
	return d.Factor(d.Target + lead + s.drift)
}

// Drift returns the learnt drift as a report carries it.
func (s *Steering) Drift() int8 { return int8(math.Round(s.drift * 256)) }

// Phase returns the clock's phase as depths are to be measured with, after some
// ticks of time.
//
// Under a lasting drift the phase sweeps through the tick, and lingers in the
// clock's slack at one end: the opposite end on the other peer. Left in, that
// would pass for a lead of its own.
func (s *Steering) Phase(phase, ticks float64) float64 {
	const memory, noise = 400, 0.02 // ticks; a drift that is no more than jitter
	weight := ticks * (1.0 / memory)
	s.lasting += (s.drift - s.lasting) * weight
	s.offCentre += (phase - 0.5 - s.offCentre) * weight
	return phase - s.offCentre*clamp(math.Abs(s.lasting)*(1/noise)-1, 0, 1)
}
