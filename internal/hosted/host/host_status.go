package host

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// This file is what the game's loop can ask of a host.

func (h *host) Activity() instep.Phase {
	if h.status == hosted.Starting {
		return instep.PhaseGathering
	}
	return instep.PhaseRunning
}

func (h *host) Measure(stats *instep.Stats) {
	stats.TargetDepth = h.Config.Dilation.Target
	players := 0
	for _, g := range h.guests {
		peer := h.LinkStats(g.Peer, g.seats, &g.timing)
		stats.Peers = append(stats.Peers, peer)
		if g.watches() {
			continue
		}
		players++
		if players == 1 || peer.LocalDepth < stats.Depth {
			stats.Depth = peer.LocalDepth
		}
	}
}

// Awaited returns 0, as a host waits for nobody.
func (*host) Awaited() transport.Peer { return 0 }

func (h *host) Local() []instep.Player {
	if !h.Shown() {
		return nil
	}
	return h.table.local
}

func (h *host) Alpha() float64 {
	if h.Halted() {
		return 1
	}
	return h.Clock.Alpha()
}

func (h *host) Previous() state.Value { return h.Timeline.Previous() }

// Interpolated returns the last two states: the host has no need to draw the past.
func (h *host) Interpolated() (from, to state.Value, alpha float64) {
	return h.Previous(), h.Game.Live(), h.Alpha()
}

func (h *host) Rewound(seat instep.Player) uint16 {
	if g := h.table.holder(seat); g != nil {
		return g.rewinder.steps
	}
	return 0
}

func (h *host) Guessed(seat instep.Player) int64 {
	if g := h.table.holder(seat); g != nil {
		return g.buffer.guessed
	}
	return 0
}

func (h *host) Pause() {
	if h.status == hosted.Running && !h.Failed() {
		h.setStatus(hosted.Paused)
		h.TellPaused(h.Tick(), h.table.ownSeat())
	}
}

func (h *host) Unpause() {
	if h.status != hosted.Paused || h.Failed() {
		return
	}
	h.setStatus(hosted.Running)
	h.TellUnpaused()
	h.forgetLeads()
	h.stopAwaiting()
}

func (h *host) AskSpeed(speed terms.Speed) error {
	h.wanted.Speed = speed
	return nil
}

func (h *host) AskLock(locked bool) error {
	h.wanted.Locked = locked
	return nil
}

func (h *host) Seating() []replay.SavedSeat { return h.table.seating(h.banned) }

func (h *host) Kick(seat instep.Player) error {
	g := h.table.holder(seat)
	if g == nil || h.Failed() {
		return fmt.Errorf("authority: cannot kick player %d: no client holds that seat", seat)
	}
	h.drop(g, instep.Kicked)
	return nil
}
