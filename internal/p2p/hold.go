package p2p

import "github.com/instep-netcode/instep"

// hold is a pause that began while a member was silent. No note can be confirmed
// then, so a hold is not in the log: it spreads by gossip, and the highest Count
// wins. It is plain data.
type hold struct {
	Count uint32 // odd while the match is held
	By    instep.Player
}

func (h hold) on() bool { return h.Count%2 == 1 }

// waiting reports whether the match is paused in either way. Nobody times out meanwhile.
func (m *match) waiting() bool { return (m.hold.on() || m.ledger.Pause.On()) && !m.ending() }

// tellHold tells the game's loop that a hold has stopped this peer, unless it knows of a pause.
func (m *match) tellHold() {
	if _, told := m.PausedAt(); !told && m.Shown() {
		m.TellPaused(m.Confirmed(), m.hold.By)
	}
}
