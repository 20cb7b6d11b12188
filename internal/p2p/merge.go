package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session/lobby"
)

// outrunPatience is how long a member waits for what a fellow has confirmed to be forwarded.
const outrunPatience = 2 * time.Second

// mergeSides reads the hellos of peers that this member does not hear as
// fellows. If one plays the same match without it, the match has split, and the
// side that ranks lower gives way.
func (s *Session) mergeSides() {
	if s.ending() {
		return
	}
	if c := s.outrunBy(); c == nil {
		s.member.abreast = s.Pulse.Now
	} else if s.Pulse.Now-s.member.abreast > outrunPatience {
		s.yield(c)
		return
	}
	for _, c := range s.Lobby.Contacts {
		l := s.linkTo(c.Peer)
		if c.Nonce == 0 || c.Heard <= s.member.since || l != nil && (l.met && l.Stance == vote.Heard || c.Heard <= l.since) {
			continue
		}
		if l != nil && (c.Nonce != l.track.Nonce || c.Status.Phase == lobby.Gone) && c.Heard > l.direct {
			l.Stance, l = vote.Frozen, nil // it has moved on, and its goodbye was lost
		}
		theirs := &c.Status
		if !s.playable(c) || !theirs.Steady || theirs.Counts(s.Lobby.Nonce) ||
			l != nil && theirs.Tick < s.member.track.Admitted || !s.vouched(c) {
			continue
		}
		if s.outranked(theirs, l != nil && l.counted()) {
			s.yield(c)
			return
		}
		if l != nil {
			l.Stance = vote.Frozen
		}
	}
}

// vouched reports whether a contact has held a seat in this match.
func (s *Session) vouched(c *lobby.Contact) bool {
	return c.Status.Match == s.matchID && c.Status.Proof == s.pass.Proof(c.Peer)
}

// outrunBy returns a fellow that has confirmed inputs which this member lacks,
// and whose owner is gone. If the fellow came later, by a snapshot, it has not
// got them to forward.
func (s *Session) outrunBy() *lobby.Contact {
	tick := s.ledger.Confirmed()
	lacks := func(l *link) bool {
		return l.Stance >= vote.Suspect && !l.track.Stream.Closed() && l.track.Stream.Horizon() <= tick
	}
	if !slices.ContainsFunc(s.member.links, lacks) {
		return nil
	}
	for _, l := range s.member.links {
		if c := s.Lobby.Contact(l.Peer); l.counted() && l.Stance == vote.Heard && l.confirmed > tick && c != nil && c.Nonce == l.track.Nonce {
			return c
		}
	}
	return nil
}

// outranked reports whether this member should give way to another side. If it
// still counts on that side, it has not played a tick without it, and has no
// history of its own to defend in a tie.
func (s *Session) outranked(theirs *lobby.Status, countsOnThem bool) bool {
	var ours, others lobby.Rank
	var kept []wire.Nonce
	ours.Add(s.Self, s.member.track.Seats)
	for _, l := range s.member.links {
		if l.counted() && (l.Stance == vote.Heard && l.met || !theirs.Counts(l.track.Nonce)) {
			ours.Add(l.Peer, l.track.Seats)
			kept = append(kept, l.track.Nonce)
		}
	}
	for _, m := range theirs.Members {
		if !m.Out && !slices.Contains(kept, m.Nonce) {
			others.Add(m.Peer, m.Seats)
		}
	}
	return others.Compare(ours) > 0 || countsOnThem && others.Peers == ours.Peers
}

// yield leaves this side of a split, to come back on the other as a late joiner.
func (s *Session) yield(to *lobby.Contact) {
	s.match.Logger.Info("giving way to the other side of a split", "peer", to.Peer)
	s.leave(wire.Lost)
	s.hide()
	s.member, s.sponsor = nil, sponsor{}
	s.Renew()
	s.follow(to)
}

// secede carries the match on alone, from the last state that this peer has.
func (s *Session) secede() {
	s.match.Logger.Info("the side that this peer gave way to is gone; playing on alone")
	s.Renew()
	s.ledger.Secede(s.applicant())
	s.desyncs, s.finish = desyncs{}, finish{}
	s.confirm()
	if s.ownTrack() == nil {
		s.fail(instep.ErrKicked)
		return
	}
	s.takeSeats()
	s.show()
}
