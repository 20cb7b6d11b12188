package hello

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// The paces of hellos.
const (
	// Seeking is the pace while either end looks for a match, a seat or a feeder.
	Seeking = 100 * time.Millisecond
	// Idle keeps a status fresh.
	Idle = 400 * time.Millisecond
	// Rare only keeps the two ends from forgetting each other.
	Rare = slowest

	// A hello with news goes at once, and none waits longer than slowest.
	soonest, slowest = 20 * time.Millisecond, time.Second
	// backOffAfter is how many hellos go unanswered before the pace is halved.
	backOffAfter = 4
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

	Sequencer bool // it runs no game, and orders the inputs of those who do

	seen       wire.Nonce    // the nonce in its latest hello, valid or not
	seenStamp  time.Duration // the stamp in that hello
	seenAt     time.Duration // when that hello came
	echo       time.Duration // the echo in its latest valid hello
	greeted    time.Duration // when it was last sent a hello
	news       bool          // it should be sent one soon
	unanswered int           // how many it has been sent since its latest
	knowsUs    bool          // its latest hello had this peer's nonce
	watches    bool          // its latest hello asked for no seats
	trip       time.Duration // the quickest round trip
	trips      int           // how many round trips have been timed
}

// Fresh reports whether the contact's Status is to be believed.
func (c *Contact) Fresh(now time.Duration) bool {
	return c.Nonce != 0 && c.Present && now-c.Heard < freshFor
}

// Stays reports whether the contact, which may be nil, is still the session with a nonce,
// and has not said goodbye.
func (c *Contact) Stays(nonce wire.Nonce) bool {
	return c != nil && c.Nonce == nonce && c.Status.Phase != Gone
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

// Due reports whether it is time to greet the contact, at a pace. That slows down
// while the contact does not answer.
func (c *Contact) Due(now, pace time.Duration) bool {
	every := soonest
	if !c.news {
		every = min(pace<<min(c.unanswered/backOffAfter, 4), slowest)
	}
	return c.Present && c.Ungreeted(now) >= every
}

// Ungreeted returns how long ago the contact was last sent a hello.
func (c *Contact) Ungreeted(now time.Duration) time.Duration { return now - c.greeted }

// Waiting reports whether the contact is owed an answer or news.
func (c *Contact) Waiting() bool { return c.news || c.unanswered == 0 }

// Spoken reports whether the contact has ever greeted this peer.
func (c *Contact) Spoken() bool { return c.seen != 0 }

// Watches reports whether the contact has said that it wants no seat.
func (c *Contact) Watches() bool { return c.watches }

// Asking reports whether the contact has just greeted this peer without knowing of it.
func (c *Contact) Asking() bool { return c.unanswered == 0 && !c.knowsUs }

// Pace returns the pace of hellos to the contact from a peer that needs nothing of it.
func (c *Contact) Pace() time.Duration {
	if c.Status.Phase == Gathering && c.Status.Seats > 0 {
		return Seeking
	}
	return Idle
}
