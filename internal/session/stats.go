package session

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/transport"
)

// Stats returns the session's figures.
func (d *Driver) Stats() instep.Stats {
	stats := instep.Stats{
		Phase: d.phase(), Hash: d.hash, Dilation: cmp.Or(d.Clock.Factor, 1),
		Rollbacks: d.Timeline.Rollbacks, Rerun: d.Timeline.Rerun,
		LastRollback: d.Tally.lastRollback, DeepestRollback: d.Tally.deepestRollback,
		Refreshes: d.Tally.refreshes, Waits: d.Tally.waits,
		PacketsSent: d.traffic.packetsSent, BytesSent: d.traffic.bytesSent,
		PacketsReceived: d.traffic.packetsReceived, BytesReceived: d.traffic.bytesReceived,
		PacketsDropped: d.traffic.packetsDropped,
	}
	d.source.Measure(&stats)
	return stats
}

func (d *Driver) phase() instep.Phase {
	activity := d.source.Activity()
	switch {
	case d.ended:
		return instep.PhaseEnded
	case d.Failed():
		return instep.PhaseFailed
	case activity == instep.PhaseGathering || activity == instep.PhaseLoading:
		return activity
	case d.paused:
		return instep.PhasePaused
	case activity == instep.PhaseRunning && d.Tally.waiting(d.Now()):
		return instep.PhaseWaiting
	}
	return activity
}

// LinkStats returns what is known of the link to a peer that holds some seats.
func (d *Driver) LinkStats(peer transport.Peer, players []instep.Player, l *clocksync.Link) instep.PeerStats {
	return instep.PeerStats{
		Peer: peer, Players: slices.Clone(players), Interrupted: d.Interrupted(peer),
		RoundTrip: l.RoundTrip(), Jitter: l.Jitter(), Loss: l.Loss(), Depth: l.Remote, LocalDepth: l.Local,
	}
}
