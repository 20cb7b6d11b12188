package sequencer

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// applicant is a client's latest Apply.
type applicant struct {
	session.Address
	sequenced.Apply
	who          roster.Identity
	since, heard time.Duration
}

// readApplicant returns the applicant that a packet's body describes, or nil if that is unsound.
func readApplicant(from session.Address, body []byte, now time.Duration) *applicant {
	const longestVersion = 96
	a := &applicant{Address: from, since: now, heard: now}
	if sequenced.ApplyCodec.Decode(&a.Apply, body) != nil {
		return nil
	}
	t := &a.Terms
	soundTerms := t.Mode.Sequenced() && len(t.Version) <= longestVersion && t.Reserve >= 0 &&
		1 <= t.TickRate && t.TickRate <= terms.MaxTickRate && 1 <= t.Players && t.Players <= t.MaxPlayers
	soundSeats := a.Seats <= book.MaxLocal && book.SoundSeats(a.Named, int(t.MaxPlayers)) && (len(a.Named) == 0 || len(a.Named) == int(a.Seats))
	if !soundTerms || !soundSeats || a.Timeout < session.InterruptAfter || a.Timeout > time.Hour || a.Place.Step < 0 {
		return nil
	}
	a.who = roster.Identity{Peer: from.Peer, Nonce: from.Nonce, Badge: a.Secret.Badge()}
	return a
}

func (a *applicant) watches() bool { return a.Seats == 0 }

func (a *applicant) request() roster.Request {
	return roster.Request{Identity: a.who, Count: int(a.Seats), Seats: a.Named}
}

// admission returns the event that gives the applicant some seats.
func (a *applicant) admission(seats []instep.Player) book.Event {
	return book.Event{Kind: book.Admit, Admitted: []book.Member{{Identity: a.who, Seats: seats, Timeout: a.Timeout}}}
}
