package session

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/transport"
)

// This file is what a driver tells the game's loop about how the session goes.

// Stats returns the session's figures.
func (d *Driver) Stats() instep.Stats {
	stats := instep.Stats{
		Phase: d.phase(), Hash: d.hash, Seed: d.Seed(), Speed: d.Clock.Speed, Locked: d.Live.Locked, Dilation: cmp.Or(d.Clock.Factor, 1),
		Rollbacks: d.Timeline.Rollbacks, Rerun: d.Timeline.Rerun,
		LastRollback: d.Tally.lastRollback, DeepestRollback: d.Tally.deepestRollback,
		Refreshes: d.Tally.refreshes, Waits: d.Tally.waits,
		PacketsSent: d.traffic.packetsSent, BytesSent: d.traffic.bytesSent,
		PacketsReceived: d.traffic.packetsReceived, BytesReceived: d.traffic.bytesReceived,
		PacketsDropped: d.traffic.packetsDropped,
		Uplink:         d.uplinkStats(), StepCost: d.Workload.cost,
	}
	stats.Bottleneck, stats.BottleneckPeer = d.bottleneck()
	d.source.Measure(&stats)
	return stats
}

func (d *Driver) uplinkStats() instep.UplinkStats {
	sent := &d.Budget.Sent
	return instep.UplinkStats{
		Capacity: d.Budget.Capacity(), Queue: d.Budget.Queue(),
		Inputs: sent[budget.Input] + sent[budget.Routine], Control: sent[budget.Vote] + sent[budget.Hello],
		Repairs: sent[budget.Repair], Feeds: sent[budget.Feed], Bulk: sent[budget.Bulk],
	}
}

// bottleneck returns what has lately held this session back, and whose that is.
func (d *Driver) bottleneck() (instep.Bottleneck, transport.Peer) {
	awaited := d.source.Awaited()
	path := d.Budget.Find(awaited)
	switch {
	case d.Workload.strained(d.Now()):
		return instep.BottleneckMachine, d.Self
	case path != nil && path.Slow && !path.Silent():
		return instep.BottleneckMachine, awaited
	case awaited == 0 || d.Now() >= d.Tally.waitedUntil && !d.Interrupted(awaited):
		return instep.BottleneckNone, 0
	case d.Budget.Narrow() && !d.Interrupted(awaited):
		return instep.BottleneckNetwork, d.Self
	}
	return instep.BottleneckNetwork, awaited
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
	stats := instep.PeerStats{
		Peer: peer, Players: slices.Clone(players), Interrupted: d.Interrupted(peer),
		RoundTrip: l.RoundTrip(), Jitter: l.Jitter(), Loss: l.Loss(), Depth: l.Remote, LocalDepth: l.Local,
	}
	if path := d.Budget.Find(peer); path != nil {
		stats.Queue = path.Queue()
	}
	return stats
}
