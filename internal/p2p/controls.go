package p2p

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// inControl reports whether this peer has a say in the match.
func (s *Session) inControl() bool { return s.member != nil && s.shown && s.err == nil && !s.ending() }

// Pause stops the match on the same tick everywhere.
func (s *Session) Pause() {
	if !s.inControl() || s.ledger.Pause.On() {
		return
	}
	m := s.member
	m.unpauseAsked = false
	if !m.pauseAsked {
		m.pauseAsked = true
		m.notes = append(m.notes, ledger.Note{Kind: ledger.NotePause, Pauses: s.ledger.Pause.Count})
	}
}

// Unpause ends a pause, whoever began it.
func (s *Session) Unpause() {
	if s.inControl() {
		s.member.unpauseAsked = s.member.pauseAsked
		s.ledger.Pause.Lift(s.ledger.Pause.At)
	} else if s.awaitsUnpause() {
		s.feed.Unpause = s.ledger.Pause.At
	}
}

// awaitsUnpause reports whether this peer is held up on its way to a seat by a pause.
func (s *Session) awaitsUnpause() bool {
	return s.feed != nil && s.feed.Seats > 0 && s.feed.Loaded && s.ledger.Pause.On()
}

// Kick removes the peer that holds a seat and refuses its token from then on.
func (s *Session) Kick(p instep.Player) error {
	if !s.inControl() {
		return fmt.Errorf("instep: cannot kick player %d: this peer holds no seat in a running match", p)
	}
	holder := s.ledger.Roster.Holder(p)
	switch {
	case holder == nil:
		return fmt.Errorf("instep: cannot kick player %d: nobody holds that seat", p)
	case holder.ID == s.member.track.ID:
		return fmt.Errorf("instep: cannot kick player %d: it is local; to leave, Close the session", p)
	}
	if note := (ledger.Note{Kind: ledger.NoteKick, Member: holder.ID}); !slices.Contains(s.member.notes, note) {
		s.member.notes = append(s.member.notes, note)
	}
	return nil
}

// SetInputDelay changes this peer's input delay to a number of ticks, or to instep.AutoDelay.
func (s *Session) SetInputDelay(ticks int) error {
	if err := checkDelay(ticks); err != nil {
		return err
	}
	s.policy.InputDelay = ticks
	if s.member != nil {
		s.member.delay.Set(s.wantedDelay())
	}
	return nil
}

func checkDelay(ticks int) error {
	if ticks == instep.AutoDelay {
		return nil
	}
	return terms.Within("InputDelay", ticks, 0, clocksync.MaxDelay)
}

// Token returns the secret to give as Match.Token after a restart.
func (s *Session) Token() string { return s.match.Token }
