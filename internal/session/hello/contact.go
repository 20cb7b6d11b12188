package hello

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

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

	seen      wire.Nonce    // the nonce in its latest hello, valid or not
	seenStamp time.Duration // the stamp in that hello
	seenAt    time.Duration // when that hello came
	echo      time.Duration // the echo in its latest valid hello
	greeted   time.Duration // when it was last sent a hello
	news      bool          // it should be sent one soon
	trip      time.Duration // the quickest round trip
	trips     int           // how many round trips have been timed
}

// Fresh reports whether the contact's Status is to be believed.
func (c *Contact) Fresh(now time.Duration) bool {
	return c.Nonce != 0 && c.Present && now-c.Heard < freshFor
}

// Distance compares the quickest round trip with a limit, of which 0 is none.
func (c *Contact) Distance(limit time.Duration) roster.Distance {
	switch {
	case limit == 0 || c.trips > 0 && c.trip <= limit:
		return roster.Near
	case c.trips >= tripSamples:
		return roster.Far
	}
	return roster.Unmeasured
}

// Mismatch returns the error that names how the contact's terms differ.
func (c *Contact) Mismatch() error { return &instep.MismatchError{Peer: c.Peer, Terms: c.Differs} }

// RoundTrip returns the quickest round trip.
func (c *Contact) RoundTrip() time.Duration { return max(c.trip, 0) }

// Refuse sets this peer's answer to the contact, and reports whether it is new.
func (c *Contact) Refuse(why roster.Refusal) bool {
	changed := c.Refused != why
	c.Refused, c.news = why, c.news || changed
	return changed
}

// Due reports whether it is time to greet a contact. seeking says that this
// peer has no seat or feeder yet.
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
