// Package lobby is how the peers of a room learn of each other.
//
// A peer greets every other that it is not playing with, several times a second,
// with its terms and its status. That one message starts a match, names a
// mismatch, shows a latecomer where to turn, and lets the sides of a split meet.
//
// A hello counts only if it echoes a recent one of the receiver's. So it proves
// that the link works both ways, and none from an earlier session is believed.
package lobby

import (
	"cmp"
	"encoding/binary"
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

	// The pace of hellos: in answer to news, while either end seeks a seat, and otherwise.
	greetNews, greetSeeking, greetIdle = 20 * time.Millisecond, 100 * time.Millisecond, 400 * time.Millisecond
	// maxEchoAge is how old the hello that a valid one echoes may be.
	maxEchoAge = 3 * time.Second
	// freshFor is how long a status is believed.
	freshFor = 1800 * time.Millisecond
	// tripSamples is how many round trips are timed before one is held against a peer.
	tripSamples = 5
)

// hello follows the protocol version and both nonces. Those three never move,
// so that any two releases can tell each other that they differ.
type hello struct {
	Stamp, Echo, Hold time.Duration // the sender's time; the latest Stamp it has; how long ago it came
	Refusal           roster.Refusal
	Terms             terms.Terms
	Status            Status
}

var helloCodec = wire.Codec[hello]()

// Contact is another peer in the room.
type Contact struct {
	Peer    transport.Peer
	Nonce   wire.Nonce // 0 until a valid hello has come
	Status  Status
	Differs []state.Difference // the terms that it does not share
	Refusal roster.Refusal     // its answer to this peer
	Refused roster.Refusal     // this peer's answer to it
	Present bool               // the Conn can reach it
	Since   time.Duration      // when its nonce was learnt, or else it appeared
	Heard   time.Duration

	seen      wire.Nonce // in its latest hello, valid or not
	seenStamp time.Duration
	seenAt    time.Duration
	echo      time.Duration // in its latest valid one
	greeted   time.Duration
	news      bool
	trip      time.Duration // the quickest
	trips     int
}

// Fresh reports whether the contact's Status is to be believed.
func (c *Contact) Fresh(now time.Duration) bool {
	return c.Nonce != 0 && c.Present && now-c.Heard < freshFor
}

// Within reports whether the quickest round trip is within a limit, of which 0
// is none, and whether enough have been timed to say so.
func (c *Contact) Within(limit time.Duration) (within, known bool) {
	within = limit == 0 || c.trips > 0 && c.trip <= limit
	return within, within || c.trips >= tripSamples
}

// RoundTrip returns the quickest round trip.
func (c *Contact) RoundTrip() time.Duration { return max(c.trip, 0) }

// Refuse sets this peer's answer to the contact, and reports whether it is new.
func (c *Contact) Refuse(why roster.Refusal) bool {
	changed := c.Refused != why
	c.Refused, c.news = why, c.news || changed
	return changed
}

// Lobby is one session's view of its room.
type Lobby struct {
	Nonce    wire.Nonce
	Terms    *terms.Terms
	Contacts []*Contact // ascending by Peer

	in, out hello
}

// Contact returns the contact for a peer, or nil.
func (l *Lobby) Contact(peer transport.Peer) *Contact {
	if i, found := l.search(peer); found {
		return l.Contacts[i]
	}
	return nil
}

func (l *Lobby) search(peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(l.Contacts, peer, func(c *Contact, p transport.Peer) int { return cmp.Compare(c.Peer, p) })
}

func (l *Lobby) meet(peer transport.Peer, now time.Duration) *Contact {
	i, found := l.search(peer)
	if !found {
		if len(l.Contacts) >= MaxContacts {
			return nil
		}
		l.Contacts = slices.Insert(l.Contacts, i, &Contact{Peer: peer, Since: now, seenAt: now, greeted: now - greetIdle})
	}
	return l.Contacts[i]
}

// Sync brings the contacts in line with the peers that the Conn can reach.
func (l *Lobby) Sync(peers []transport.Peer, now time.Duration) {
	if slices.EqualFunc(l.Contacts, peers, func(c *Contact, p transport.Peer) bool { return c.Present && c.Peer == p }) {
		return
	}
	l.Contacts = slices.DeleteFunc(l.Contacts, func(c *Contact) bool {
		_, c.Present = slices.BinarySearch(peers, c.Peer)
		return !c.Present && now-c.seenAt > maxEchoAge
	})
	for _, p := range peers {
		if c := l.meet(p, now); c != nil {
			c.Present = true
		}
	}
}

