package session

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// Port is a session's place in its room: the Conn, a name for its packets, and
// what hellos have told it of the others.
type Port struct {
	Self   transport.Peer
	Secret roster.Secret
	Terms  terms.Terms
	Room   hello.Room
	Hello  hello.Status // what this peer's hellos say
	Epoch  time.Time    // of the first update
	Buf    []byte       // for the packet that is being built

	conn    transport.Conn
	pulse   *clocksync.Pulse
	traffic traffic
}

// traffic counts what has passed a Port.
type traffic struct {
	packetsSent, bytesSent         int64
	packetsReceived, bytesReceived int64
	packetsDropped                 int64
}

// Address is the other end of a conversation.
type Address struct {
	Peer    transport.Peer
	Nonce   wire.Nonce
	In, Out wire.Salt
}

func (p *Port) init(conn transport.Conn, token string, agreed terms.Terms, pulse *clocksync.Pulse) {
	*p = Port{
		Self: conn.Self(), Secret: roster.SecretOf(token), Terms: agreed,
		Buf: make([]byte, 0, transport.MaxPacket), conn: conn, pulse: pulse,
	}
	p.Room.Terms = &p.Terms
}

// open draws the first nonce, on the first update.
func (p *Port) open(now time.Time) {
	if p.Room.Nonce == 0 {
		p.Epoch = now
		p.Renew()
	}
}

// Renew draws a new nonce, so that no packet of the past is believed.
func (p *Port) Renew() { p.Room.Renew(wire.Nonce(p.Draw(uint64(p.Room.Nonce) + 1))) }

// Draw returns a number, never 0, that is particular to this session and salt.
// A session reads no source of randomness: the token and the time of the first
// update stand in for one, so other peers cannot work it out.
func (p *Port) Draw(salt uint64) uint64 {
	seed := binary.LittleEndian.AppendUint64(p.Secret[:], uint64(p.Epoch.UnixNano()))
	seed = binary.LittleEndian.AppendUint32(seed, uint32(p.Self))
	seed = binary.LittleEndian.AppendUint64(seed, salt)
	drawn := roster.SecretOf(string(seed))
	return max(xxh3.Hash(drawn[:]), 1)
}

// AddressOf returns the address of a peer that goes by a nonce.
func (p *Port) AddressOf(peer transport.Peer, nonce wire.Nonce) Address {
	return Address{Peer: peer, Nonce: nonce, In: wire.Between(nonce, p.Room.Nonce), Out: wire.Between(p.Room.Nonce, nonce)}
}

// Acquaintance returns the address of a peer that has said hello on the same terms.
func (p *Port) Acquaintance(peer transport.Peer) (address Address, known bool) {
	c := p.Room.Contact(peer)
	if c == nil || c.Nonce == 0 || c.Differs != nil {
		return Address{}, false
	}
	return p.AddressOf(peer, c.Nonce), true
}

// Post seals a packet and sends it.
func (p *Port) Post(to *Address, packet []byte) { p.PostSealed(to.Peer, wire.Seal(packet, to.Out)) }

// PostSealed sends a sealed packet. One that cannot be sent is one more that is lost.
func (p *Port) PostSealed(to transport.Peer, packet []byte) {
	if p.conn.Send(to, packet) == nil {
		p.traffic.packetsSent++
		p.traffic.bytesSent += int64(len(packet))
	}
}

// SayHello sends a contact a hello.
func (p *Port) SayHello(c *hello.Contact) {
	p.PostSealed(c.Peer, p.Room.Greet(p.Buf, c, &p.Hello, p.pulse.Now))
}

// SayGoodbye tells contacts that this session is over. After a mismatch it
// repeats its last status instead, so that the other side fails alike.
func (p *Port) SayGoodbye(why error, to ...*hello.Contact) {
	if _, mismatched := errors.AsType[*instep.MismatchError](why); !mismatched {
		p.Hello.Phase = hello.Gone
	}
	for range Goodbyes {
		for _, c := range to {
			p.SayHello(c)
		}
	}
}

// take gives a hello to the room, and any other packet to the source.
func (p *Port) take(packet transport.Packet, source Source) {
	p.traffic.packetsReceived++
	p.traffic.bytesReceived += int64(len(packet.Data))
	var sound bool
	switch {
	case len(packet.Data) > transport.MaxPacket:
	case wire.KindOf(packet.Data) == wire.KindHello:
		sound = p.Room.Receive(packet.From, packet.Data, p.pulse.Now, p.pulse.Refresh)
	default:
		sound = source.Handle(packet)
	}
	if !sound {
		p.traffic.packetsDropped++
	}
}
