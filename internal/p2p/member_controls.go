package p2p

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// This file is what the game's loop can ask a member to do to the match.

// inControl reports whether this peer has a say in the match.
func (m *member) inControl() bool { return m.Shown() && !m.Failed() && !m.ending() }

// Pause stops the match, unless it stands still already.
func (m *member) Pause() {
	if m.inControl() {
		m.pauser.pause()
	}
}

// Unpause ends a pause, whoever began it, or the one that this member has asked for.
func (m *member) Unpause() {
	if m.inControl() {
		m.pauser.unpause()
	}
}

// AskSpeed writes a note that changes the speed of play.
func (m *member) AskSpeed(speed terms.Speed) error {
	m.direct(ledger.Note{Kind: ledger.NoteSpeed, Live: terms.Live{Speed: speed}}, speed == m.Live.Speed)
	return nil
}

// AskLock writes a note that locks or opens the free seats.
func (m *member) AskLock(locked bool) error {
	m.direct(ledger.Note{Kind: ledger.NoteLock, Live: terms.Live{Locked: locked}}, locked == m.Live.Locked)
	return nil
}

// direct writes a note on the live terms in place of any of its kind that has yet to
// ride. One that says what is so already is needed only to undo another.
func (m *member) direct(note ledger.Note, alreadySo bool) {
	if alreadySo && m.ledger.Confirmed() >= m.directedBy {
		return
	}
	m.author.withdraw(note.Kind)
	m.author.addNote(note)
	if !alreadySo {
		m.directedBy = m.own.Stream.Horizon() + instep.Tick(len(m.author.notes))
	}
}

// fitSpeed makes the input delay and the guesses cover as much time at the present speed as at the normal one.
func (m *member) fitSpeed() {
	m.window = m.policy.Window(m.Live.Speed)
	m.pacer.resetDelay()
}

// Kick writes a note that removes the peer that holds a seat. If that peer is silent,
// the note cannot be confirmed, and the voter puts it out instead.
func (m *member) Kick(seat instep.Player) error {
	if !m.inControl() {
		return errNoSeat(seat)
	}
	holder := m.ledger.Roster.Holder(seat)
	switch {
	case holder == nil:
		return fmt.Errorf("instep: cannot kick player %d: nobody holds that seat", seat)
	case holder.ID == m.own.ID:
		return fmt.Errorf("instep: cannot kick player %d: it is local; to leave, Close the session", seat)
	}
	m.author.addNote(ledger.Note{Kind: ledger.NoteKick, Member: holder.ID, Applicant: ledger.Applicant{Identity: holder.Identity}})
	m.linkTo(holder.Peer).kicked = true
	return nil
}