// Announce has every contact greeted soon, as this peer's status has changed.
func (l *Lobby) Announce() {
	for _, c := range l.Contacts {
		c.news = true
	}
}

// Due reports whether it is time to greet a contact. seeking says that this
// peer has no seat or sponsor yet.
func (c *Contact) Due(now time.Duration, seeking bool) bool {
	every := greetIdle
	switch {
	case c.news:
		every = greetNews
	case seeking || c.Status.Phase <= Following && c.Status.Seats > 0:
		every = greetSeeking
	}
	return c.Present && now-c.greeted >= every
}

// Greet returns a hello for a contact, built in buf.
func (l *Lobby) Greet(buf []byte, c *Contact, status *Status, now time.Duration) []byte {
	c.greeted, c.news = now, false
	l.out = hello{Stamp: now, Echo: c.seenStamp, Hold: now - c.seenAt, Terms: *l.Terms, Status: *status}
	if c.seen == c.Nonce {
		l.out.Refusal = c.Refused
	}
	buf = binary.LittleEndian.AppendUint16(append(buf[:0], byte(wire.KindHello)), wire.Protocol)
	buf = binary.LittleEndian.AppendUint64(buf, uint64(l.Nonce))
	buf = binary.LittleEndian.AppendUint64(buf, uint64(c.seen))
	return wire.Seal(helloCodec.Append(buf, &l.out), 0)
}

// Receive takes a hello, and reports whether it was well-formed. wait is how
// long a round trip spends waiting for updates.
func (l *Lobby) Receive(from transport.Peer, packet []byte, now, wait time.Duration) bool {
	body, ok := wire.Open(packet, 0)
	r := wire.NewReader(body)
	protocol, nonce, echoed := r.Uint16(), wire.Nonce(r.Uint64()), wire.Nonce(r.Uint64())
	h := &l.in
	if protocol != wire.Protocol {
		*h = hello{Echo: now, Status: Status{Seats: 1}}
	} else if helloCodec.Decode(h, r.Rest()) != nil || len(h.Status.Members) > instep.MaxSeats || h.Status.Phase > Gone {
		return false
	}
	if !ok || !r.OK() || nonce == 0 {
		return false
	}
	c := l.meet(from, now)
	if c == nil || nonce == c.seen && h.Stamp < c.seenStamp {
		return c != nil
	}
	valid := echoed == l.Nonce && h.Echo <= now && h.Echo > now-maxEchoAge
	if nonce != c.Nonce && valid && h.Echo < c.echo {
		return true // a straggler from before the nonce that is known
	}
	c.news = c.news || !valid || nonce != c.Nonce
	c.seen, c.seenStamp, c.seenAt = nonce, h.Stamp, now
	if valid {
		l.believe(c, nonce, protocol, now, wait)
	}
	return true
}

func (l *Lobby) believe(c *Contact, nonce wire.Nonce, protocol uint16, now, wait time.Duration) {
	h := &l.in
	if nonce != c.Nonce {
		c.Nonce, c.Since, c.Refused, c.trips = nonce, now, roster.Welcome, 0
	}
	members := append(c.Status.Members[:0], h.Status.Members...)
	c.Status, c.Refusal, c.Heard, c.echo = h.Status, h.Refusal, now, h.Echo
	c.Status.Members = members

	if protocol != wire.Protocol {
		c.Differs = []state.Difference{{Path: "protocol", A: strconv.Itoa(wire.Protocol), B: strconv.Itoa(int(protocol))}}
	} else {
		c.Differs = l.Terms.Compare(&h.Terms)
	}
	if trip := now - h.Echo - h.Hold - wait; c.trips == 0 || trip < c.trip {
		c.trip = trip
	}
	c.trips++
}

// Renew gives this peer a new nonce. Answers given to the old one lapse.
func (l *Lobby) Renew(nonce wire.Nonce) {
	l.Nonce = nonce
	for _, c := range l.Contacts {
		c.Refusal = roster.Welcome
	}
	l.Announce()
}
