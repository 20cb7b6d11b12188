package session

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/transport"
)

// Source is the role that a peer has in a match, such as member, follower, host
// or client. In Simulate it gives the driver its confirmed rows and its guesses,
// through [Driver.Play], and the states to load, through [Driver.Load] or
// [Driver.Adopt]. A role owns its state, and hands over to another with [Driver.Become].
type Source interface {
	// The steps of an update, in their order.

	// Handle takes a packet other than a hello, and reports whether it was sound
	// and had any business here.
	Handle(packet transport.Packet) bool
	// Tend looks after who is there, and who should be. It runs every [TendEvery].
	Tend()
	// OwesHello reports whether a contact is due a hello. It is asked after Tend.
	OwesHello(c *hello.Contact) bool
	// Describe brings [Port.Hello] up to date, for a hello that is about to go to a contact.
	Describe(to *hello.Contact)
	// Simulate runs the ticks that are due, as far as the inputs allow.
	Simulate(due int)
	// Send sends what this update has produced.
	Send()

	// Leave tells the others that the session is over. Nothing is sent after it.
	Leave(why error)

	// What the game's loop asks.

	// Activity returns the session's phase, short of what the driver knows itself:
	// that the match is paused or has ended, or that the session has failed.
	Activity() instep.Phase
	// Measure adds the figures that depend on the role.
	Measure(stats *instep.Stats)
	// Awaited returns the peer that is likeliest to hold this one back, or 0 if none can.
	Awaited() transport.Peer
	// Local returns this machine's seats.
	Local() []instep.Player
	// Alpha returns how far now lies between the previous state and the current one.
	Alpha() float64
	// Pause stops the match, if this peer may.
	Pause()
	// Unpause ends a pause, if this peer may.
	Unpause()
	// Kick removes the peer that holds a seat, or says why this peer cannot.
	Kick(seat instep.Player) error
}
