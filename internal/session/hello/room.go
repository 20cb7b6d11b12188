// Package hello is how the peers of a room learn of each other.
//
// A peer greets every other that it is not playing with, up to ten times a second,
// with its terms and its status. That one message starts a match, names a
// mismatch, shows a latecomer where to turn, and lets the sides of a split meet.
//
// A hello counts only if it echoes a recent one of the receiver's. So it proves
// that the link works both ways, and none from an earlier session is believed.
package hello

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const (
	// MaxContacts is the most peers of a room that a session takes notice of.
	MaxContacts = 512

	// maxEchoAge is how old the hello that a valid one echoes may be.
	maxEchoAge = 4 * time.Second
	// freshFor is how long a status is believed.
	freshFor = 1800 * time.Millisecond
	// tripSamples is how many round trips are timed before one is held against a peer.
	tripSamples = 5
)

// message is the body of a hello. It follows the protocol version and both nonces. Those three never move,
// so that any two releases can tell each other that they differ.
type message struct {
	Stamp, Echo, Hold time.Duration // the sender's time; the latest Stamp it has; how long ago it came
	Refusal           roster.Refusal
	Terms             terms.Terms
	Status            Status
}

var messageCodec = wire.Codec[message]()

// Room is one session's view of its room.
type Room struct {
	Nonce    wire.Nonce
	Terms    *terms.Terms
	Resumes  uint32     // the Game of this peer's Save, which is a term for those who have one
	Contacts []*Contact // ascending by Peer
	// Lapsed is when the session last left time out. A round trip that began before is not timed.
	Lapsed time.Duration

	in, out message
}

// Contact returns the contact for a peer, or nil.
func (r *Room) Contact(peer transport.Peer) *Contact {
	if i, found := r.search(peer); found {
		return r.Contacts[i]
	}
	return nil
}

func (r *Room) search(peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(r.Contacts, peer, func(c *Contact, p transport.Peer) int { return cmp.Compare(c.Peer, p) })
}

func (r *Room) meet(peer transport.Peer, now time.Duration) *Contact {
	i, found := r.search(peer)
	if !found {
		if len(r.Contacts) >= MaxContacts {
			return nil
		}
		r.Contacts = slices.Insert(r.Contacts, i, &Contact{Peer: peer, Since: now, seenAt: now, greeted: now - slowest})
	}
	return r.Contacts[i]
}

// Sync brings the contacts in line with the peers that the Conn can reach.
func (r *Room) Sync(peers []transport.Peer, now time.Duration) {
	if slices.EqualFunc(r.Contacts, peers, func(c *Contact, p transport.Peer) bool { return c.Present && c.Peer == p }) {
		return
	}
	r.Contacts = slices.DeleteFunc(r.Contacts, func(c *Contact) bool {
		_, c.Present = slices.BinarySearch(peers, c.Peer)
		return !c.Present && now-c.seenAt > maxEchoAge
	})
	for _, p := range peers {
		if c := r.meet(p, now); c != nil {
			c.Present = true
		}
	}
}

// GreetSoon has every contact greeted soon, as this peer's status has changed.
func (r *Room) GreetSoon() {
	for _, c := range r.Contacts {
		c.news = true
	}
}

// Greet returns a hello for a contact, built in buf.
func (r *Room) Greet(buf []byte, c *Contact, status *Status, now time.Duration) []byte {
	c.greeted, c.news = now, false
	c.unanswered++
	r.out = message{Stamp: now, Echo: c.seenStamp, Hold: now - c.seenAt, Terms: *r.Terms, Status: *status}
	if c.seen == c.Nonce {
		r.out.Refusal = c.Refused
	}
	buf = binary.LittleEndian.AppendUint16(append(buf[:0], byte(wire.KindHello)), wire.Protocol)
	buf = binary.LittleEndian.AppendUint64(buf, uint64(r.Nonce))
	buf = binary.LittleEndian.AppendUint64(buf, uint64(c.seen))
	return wire.Seal(messageCodec.Append(buf, &r.out), 0)
}

// Receive takes a hello, and reports whether it was well-formed. wait is how
// long a round trip spends waiting for updates.
func (r *Room) Receive(from transport.Peer, packet []byte, now, wait time.Duration) bool {
	body, ok := wire.Open(packet, 0)
	in := wire.NewReader(body)
	protocol, nonce, echoed := in.Uint16(), wire.Nonce(in.Uint64()), wire.Nonce(in.Uint64())
	h := &r.in
	if protocol != wire.Protocol {
		*h = message{Echo: now, Status: Status{Seats: 1}}
	} else if messageCodec.Decode(h, in.Rest()) != nil || max(len(h.Status.Members), len(h.Status.Arrivals)) > instep.MaxSeats || h.Status.Phase > Gone {
		return false
	}
	if !ok || !in.OK() || nonce == 0 {
		return false
	}
	c := r.meet(from, now)
	if c == nil || nonce == c.seen && h.Stamp < c.seenStamp {
		return c != nil
	}
	farewell := nonce == c.Nonce && h.Status.Phase == Gone // which need not prove that the link still works
	valid := echoed == r.Nonce && h.Echo <= now && (h.Echo > now-maxEchoAge || farewell)
	if nonce != c.Nonce && valid && h.Echo < c.echo {
		return true // a straggler from before the nonce that is known
	}
	c.news = c.news || !valid || nonce != c.Nonce
	c.seen, c.seenStamp, c.seenAt = nonce, h.Stamp, now
	c.unanswered, c.knowsUs, c.watches = 0, echoed == r.Nonce, h.Status.Seats == 0
	if valid {
		r.believe(c, nonce, protocol, now, wait)
	}
	return true
}

func (r *Room) believe(c *Contact, nonce wire.Nonce, protocol uint16, now, wait time.Duration) {
	h := &r.in
	if nonce != c.Nonce {
		c.Nonce, c.Since, c.Refused, c.trips = nonce, now, roster.Welcome, 0
	}
	members := append(c.Status.Members[:0], h.Status.Members...)
	arrivals := append(c.Status.Arrivals[:0], h.Status.Arrivals...)
	c.Status, c.Refusal, c.Heard, c.echo = h.Status, h.Refusal, now, h.Echo
	c.Status.Members, c.Status.Arrivals = members, arrivals
	c.Sequencer = h.Terms.Mode == terms.Sequencer

	switch {
	case protocol != wire.Protocol:
		c.Differs = []state.Difference{{Path: "protocol", A: strconv.Itoa(wire.Protocol), B: strconv.Itoa(int(protocol))}}
	case r.Terms.Mode == terms.Sequencer || c.Sequencer && r.Terms.Mode.Sequenced():
		c.Differs = nil // a sequencer has no terms of its own, and compares those of its clients
	default:
		c.Differs = r.Terms.Compare(&h.Terms)
	}
	if theirs := h.Status.Save.Game; r.Resumes != 0 && theirs != 0 && theirs != r.Resumes {
		c.Differs = append(c.Differs, state.Difference{Path: "the saved game", A: fmt.Sprintf("match %08x", r.Resumes), B: fmt.Sprintf("match %08x", theirs)})
	}
	if trip := now - h.Echo - h.Hold - wait; c.trips == 0 || trip < c.trip && h.Echo >= r.Lapsed {
		c.trip = trip
	}
	c.trips++
}

// Renew gives this peer a new nonce. Answers given to the old one lapse.
func (r *Room) Renew(nonce wire.Nonce) {
	r.Nonce = nonce
	for _, c := range r.Contacts {
		c.Refusal = roster.Welcome
	}
	r.GreetSoon()
}
