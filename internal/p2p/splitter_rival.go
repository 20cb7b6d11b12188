package p2p

import (
	"cmp"

	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// This file is how two matches that began apart in one room become one.

// strongerRival returns a member of another match that this one must give way to, or nil.
//
// Only a match that began in doubt gives way, and only if it is open and both fit in
// one. A stranger that makes up a match thus gains nothing that a seat would not give it.
func (s *splitter) strongerRival() *hello.Contact {
	book := s.match.ledger
	if book.Doubt == hello.NoDoubt || book.Live.Locked || s.match.ending() {
		return nil
	}
	for _, c := range s.driver.Room.Contacts {
		theirs := &c.Status
		rival := theirs.Match != s.match.id && s.match.playable(c) && theirs.Steady && !theirs.Locked && c.Refusal == roster.Welcome
		if rival && c.Refused == roster.Welcome && !book.Roster.Banned.Has(roster.Identity{Peer: c.Peer, Badge: theirs.Badge}) && s.givesWayToRival(theirs) {
			return c
		}
	}
	return nil
}

// givesWayToRival reports whether the other match began in less doubt, or else ranks higher.
func (s *splitter) givesWayToRival(theirs *hello.Status) bool {
	var ours hello.Rank
	for _, t := range s.match.ledger.Tracks {
		if !t.Stream.Closed() {
			ours.Add(t.Peer, t.Seats)
		}
	}
	others := theirs.Rank()
	fits := ours.Seats.Len()+others.Seats.Len() <= s.driver.Config.MaxPlayers
	sameSeed := theirs.Seed == s.match.Seed()
	doubt := s.match.ledger.Doubt.Against(sameSeed)
	return fits && doubt != hello.NoDoubt && s.mesh.steady() && cmp.Or(cmp.Compare(doubt, theirs.Doubt.Against(sameSeed)), others.Compare(ours)) > 0
}
