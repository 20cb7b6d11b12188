package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// waitShows is how long a stall lasts before the phase says so.
const waitShows = 150 * time.Millisecond

// stall is whether, and since when, the last tick that was due could not run.
type stall struct {
	on    bool
	since time.Duration
}

// count takes note of what one update did.
func (s *Session) count(due, ran, stalled bool, rerun int) {
	c := &s.Counts
	c.Refreshes++
	c.LastRollback, c.DeepestRollback = rerun, max(c.DeepestRollback, rerun)
	if stalled {
		c.Waits++
	}
	if ran || !s.stall.on {
		s.stall.since = s.Pulse.Now
	}
	s.stall.on = stalled || s.stall.on && !due
}

// Stats returns the session's figures.
func (s *Session) Stats() instep.Stats {
	stats := s.Figures()
	stats.Phase, stats.Rollbacks, stats.Rerun = s.phase(), s.timeline.Rollbacks, s.timeline.Rerun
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
		peer := node.LinkStats(l.Peer, t)
		peer.Players, peer.Interrupted = l.track.Seats.Players(), s.interrupted&l.track.Seats != 0
		peer.Relayed = l.heard-l.direct >= node.QuietAfter && l.met
		stats.Peers = append(stats.Peers, peer)
	}
}

func (s *Session) sponsorStats() instep.PeerStats {
	f := s.feed
	stats := instep.PeerStats{Peer: f.sponsor.Peer, LocalDepth: f.depth, Interrupted: s.Pulse.Now-f.heard >= node.InterruptAfter}
	if c := s.Lobby.Contact(f.sponsor.Peer); c != nil {
		stats.RoundTrip = c.RoundTrip()
		for _, m := range c.Status.Members {
			if m.Nonce == f.sponsor.Nonce {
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
	case s.stall.on && s.Pulse.Now-s.stall.since >= waitShows:
		return instep.PhaseWaiting
	}
	return instep.PhaseRunning
}
