package client

import (
	"cmp"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// This file is what the game's loop can ask of a client.

func (c *client) Activity() instep.Phase {
	switch {
	case !c.Shown():
		return instep.PhaseLoading
	case c.predictor.waiting || c.Interrupted(c.host.Peer):
		return instep.PhaseWaiting
	}
	return instep.PhaseRunning
}

func (c *client) Measure(stats *instep.Stats) {
	host := c.LinkStats(c.host.Peer, nil, &c.timing)
	stats.Depth, stats.TargetDepth = host.Depth, cmp.Or(c.dilation.Target, c.Config.Dilation.Target)
	stats.InputDelay = int(c.predictor.lag)
	stats.Peers = []instep.PeerStats{host}
}

func (c *client) Local() []instep.Player {
	if !c.Shown() {
		return nil
	}
	return c.seats
}

func (c *client) Alpha() float64 {
	switch p := &c.predictor; {
	case !p.active():
		return c.visitor.Alpha()
	case p.waiting || p.hold > 0 || c.Timeline.Tick() >= c.Timeline.Over():
		return 1
	}
	return c.Clock.Alpha()
}

// Previous returns the state one tick before the game's current one or, without
// prediction, the snapshot before.
func (c *client) Previous() state.Value {
	if !c.predictor.active() {
		return c.visitor.Previous()
	}
	return c.Timeline.Previous()
}

// Rewound returns the amount that a seat had in the newest snapshot.
func (c *client) Rewound(seat instep.Player) uint16 {
	if !c.Shown() || seat < 0 || int(seat) >= len(c.predictor.last) {
		return 0
	}
	return c.predictor.last[seat].lag
}
