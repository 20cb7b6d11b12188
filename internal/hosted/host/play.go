package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/replay"
)

// begin fixes who starts the match. Ticks run once they have loaded it.
func (h *Host) begin() {
	h.sit()
	h.begun, h.statusAt = true, h.Pulse.Now
	h.Game.Reseed(h.seed)
	for p := range h.seats {
		h.seats[p].founding = !h.seats[p].free()
		h.row = h.row.Add(instep.Empty, nil)
	}
}

// setStatus changes what the match is doing, and has every client told at once.
func (h *Host) setStatus(status hosted.Status) {
	h.status, h.statusAt, h.period = status, h.Pulse.Now, -1
}

// play runs the ticks that are due, whatever inputs have come.
func (h *Host) play(due int) {
	switch h.status {
	case hosted.Starting:
		if h.allHave(0) {
			h.start()
		}
	case hosted.Running:
		h.Counts.Refreshes++
		for ; due > 0 && h.status == hosted.Running && h.Err == nil; due-- {
			h.step()
		}
	case hosted.Over:
		if !h.done && h.allHave(h.Tick()) {
			h.done = true
			h.emit(instep.Ended{Tick: h.Tick() - 1, Hash: h.Counts.Hash})
		}
	}
}

// allHave reports whether every client has the snapshot of a tick, or has had
// Timeout to fetch it.
func (h *Host) allHave(tick instep.Tick) bool {
	return h.Pulse.Now-h.statusAt >= h.Timeout || !slices.ContainsFunc(h.guests, func(g *guest) bool { return g.snapshots.Acked() < tick })
}

func (h *Host) start() {
	h.setStatus(hosted.Running)
	h.recorder.Begin(replay.Header{
		Version: h.Version, Mode: terms.Authority.String(), TickRate: h.TickRate, Players: h.Players, MaxPlayers: h.MaxPlayers,
		Seed: h.seed, State: h.Game.State().Schema(), Input: h.Game.InputSchema(), Meta: h.RecordMeta, EveryHash: h.RecordEveryHash,
	}, 0, h.Timeline.Settled())
	h.emit(instep.Started{Seed: h.seed, Local: slices.Clone(h.local)})
}

func (h *Host) step() {
	tick := h.Tick()
	h.takeInputs(tick)
	if err := h.fillRow(); err != nil {
		h.fail(err)
		return
	}
	h.Timeline.Run(tick, h.row)
	for _, change := range h.bulletin.changes {
		h.emit(change.Event(tick))
	}
	h.Counts.Hash = h.Timeline.Confirm()
	h.Timeline.Forget(tick)
	h.recorder.Step(h.row, h.Counts.Hash, h.Timeline.Settled())
	h.circulate()

	if h.Timeline.Over() == tick+1 {
		h.setStatus(hosted.Over)
		h.Status.Phase = lobby.Ending
		h.recorder.End()
		h.recorder.Flush(h.Timeline.Settled())
	}
}

// takeInputs takes one input from each client's buffer.
func (h *Host) takeInputs(tick instep.Tick) {
	for i := len(h.guests) - 1; i >= 0; i-- {
		g := h.guests[i]
		b := &g.buffer
		if len(g.seats) == 0 {
			continue
		}
		if b.stream.Closed() && b.depth() == 0 {
			h.drop(g, instep.Quit)
			continue
		}
		b.advance(&h.Node)
		if b.faulty {
			h.drop(g, instep.Faulty)
			continue
		}
		if b.taken > 0 {
			g.link.Observe(float64(b.depth()), 1)
		}
		g.rewinder.follow(g.rewinder.age(&h.Node, tick, b, g.off|h.Off&hosted.LagCompensation), h.Ticks(h.MaxRewind))
	}
}

// fillRow moves each seat on by a tick.
func (h *Host) fillRow() (err error) {
	h.row, h.bulletin.changes = h.row[:0], h.bulletin.changes[:0]
	for p := range h.seats {
		s := &h.seats[p]
		input, lag, held := h.Game.Zero(), uint16(0), s.local || s.founding
		s.founding = false
		if g := s.guest; g != nil {
			// A latecomer joins with its first input; those who start the match, at once.
			held = held || s.status.Held() || g.buffer.taken > 0
			input, lag, g.joined = g.buffer.inputs[s.index], g.rewinder.steps, held
		} else if s.local {
			if h.input, err = h.Sample(h.input[:0], instep.Player(p)); err != nil {
				return err
			}
			input = h.input
		}

		s.status = hosted.NextStatus(s.status, held)
		if s.status == instep.Joining || s.status == instep.Leaving {
			h.bulletin.changes = append(h.bulletin.changes, hosted.Change{Player: uint8(p), Peer: h.claims[p].Peer, Left: !held, Reason: s.why})
		}
		h.row = h.row.AddLagged(s.status, input, lag)
	}
	return nil
}

// pausedBy returns the seat that a pause is put down to, or −1 if the host has none.
func (h *Host) pausedBy() instep.Player {
	if len(h.local) == 0 {
		return -1
	}
	return h.local[0]
}

// Pause stops the match.
func (h *Host) Pause() {
	if h.status == hosted.Running && h.Err == nil {
		h.setStatus(hosted.Paused)
		h.emit(instep.Paused{Tick: h.Tick(), By: h.pausedBy()})
		h.recorder.Flush(h.Timeline.Settled())
	}
}

// Unpause ends a pause.
func (h *Host) Unpause() {
	if h.status == hosted.Paused && h.Err == nil {
		h.setStatus(hosted.Running)
		h.emit(instep.Unpaused{Tick: h.Tick()})
		for _, g := range h.guests {
			g.rewinder.lead = hosted.Average{}
		}
	}
}
