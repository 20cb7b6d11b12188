package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/terms"
)

const (
	// catchUp is the most ticks beyond those due that one update runs.
	catchUp = 16
	// watchBuffer is how far behind its feed a spectator plays. The feed advances
	// in steps, with the members' reports, and this covers the loss of one.
	watchBuffer = 200 * time.Millisecond
	// currentFor is how long after a member's last packet its depth says
	// something about clocks, and not about an outage.
	currentFor = 150 * time.Millisecond
)

// pace steers the clock, and returns how many ticks to try for in this update.
func (s *Session) pace(due int) int {
	if s.halted() || s.ended() {
		s.Clock.Factor = 1
		return 0
	}
	ticks := float64(s.Clock.Elapsed()) / float64(s.Pulse.Tick)
	position := float64(s.timeline.Tick()) + float64(due)
	m := s.member
	if m != nil && s.ledger.Confirmed() >= m.track.From {
		s.steer(position+m.steering.Phase(s.Clock.Phase(), ticks), ticks)
		return due
	}

	ready := int(min(s.ledger.Horizon()-s.timeline.Tick(), 1<<20))
	if s.match.Spectate {
		return s.watch(due, ready, position+s.Clock.Phase(), ticks)
	}
	if m != nil {
		m.delay.Set(s.wantedDelay())
	}
	return max(due, min(ready, due+catchUp)) // a latecomer hurries to the present
}

// steer evens out the depths between this member and the others.
func (s *Session) steer(position, ticks float64) {
	m := s.member
	for _, l := range m.links {
		if s.Pulse.Now-l.heard < currentFor && l.met && l.counted() && s.ledger.Confirmed() > l.track.From {
			l.timing.Observe(float64(l.track.Stream.Horizon()+1)-position, ticks) // with the one about to be used
			m.steering.Add(&l.timing)
		}
	}
	if s.stall.on {
		ticks = 0 // no clock can be blamed for a stall
	}
	s.Clock.Factor = m.steering.Factor(s.match.Dilation, ticks)
}

// adjustDelay follows the links, if the input delay is automatic.
func (s *Session) adjustDelay() {
	if s.policy.InputDelay == instep.AutoDelay {
		s.member.delay.Follow(s.wantedDelay(), s.Pulse.Now)
	}
}

// wantedDelay returns the input delay that serves the worst link.
func (s *Session) wantedDelay() float64 {
	m := s.member
	m.target = s.match.Dilation.Target
	if s.policy.InputDelay != instep.AutoDelay {
		return float64(s.policy.InputDelay)
	}
	var delay float64
	for _, l := range m.links {
		if !l.counted() || !l.timing.Measured() {
			continue
		}
		depth := l.timing.UsualDepth()
		if s.policy.Mode == terms.Lockstep {
			depth = max(s.match.Dilation.Target, l.timing.SafeDepth(&s.Pulse))
		}
		if need := l.timing.Latency(&s.Pulse) + depth; need > delay {
			delay, m.target = need, depth
		}
	}
	return delay
}

func (s *Session) watchDepth() float64 {
	return s.match.Dilation.Target + float64(watchBuffer)/float64(s.Pulse.Tick)
}

// watch paces a spectator: smoothly behind its buffer, or fast if far behind.
func (s *Session) watch(due, ready int, position, ticks float64) int {
	f, target := s.feed, s.watchDepth()
	backlog := int(min(f.stable-s.timeline.Tick(), 1<<20))
	f.starving = f.starving || ready < due
	if f.starving {
		// Fill up again first, or every late packet would show. But a feed that
		// has stopped growing, at a pause or the end, is played out.
		if float64(backlog) < target && s.Pulse.Now-f.grew < watchBuffer {
			return 0
		}
		f.starving, f.depth = false, float64(backlog)
	}
	if excess := backlog - due - int(2*target); excess > 0 {
		f.depth = target
		return min(due+min(excess+int(target), catchUp), max(ready, due))
	}
	const memory = 30 // ticks
	f.depth += (float64(f.stable) - position - f.depth) * min(ticks/memory, 1)
	d := s.match.Dilation
	s.Clock.Factor = d.Factor(d.Target + (target-f.depth)/4)
	return due
}
