package hello

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// grace is how long a peer that is in the room but has not had its say holds
	// up the start of a match.
	grace = time.Second
	// earlierGrace is the same for a peer that arrived earlier, and so may have a match.
	earlierGrace = 5 * time.Second
	// founderFresh is how lately a peer must have been heard to start with it.
	founderFresh = 600 * time.Millisecond
)

// Gathers reports whether a contact waits to play on this peer's terms.
func (c *Contact) Gathers(now time.Duration) bool {
	return c.Fresh(now) && c.Status.Phase == Gathering && c.Status.Seats > 0 && c.Differs == nil && c.Refused == 0
}

// Candidate reports whether a contact could start a match with this peer now.
func (c *Contact) Candidate(now time.Duration) bool {
	return c.Gathers(now) && now-c.Heard < founderFresh
}

// Latecomer reports whether a contact that gathers on other terms arrived after a
// player who has this peer's, or after one who has yet to say. self is 0 for a spectator.
func (r *Room) Latecomer(odd *Contact, self transport.Peer, now time.Duration) bool {
	earlier := func(c *Contact) bool {
		return c.Peer < odd.Peer && (c.Gathers(now) || c.Present && c.Nonce == 0 && now-c.Since < 2*grace)
	}
	return odd.Status.Phase == Gathering && (self != 0 && self < odd.Peer || slices.ContainsFunc(r.Contacts, earlier))
}

// Leader returns who is to start the match: the lowest of self and the candidates
// that may. self is 0 for a peer that may not. It returns 0 if there is none, or while
// a peer that may know better has yet to speak. Leading ends with the start; after it
// no peer is special.
func (r *Room) Leader(self transport.Peer, now time.Duration) transport.Peer {
	leader := self
	for _, c := range r.Contacts {
		waited := now - max(c.Since, c.Heard)
		if c.unanswering(now) && (waited < grace || c.Peer < self && waited < earlierGrace) {
			return 0
		}
		if c.Candidate(now) && !c.Status.JoinOnly {
			leader = min(cmp.Or(leader, c.Peer), c.Peer)
		}
	}
	return leader
}

// unanswering reports whether a contact is there, and may have a match that it is not telling of.
func (c *Contact) unanswering(now time.Duration) bool {
	return c.Present && (c.Nonce == 0 || c.Status.Phase == Playing && !c.Fresh(now))
}

// Doubt returns that of a match which this peer would start now.
func (r *Room) Doubt(self transport.Peer, now time.Duration) Doubt {
	unheard := self - 1 // of the earlier arrivals
	for _, c := range r.Contacts {
		if c.unanswering(now) {
			return Unanswered
		}
		if c.Peer < self && c.Fresh(now) {
			unheard--
		}
	}
	if unheard > 0 {
		return OutOfReach
	}
	return NoDoubt
}

// Founders returns the candidates to start with, for a leader that has seats of
// its own, and whether it is time to. Those that do not fit come later, or never.
func (r *Room) Founders(self transport.Peer, seats int, maxTrip, now time.Duration) (founders []*Contact, start bool) {
	undecided := false
	for _, c := range r.Contacts {
		if !c.Candidate(now) || seats+int(c.Status.Seats) > int(r.Terms.MaxPlayers) {
			continue
		}
		if c.Distance(maxTrip) == roster.Near && c.Status.Leader == self {
			founders, seats = append(founders, c), seats+int(c.Status.Seats)
		} else {
			undecided = undecided || now-c.Since < grace
		}
	}
	return founders, seats >= int(r.Terms.Players) && !undecided
}
