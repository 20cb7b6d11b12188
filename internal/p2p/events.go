package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// This file turns what the ledger says into the events of the game's loop.

// showMatch tells the game's loop that its struct now holds the match.
func (m *match) showMatch(local []instep.Player) {
	m.first = nil
	m.Show(local)
	m.TellLive(m.Confirmed())
	m.tellUnpause()
	if _, told := m.PausedAt(); !told && m.ledger.Pause.On() {
		m.tellPause()
	}
}

// hideMatch stops telling the game's loop of ticks, until the state is one to show again.
func (m *match) hideMatch() {
	m.Hide()
	for _, t := range m.ledger.Tracks {
		m.ForgetSilence(t.Peer)
	}
}

// tellChange acts on something that a confirmed tick did.
func (m *match) tellChange(c ledger.Change, tick instep.Tick) {
	shown := m.Shown() && tick < m.Timeline.Over()
	switch c.Kind {
	case ledger.Removed:
		if shown { // no Left has ended the silence of one that was replaced, or never joined
			m.TellSilence(c.Track.Peer, c.Track.Players, false, 0)
		}
		m.ForgetSilence(c.Track.Peer)
	case ledger.Switched:
		m.SetLive(m.ledger.Live)
		m.TellLive(tick + 1)
	}
	if !shown {
		return
	}
	for _, p := range c.Seats.Players() {
		switch c.Kind {
		case ledger.Joined:
			m.Tell(instep.Joined{Tick: tick, Player: p, Peer: c.Peer})
		case ledger.Left:
			m.Tell(instep.Left{Tick: tick, Player: p, Peer: c.Peer, Reason: c.Why})
			m.ForgetSilence(c.Peer)
		}
	}
}

// pausesAfter reports whether the tick that was just confirmed began a pause.
func (m *match) pausesAfter(tick instep.Tick) bool {
	return m.ledger.Pause.At == tick+1 && !m.gameOver()
}

func (m *match) tellPause() {
	if m.Shown() {
		m.TellUnpaused() // a hold that a spectator has played past
		m.TellPaused(m.ledger.Pause.At, m.ledger.Pause.By)
	}
}

// tellUnpause tells the game's loop when the pause that it knows of is over.
func (m *match) tellUnpause() {
	pause := &m.ledger.Pause
	if at, told := m.PausedAt(); told && m.Shown() && !m.hold.on() && (!pause.On() || pause.At != at) {
		m.TellUnpaused()
	}
}

// tellSilences tells which members have gone silent or are back, given the seats that are silent now.
func (m *match) tellSilences(silent roster.Seats) {
	if !m.Shown() || m.finish.final {
		return
	}
	for _, t := range m.ledger.Tracks {
		m.TellSilence(t.Peer, t.Players, silent&t.Seats != 0, m.Config.Timeout-session.InterruptAfter)
	}
}

// silentSeats returns the seats that the game's loop believes to be silent.
func (m *match) silentSeats() (silent roster.Seats) {
	for _, t := range m.ledger.Tracks {
		if m.Interrupted(t.Peer) {
			silent |= t.Seats
		}
	}
	return silent
}
