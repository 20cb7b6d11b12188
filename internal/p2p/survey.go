package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// This file reads the hellos of a room for a peer that has no seat in a match.

// mismatchLinger is how long a peer that is about to fail keeps saying why, if
// the other does not show that it knows.
const mismatchLinger = time.Second

// playable reports whether a contact is a member of a match that this peer could be in.
func (p *Peer) playable(c *hello.Contact) bool {
	return c.Status.Phase == hello.Playing && c.Differs == nil && c.Fresh(p.Now())
}

// closeEnough reports whether a peer that this one would depend on is known to
// be within MaxLatency, and fails the session if it is known not to be.
func (p *Peer) closeEnough(c *hello.Contact) bool {
	distance := c.Distance(p.Config.MaxLatency)
	if distance == roster.Far {
		p.Fail(instep.ErrLatency)
	}
	return distance == roster.Near
}

// obstacle returns why this peer cannot have a match in this room, if that is known.
func (p *Peer) obstacle() error {
	busy := false
	for _, c := range p.Room.Contacts {
		// Nobody gives up on a match because of a peer that only follows it.
		matters := c.Status.Phase == hello.Playing || c.Status.Phase == hello.Gathering && c.Status.Seats > 0
		if c.Nonce == 0 || !matters || p.Now()-c.Heard > 2*mismatchLinger {
			continue
		}
		switch {
		case c.Differs != nil && p.Outlasts(c):
		case c.Differs != nil && (c.Refusal == roster.Mismatch || p.Now()-c.Since > mismatchLinger):
			return c.Mismatch()
		case c.Refusal == roster.Busy:
			busy = true
		case c.Refusal.Err() != nil:
			return c.Refusal.Err()
		}
	}
	if busy {
		return instep.ErrFull
	}
	return nil
}

// chooseFeeder returns a suitable member of the best side in reach, or nil.
// Followers spread over that side's members, and each turn gives the next. A
// browser sends large things slowly, so it is chosen only if there is no other, or
// once each of the others has had its turn.
func (p *Peer) chooseFeeder(turn uint32, suitable func(*hello.Contact) bool) *hello.Contact {
	var best []*hello.Contact
	for _, c := range p.Room.Contacts {
		if c.Refusal != roster.Welcome || !suitable(c) {
			continue
		}
		order := 1
		if len(best) > 0 {
			order = c.Status.Rank().Compare(best[0].Status.Rank())
		}
		if order > 0 {
			best = best[:0]
		}
		if order >= 0 {
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		return nil
	}
	native := slices.DeleteFunc(slices.Clone(best), func(c *hello.Contact) bool { return p.InBrowser(c.Peer) })
	if len(native) > 0 && turn%uint32(len(native)+len(best)) < uint32(len(native)) {
		best = native
	}
	return best[(uint32(p.Self)+turn)%uint32(len(best))]
}

// owesHello reports whether a peer with no seat should greet a contact, at a pace.
// Spectators have nothing to say to each other, once each knows what the other is.
func (p *Peer) owesHello(c *hello.Contact, pace time.Duration) bool {
	if p.Config.Spectate && c.Watches() && !c.Asking() {
		return false
	}
	return c.Due(p.Now(), min(pace, c.Pace()))
}

// nativeFirst moves the peers that run in browsers to the back, as they send large things slowly.
func (p *Peer) nativeFirst(peers []transport.Peer) []transport.Peer {
	browsers := slices.DeleteFunc(slices.Clone(peers), func(peer transport.Peer) bool { return !p.InBrowser(peer) })
	return append(slices.DeleteFunc(peers, p.InBrowser), browsers...)
}
