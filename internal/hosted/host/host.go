// Package host runs the one true game of a hosted match. It takes inputs from
// its clients, never waits for any, and sends each what it may know.
package host

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/record"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// Host is the session of the peer in charge.
type Host struct {
	hosted.Node

	seats      []seat
	claims     roster.Claims
	local      []instep.Player
	guests     []*guest    // ascending by Peer
	applicants []applicant // likewise
	retired    map[transport.Peer]wire.Nonce
	banned     roster.Bans

	seed     uint64
	begun    bool // the first seats are given out
	status   hosted.Status
	statusAt time.Duration
	done     bool // Ended has been emitted

	row      game.Row // of the last tick
	input    []byte
	bulletin bulletin
	frames   snapshot.Pool
	shared   *snapshot.Frame // the latest that every client may see
	period   instep.Tick     // of the last round of snapshots
	recorder record.Recorder

	command hosted.Command
	update  hosted.Update
	join    hosted.Join
	bye     hosted.Bye
}

// New returns a host that waits for its players.
func New(g game.Game, conn transport.Conn, s hosted.Settings) (*Host, error) {
	h := &Host{seats: make([]seat, s.MaxPlayers), claims: make(roster.Claims, s.MaxPlayers), retired: map[transport.Peer]wire.Nonce{}}
	h.recorder = record.New(s.Record, &h.Queue)
	err := h.Init(g, conn, s, h.watch)
	h.Status.Phase = lobby.Playing
	return h, err
}

// Update exchanges packets and runs the ticks that are due.
func (h *Host) Update(now time.Time) error {
	if h.Err != nil {
		return h.Err
	}
	due := h.Advance(now)
	h.Receive(h.handle)
	if h.ChoresDue() {
		h.watchGuests()
		h.admit()
		h.greet()
	}
	if h.begun {
		h.play(due)
		h.publish()
	}
	return h.Err
}

// handle reports whether a packet was sound and had any business here.
func (h *Host) handle(packet transport.Packet) bool {
	kind := wire.KindOf(packet.Data)
	if g := h.guest(packet.From); g != nil {
		if body, ok := wire.Open(packet.Data, g.In); ok {
			return h.takeFrom(g, kind, body)
		}
	}
	c := h.Lobby.Contact(packet.From)
	if c == nil || c.Nonce == 0 || c.Differs != nil {
		return false
	}
	from := h.AddressOf(c.Peer, c.Nonce)
	switch body, ok := wire.Open(packet.Data, from.In); {
	case !ok || kind != wire.KindJoin && kind != wire.KindCommand:
		return false
	case c.Refused != roster.Welcome || h.retired[c.Peer] == c.Nonce || kind == wire.KindCommand:
		h.dismiss(&from, hosted.Bye{Refusal: c.Refused}, 1)
		return true
	default:
		return h.takeJoin(&from, body)
	}
}

func (h *Host) dismiss(to *node.Address, bye hosted.Bye, copies int) {
	h.bye = bye
	for range copies {
		h.Send(to.Peer, wire.Pack(h.Buf, wire.KindBye, to.Out, hosted.ByeCodec, &h.bye))
	}
}

func (h *Host) fail(err error) {
	if h.Err != nil {
		return
	}
	h.Logger.Info("session ends", "peer", h.Self, "reason", err)
	h.Err = err
	for _, g := range h.guests {
		h.dismiss(&g.Address, hosted.Bye{Closed: true}, node.Goodbyes)
	}
}

// Close ends the match for everyone, and completes the replay.
func (h *Host) Close() error {
	h.fail(instep.ErrClosed)
	h.recorder.Flush(h.Timeline.Settled())
	return h.recorder.Close()
}

func (h *Host) emit(e instep.Event) {
	h.Queue.Push(e)
	h.recorder.Note(e)
}

// Tick returns the next tick to run.
func (h *Host) Tick() instep.Tick { return h.Timeline.Tick() }

// Confirmed is Tick: whatever the host runs is final.
func (h *Host) Confirmed() instep.Tick { return h.Tick() }

// Local returns the host's own seats, once the match has started.
func (h *Host) Local() []instep.Player {
	if h.status == hosted.Starting {
		return nil
	}
	return h.local
}

// Alpha returns how far now lies between the previous state and the current one.
func (h *Host) Alpha() float64 {
	if h.status != hosted.Running {
		return 1
	}
	return h.Clock.Alpha()
}

// Previous returns the state one tick before the game's current one.
func (h *Host) Previous() state.Value { return h.Timeline.Previous() }

// Interpolated returns the last two states: the host has no need to draw the past.
func (h *Host) Interpolated() (from, to state.Value, alpha float64) {
	return h.Previous(), h.Game.State(), h.Alpha()
}

// Rewound returns the amount, in game.LagSteps, that a seat's last input was given.
func (h *Host) Rewound(p instep.Player) uint16 {
	if g := h.holder(p); g != nil {
		return g.rewinder.steps
	}
	return 0
}

// Guessed returns for how many ticks the input of a seat's holder came too late.
func (h *Host) Guessed(p instep.Player) int64 {
	if g := h.holder(p); g != nil {
		return g.buffer.guessed
	}
	return 0
}

// Stats returns the session's figures.
func (h *Host) Stats() instep.Stats {
	stats := h.BaseStats()
	switch {
	case h.done:
		stats.Phase = instep.PhaseEnded
	case h.Err != nil:
		stats.Phase = instep.PhaseFailed
	case h.status == hosted.Starting:
		stats.Phase = instep.PhaseGathering
	case h.status == hosted.Paused:
		stats.Phase = instep.PhasePaused
	default:
		stats.Phase = instep.PhaseRunning
	}
	players := 0
	for _, g := range h.guests {
		peer := node.LinkStats(g.Peer, &g.link)
		peer.Players, peer.Interrupted = slices.Clone(g.seats), g.interrupted
		stats.Peers = append(stats.Peers, peer)
		if len(g.seats) > 0 {
			players++
			if players == 1 || peer.LocalDepth < stats.Depth {
				stats.Depth = peer.LocalDepth
			}
		}
	}
	return stats
}
