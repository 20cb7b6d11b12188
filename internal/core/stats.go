package core

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/terms"
)

// waitShows is how long a stall lasts before the phase says so.
const waitShows = 150 * time.Millisecond

// counts is what a session tallies as it goes.
type counts struct {
	refreshes, waits int64
	lastRollback     int
	deepestRollback  int
	waiting          bool // the last tick that was due could not run
	waitingSince     time.Duration
	attempts         uint32 // at following
}

func (c *counts) note(now time.Duration, due, ran, stalled bool, rerun int) {
	c.refreshes++
	c.lastRollback, c.deepestRollback = rerun, max(c.deepestRollback, rerun)
	if stalled {
		c.waits++
	}
	if ran || !c.waiting {
		c.waitingSince = now
	}
	c.waiting = stalled || c.waiting && !due
}

// Stats returns the session's figures.
func (s *Session) Stats() instep.Stats {
	c, p := &s.counts, &s.port
	stats := instep.Stats{
		Phase: s.phase(), Hash: s.hash, Dilation: cmp.Or(s.clock.Factor, 1),
		Rollbacks: s.timeline.Rollbacks, Rerun: s.timeline.Rerun, LastRollback: c.lastRollback, DeepestRollback: c.deepestRollback,
		Refreshes: c.refreshes, Waits: c.waits,
		PacketsSent: p.packetsSent, BytesSent: p.bytesSent,
		PacketsReceived: p.packetsReceived, BytesReceived: p.bytesReceived, PacketsDropped: p.dropped,
	}
	switch {
	case s.member != nil:
		s.memberStats(&stats)
	case s.feed != nil:
		stats.Depth, stats.TargetDepth = s.feed.depth, s.watchDepth()
		stats.Peers = []instep.PeerStats{s.sponsorStats()}
	}
	return stats
}

func (s *Session) memberStats(stats *instep.Stats) {
	m := s.member
	stats.InputDelay, stats.TargetDepth = m.delay.Ticks, m.target
	for _, l := range m.links {
		if l.track.Stream.Closed() && !s.finish.final {
			continue
		}
		t := &l.timing
		if len(stats.Peers) == 0 || t.Remote < stats.Depth {
			stats.Depth = t.Remote
			if s.policy.Mode == terms.Rollback || s.policy.InputDelay != instep.AutoDelay {
				stats.TargetDepth = (t.Remote + t.Local) / 2
			}
		}
		stats.Peers = append(stats.Peers, instep.PeerStats{
			Peer: l.peer, Players: l.track.Seats.Players(),
			RoundTrip: t.RoundTrip(), Jitter: t.Jitter(), Loss: t.Loss(), Depth: t.Remote, LocalDepth: t.Local,
			Relayed: l.heard-l.direct >= quietAfter && l.met, Interrupted: s.interrupted&l.track.Seats != 0,
		})
	}
}

func (s *Session) sponsorStats() instep.PeerStats {
	f := s.feed
	stats := instep.PeerStats{Peer: f.sponsor.peer, LocalDepth: f.depth, Interrupted: s.pulse.Now-f.heard >= interruptAfter}
	if c := s.lobby.Contact(f.sponsor.peer); c != nil {
		stats.RoundTrip = c.RoundTrip()
		for _, m := range c.Status.Members {
			if m.Nonce == f.nonce {
				stats.Players = m.Seats.Players()
			}
		}
	}
	return stats
}

func (s *Session) phase() instep.Phase {
	switch {
	case s.finish.done && !s.finish.desynced:
		return instep.PhaseEnded
	case s.err != nil:
		return instep.PhaseFailed
	case !s.shown && s.feed == nil:
		return instep.PhaseGathering
	case s.awaitsUnpause():
		return instep.PhasePaused
	case !s.shown || s.desyncs.repair != nil:
		return instep.PhaseLoading
	case s.paused != 0:
		return instep.PhasePaused
	case s.counts.waiting && s.pulse.Now-s.counts.waitingSince >= waitShows:
		return instep.PhaseWaiting
	}
	return instep.PhaseRunning
}
