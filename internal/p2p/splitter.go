package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
)

// outrunPatience is how long a member waits for what another has confirmed to be forwarded.
const outrunPatience = 2 * time.Second

// splitter reads the hellos of peers that a member does not hear as members. If
// one plays the same match without it, the match has split, and the side that
// ranks lower gives way.
type splitter struct {
	driver *session.Driver
	match  *match
	mesh   *mesh

	seatedAt   time.Duration // when this member took its seats
	caughtUpAt time.Duration // when no member was last ahead of it and out of its reach
}

// strongerSide returns a member of a side that this one must give way to, or nil.
// It freezes the members that have moved on, or that play on a weaker side.
func (s *splitter) strongerSide() *hello.Contact {
	if s.match.ending() {
		return nil
	}
	ahead := s.outrunBy()
	if ahead == nil {
		s.caughtUpAt = s.driver.Now()
	} else if s.driver.Now()-s.caughtUpAt > outrunPatience {
		return ahead
	}
	for _, c := range s.driver.Room.Contacts {
		if s.givesWayTo(c) {
			return c
		}
	}
	return nil
}

func (s *splitter) givesWayTo(c *hello.Contact) bool {
	l := s.mesh.linkTo(c.Peer)
	if c.Nonce == 0 || c.Heard <= s.seatedAt || l != nil && (l.heardNow() || c.Heard <= l.since) {
		return false
	}
	movedOn := l != nil && !c.Stays(l.track.Nonce)
	if movedOn && c.Heard > l.heardDirectly { // its goodbye was lost
		if c.Status.Phase != hello.Gone && c.Status.Badge == l.track.Badge {
			s.mesh.dropReturned(l)
		}
		l.Stance = vote.Frozen
		l = nil
	}

	theirs := &c.Status
	playsWithout := s.match.playable(c) && theirs.Steady && !theirs.Counts(s.driver.Room.Nonce)
	mayNotKnowYet := l != nil && theirs.Tick < s.mesh.own.Admitted
	if !playsWithout || mayNotKnowYet || !s.match.hasPlayed(c) {
		return false
	}
	if s.outranked(theirs, l != nil && l.counted()) {
		return true
	}
	if l != nil {
		s.mesh.dropReturned(l)
	}
	return false
}

// outrunBy returns a member that has confirmed inputs which this one lacks, and
// whose owner is gone. If that member came later, by a snapshot, it has not got
// them to forward.
func (s *splitter) outrunBy() *hello.Contact {
	tick := s.match.ledger.Confirmed()
	lacks := func(l *link) bool {
		return l.Stance >= vote.Suspect && !l.track.Stream.Closed() && l.track.Stream.Horizon() <= tick
	}
	if !slices.ContainsFunc(s.mesh.links, lacks) {
		return nil
	}
	for _, l := range s.mesh.links {
		c := s.driver.Room.Contact(l.Peer)
		if l.counted() && l.Stance == vote.Heard && l.confirmed > tick && c != nil && c.Nonce == l.track.Nonce {
			return c
		}
	}
	return nil
}

// outranked reports whether this member should give way to another side. If it
// still counts on that side, it has not played a tick without it, and has no
// history of its own to defend in a tie.
func (s *splitter) outranked(theirs *hello.Status, countsOnThem bool) bool {
	var ours, others hello.Rank
	var kept []wire.Nonce
	ours.Add(s.driver.Self, s.mesh.own.Seats)
	for _, l := range s.mesh.links {
		if l.counted() && (l.heardNow() || !theirs.Counts(l.track.Nonce)) {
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
