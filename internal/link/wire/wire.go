// Package wire is the format of packets. docs/protocol.md describes it.
//
// A packet is a kind, a body and a check. The check is salted with the nonces
// of both ends, so it rejects noise and the packets of other matches alike. It
// is no defence against forgery: the Conn vouches for the sender.
package wire

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// Protocol is the version of the format. Peers must agree on it.
const Protocol = 2

// MaxUnrelayed is the most bytes in a packet, which leaves space to wrap it for a relay.
const MaxUnrelayed = transport.MaxPacket - relayOverhead

const (
	checkSize     = 4
	relayOverhead = 4 + checkSize
)

// Kind is a packet's first byte.
type Kind uint8

// The kinds.
const (
	KindHello   Kind = iota + 1 // who I am and what I am doing
	KindFollow                  // to a feeder: feed me the match
	KindFeed                    // from a feeder: the streams of the match
	KindBallot                  // whom I do not hear
	KindForward                 // in answer to a ballot: their streams
	KindWant                    // send me these chunks
	KindChunk                   // part of a snapshot or of evidence
	KindRoutes                  // which direct links are down
	KindRelay                   // another packet, to pass on

	// The kinds between a host and its clients, which package hosted describes.

	KindJoin    // to the host: let me in
	KindCommand // to the host: my inputs, and what I have received
	KindUpdate  // from the host: how the match and your inputs stand
	KindNews    // from the host: more events and effects than an update holds
	KindPart    // from the host: part of a snapshot
	KindBye     // from the host: you are not in the match

	// The kinds between a sequencer and its clients, which package sequenced describes.

	KindApply  // to the sequencer: let me in, and here is how far I have come
	KindAnswer // from the sequencer: what to do next
	KindUp     // to the sequencer: my inputs, hashes and requests
	KindDown   // from the sequencer: the log of the match

	// KindSequencer stands in front of every packet from a sequencer, which may share
	// its Peer with a player. A whole packet follows.
	KindSequencer Kind = 0x3d
	// KindBeacon is between sequencers: I run this match.
	KindBeacon Kind = 0x3e
	// KindHold is between equal peers: the match waits for a silent member, or no longer does.
	KindHold Kind = 0x3f
	// KindProbe starts a [Probe], which another packet follows. Its low bits are a number.
	KindProbe Kind = 0x40
	// KindInputs has the sender's own stream. Its low bits are flags.
	KindInputs Kind = 0x80
)

// KindOf returns the kind of a packet, or 0 if it is empty.
func KindOf(packet []byte) Kind {
	switch {
	case len(packet) == 0:
		return 0
	case Kind(packet[0]) >= KindInputs:
		return KindInputs
	}
	return Kind(packet[0])
}

// Nonce tells one appearance of a peer from its others. A peer draws a new one
// for each session, and when it comes back to a match.
type Nonce uint64

// Salt keys the check of the packets that go one way between two nonces.
type Salt uint64

// Between returns the salt for packets from one nonce to another.
func Between(from, to Nonce) Salt { return Salt(from*0x9e3779b97f4a7c15 + to) }

// Seal appends the check to a packet's kind and body.
func Seal(packet []byte, salt Salt) []byte {
	return binary.LittleEndian.AppendUint32(packet, uint32(xxh3.HashSeed(packet, uint64(salt))))
}

// Open returns the body of a sealed packet, if its check holds.
func Open(packet []byte, salt Salt) (body []byte, ok bool) {
	end := len(packet) - checkSize
	if end < 1 || binary.LittleEndian.Uint32(packet[end:]) != uint32(xxh3.HashSeed(packet[:end], uint64(salt))) {
		return nil, false
	}
	return packet[1:end], true
}

// Codec returns the codec of one of the protocol's own types. What is not sent
// on every tick travels in the canonical encoding of package state.
func Codec[T any]() state.Codec[T] {
	codec, err := state.For[T]()
	if err != nil {
		panic(err)
	}
	return codec
}

// Pack returns a sealed packet, built in buf, whose body is the message.
func Pack[T any](buf []byte, kind Kind, salt Salt, codec state.Codec[T], message *T) []byte {
	return Seal(codec.Append(append(buf[:0], byte(kind)), message), salt)
}
