// Package transport defines how a session reaches the other peers of a match.
//
// A [Conn] carries small datagrams and promises very little, so that it is easy
// to write one for any network. Three packages below this one cover the usual
// needs: rtc connects peers over WebRTC, signal lets them find each other, and
// netsim is a seeded network for tests.
package transport

import "errors"

// MaxPacket is the most bytes that one Send carries. With the headers of SCTP,
// DTLS, TURN and IPv6 it still fits the smallest path MTU, so a packet is never
// fragmented.
const MaxPacket = 1100

// Peer names one machine in a room. It is never 0 and never reused in that
// room, and a later arrival has a higher number.
type Peer uint32

// Packet is one received datagram.
type Packet struct {
	From Peer
	Data []byte // valid until the next Receive
}

// Conn exchanges datagrams with the other peers of a room. They may be lost,
// doubled, reordered or seconds late, but never altered or misattributed.
//
// Only Close may block. One goroutine at a time calls the other methods.
type Conn interface {
	// Self returns this machine's number.
	Self() Peer
	// Peers returns the others that are reachable now, in ascending order. The
	// slice is valid until the next call.
	Peers() []Peer
	// Send queues at most MaxPacket bytes for one peer and does not keep data.
	// A packet that the network has no room for is dropped without an error.
	Send(to Peer, data []byte) error
	// Receive returns the next packet, or false if none is waiting.
	Receive() (Packet, bool)
	// Close leaves the room, after a brief attempt to deliver what was sent.
	Close() error
}

// BrowserReporter is a [Conn] that knows which peers run in a browser. Those send
// large transfers slowly, so a session prefers another source when it has one.
type BrowserReporter interface {
	// InBrowser reports whether a peer, which may be Self, runs in a browser. It is
	// false for one that is not reachable.
	InBrowser(Peer) bool
}

// SequencerFinder is a [Conn] whose server can add a sequencer to the room. A session
// with Match.Sequenced asks for one whenever it hears none.
type SequencerFinder interface {
	// AskForSequencer asks the server to name the room's sequencer, and to start one if
	// none is running. It does not block, and may be called at any rate.
	AskForSequencer()
	// Sequencer returns the peer that the server named last, or 0. The error says why the
	// server has no sequencer to give, or why that peer cannot be reached. It is not
	// final: a later call may succeed.
	Sequencer() (Peer, error)
}

// The errors of Send, for use with errors.Is.
var (
	ErrTooLarge    = errors.New("transport: packet is larger than MaxPacket")
	ErrUnreachable = errors.New("transport: peer is not reachable")
	ErrClosed      = errors.New("transport: connection is closed")
)
