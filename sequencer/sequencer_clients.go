package sequencer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// This file is how a sequencer deals with clients, in either role.

// answer sends an answer, if the budget allows. The client will ask again.
func (s *Sequencer) answer(to *session.Address, a *sequenced.Answer) {
	if s.station.Allows(to.Peer, budget.Input, 0) || s.station.Budget.Path(to.Peer).Idle() {
		s.station.PostSealed(to.Peer, budget.Vote, wire.Pack(s.station.Buf, wire.KindAnswer, to.Out, sequenced.AnswerCodec, a))
	}
}

// refuse turns an applicant away. agreed and from are, for a mismatch, the terms that it lacks and who has them.
func (s *Sequencer) refuse(a *applicant, why roster.Refusal, agreed *terms.Terms, from transport.Peer) {
	answer, err := sequenced.Answer{Visit: a.Visit, Advice: sequenced.Refused, Refusal: why}, why.Err()
	if why == roster.Mismatch {
		answer.Terms, answer.Peer = []terms.Terms{*agreed}, from
		err = &instep.MismatchError{Peer: a.Peer, Terms: agreed.Compare(&a.Terms)}
	}
	if c := s.station.Room.Contact(a.Peer); c != nil && c.Refuse(why) {
		s.config.Logger.Info("refused a peer", "peer", a.Peer, "reason", err)
		s.events.Push(instep.Refused{Peer: a.Peer, Err: err})
	}
	s.answer(&a.Address, &answer)
}

// screen returns why an applicant can have no match here, whichever is running.
func (s *Sequencer) screen(a *applicant) roster.Refusal {
	c := s.station.Room.Contact(a.Peer)
	switch {
	case !s.config.serves(&a.Terms):
		return roster.OverLimit
	case a.Match != 0 && slices.Contains(s.finished, a.Match):
		return roster.Over
	case a.Match == 0 && c != nil && c.Distance(s.config.MaxLatency) == roster.Far:
		return roster.TooFar
	}
	return roster.Welcome
}

// measured reports whether an applicant is known to be within Config.MaxLatency, or is in the match already.
func (s *Sequencer) measured(a *applicant) bool {
	c := s.station.Room.Contact(a.Peer)
	return a.Match != 0 || c != nil && c.Distance(s.config.MaxLatency) == roster.Near
}

// gone reports whether a client has said goodbye.
func (s *Sequencer) gone(who *session.Address) bool {
	c := s.station.Room.Contact(who.Peer)
	return c != nil && c.Nonce == who.Nonce && c.Status.Phase == hello.Gone
}

// serve answers a Want for a blob, whose key has been read.
func (s *Sequencer) serve(to session.Address, key transfer.Key, blob *transfer.Blob, want *wire.Reader) {
	s.station.Serve(to.Peer, key, blob, want, func(chunk []byte) { s.station.Post(&to, budget.Bulk, chunk) })
}

// dismiss tells a client whose Up belongs to no visit to apply again, and reports whether that was sound.
func (s *Sequencer) dismiss(from *session.Address, body []byte) bool {
	var up sequenced.Up
	if !up.Parse(body) {
		return false
	}
	s.answer(from, &sequenced.Answer{Visit: up.Visit, Advice: sequenced.Unknown})
	return true
}

// helloPace returns the pace of hellos to a contact that is not a guest.
func helloPace(c *hello.Contact) time.Duration {
	if c.Nonce == 0 || c.Status.Phase <= hello.Following {
		return hello.Seeking
	}
	return hello.Rare
}

// dismissRepeat reports whether an applicant asks for a visit that it has had, and if so
// tells it to ask for another.
func (s *Sequencer) dismissRepeat(a *applicant) bool {
	last := s.granted[a.Peer]
	repeats := last.nonce == a.Nonce && a.Visit <= last.number
	if repeats {
		s.answer(&a.Address, &sequenced.Answer{Visit: a.Visit, Advice: sequenced.Unknown})
	}
	return repeats
}
