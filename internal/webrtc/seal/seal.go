// Package seal encrypts and authenticates the datagrams of two native peers.
//
// It stands to DTLS as SRTP does: the handshake proves who the peer is and yields
// the keys (RFC 5705), and the packets then travel beside it. That spares each one
// the goroutines, timers and acknowledgements of DTLS records and SCTP.
//
// A datagram is a byte for its kind, a counter of five bytes, and the payload under
// AES-128-GCM. The first six bytes are authenticated too, and the counter is the nonce.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/pion/transport/v5/replaydetector"
)

// Kind is a datagram's first byte. Its values are outside the ranges by which
// RFC 7983 tells STUN, DTLS and TURN apart.
type Kind byte

// The kinds of datagram.
const (
	Packet Kind = 0xf0 + iota // carries a packet of the game
	Ping                      // asks for a Pong
	Pong
)

const (
	// Label is the one under which DTLS exports the key material.
	Label = "EXPERIMENTAL-instep-datagrams-1"
	// MaterialSize is the bytes to export.
	MaterialSize = 2 * keySize

	// Overhead is the bytes that sealing adds.
	Overhead = headerSize + 16

	keySize    = 16
	headerSize = 6
	maxCounter = 1<<40 - 1

	// reorderWindow is how many later datagrams may overtake one. Jitter reorders a
	// snapshot's packets by more than the usual 64.
	reorderWindow = 1024
)

// Is reports whether a datagram claims to be a sealed one.
func Is(datagram []byte) bool {
	return len(datagram) >= Overhead && Kind(datagram[0]) >= Packet && Kind(datagram[0]) <= Pong
}

// New returns one end's two halves. Both ends give the same material, of
// MaterialSize bytes, and just one of them is the client.
func New(material []byte, client bool) (*Sealer, *Opener, error) {
	outgoing, incoming := material[:keySize], material[keySize:MaterialSize]
	if !client {
		outgoing, incoming = incoming, outgoing
	}
	sealer, opener := new(Sealer), new(Opener)
	opener.seen, _ = replaydetector.New(reorderWindow, maxCounter).(replaydetector.CheckAccepter) // as its package promises
	if err := sealer.setKey(outgoing); err != nil {
		return nil, nil, err
	}
	return sealer, opener, opener.setKey(incoming)
}

// direction is the cipher for what one end sends.
type direction struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func (d *direction) setKey(key []byte) error {
	block, err := aes.NewCipher(key)
	if err == nil {
		d.aead, err = cipher.NewGCM(block)
	}
	return err
}

func (d *direction) nonceFor(counter uint64) []byte {
	binary.BigEndian.PutUint64(d.nonce[4:], counter)
	return d.nonce[:]
}

// Sealer makes datagrams. It is not safe for concurrent use.
type Sealer struct {
	direction
	counter uint64
	header  [headerSize]byte
	buffer  []byte
}

// Seal returns a datagram, which is valid until the next call. It returns false
// once the counter is used up, which takes years at any rate that a game sends.
func (s *Sealer) Seal(kind Kind, payload []byte) ([]byte, bool) {
	if s.counter == maxCounter {
		return nil, false
	}
	s.counter++
	s.header[0], s.header[1] = byte(kind), byte(s.counter>>32)
	binary.BigEndian.PutUint32(s.header[2:], uint32(s.counter))
	s.buffer = s.aead.Seal(append(s.buffer[:0], s.header[:]...), s.nonceFor(s.counter), payload, s.header[:])
	return s.buffer, true
}

// Opener checks datagrams. It is not safe for concurrent use.
type Opener struct {
	direction
	seen replaydetector.CheckAccepter
}

// Open decrypts a datagram in place. It returns false for one that the other end
// did not seal, or that was opened before.
func (o *Opener) Open(datagram []byte) (kind Kind, payload []byte, ok bool) {
	if !Is(datagram) {
		return 0, nil, false
	}
	header, body := datagram[:headerSize], datagram[headerSize:]
	counter := uint64(header[1])<<32 | uint64(binary.BigEndian.Uint32(header[2:]))
	token := o.seen.CheckSeq(counter)
	if !token.Passed() {
		return 0, nil, false
	}
	payload, err := o.aead.Open(body[:0], o.nonceFor(counter), body, header)
	if err != nil {
		return 0, nil, false
	}
	o.seen.Accept(token)
	return Kind(header[0]), payload, true
}
