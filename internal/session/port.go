package session

import (
	"encoding/binary"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// Port is a session's place in its room: the Conn, a name for its packets, the
// budget that they all pass, and what hellos have told it of the others.
type Port struct {
	Self   transport.Peer
	Secret roster.Secret
	Terms  terms.Terms
	Room   hello.Room
	Hello  hello.Status // what this peer's hellos say
	Budget budget.Budget
	Epoch  time.Time // the time of the first update
	Buf    []byte    // for the packet that is being built

	conn      transport.Conn
	pulse     *clocksync.Pulse
	transfers transfer.Server
	traffic   traffic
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

func (p *Port) init(conn transport.Conn, match *instep.Match, agreed terms.Terms, pulse *clocksync.Pulse) {
	*p = Port{
		Self: conn.Self(), Secret: roster.SecretOf(match.Token), Terms: agreed,
		Buf: make([]byte, 0, transport.MaxPacket), conn: conn, pulse: pulse,
	}
	p.Room.Terms = &p.Terms
	p.Budget.Init(pulse, match.MaxUpload)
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

// DrawSeed returns the seed of a match that was given none, and starts some time after the
// first update. Unlike a nonce it owes nothing to the token, so a match in virtual time repeats.
func (p *Port) DrawSeed(after time.Duration) uint64 {
	epoch := binary.LittleEndian.AppendUint64(nil, uint64(p.Epoch.Add(after).UnixNano()))
	return max(xxh3.HashSeed(epoch, uint64(p.Self)), 1)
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

// InBrowser reports whether the Conn knows a peer to run in a browser.
func (p *Port) InBrowser(peer transport.Peer) bool {
	reporter, knows := p.conn.(transport.BrowserReporter)
	return knows && reporter.InBrowser(peer)
}

// Allows reports whether the budget has room for a packet to a peer. waited is
// the time since the last of its kind went there.
func (p *Port) Allows(to transport.Peer, purpose budget.Purpose, waited time.Duration) bool {
	return p.Budget.Path(to).Allows(purpose, waited)
}

// Post seals a packet and sends it.
func (p *Port) Post(to *Address, purpose budget.Purpose, packet []byte) {
	p.PostSealed(to.Peer, purpose, wire.Seal(packet, to.Out))
}

// PostSealed sends a sealed packet, and charges it to the budget. The caller has
// asked whether that Allows it, unless it cannot wait. A packet that cannot be sent
// is one more that is lost.
func (p *Port) PostSealed(to transport.Peer, purpose budget.Purpose, packet []byte) {
	packet = p.Budget.Path(to).Pay(purpose, packet)
	if p.conn.Send(to, packet) == nil {
		p.traffic.packetsSent++
		p.traffic.bytesSent += int64(len(packet))
	}
}

// Want asks a peer for its share of a blob, if it is time to.
func (p *Port) Want(from *Address, fetch *transfer.Fetch) {
	if packet := fetch.Want(p.Buf, from.Peer, p.pulse.Now); packet != nil {
		p.Post(from, budget.Vote, packet)
	}
}

// Serve answers a peer's Want for a blob, whose key has been read from r. The
// chunks go to post, unsealed, at the end of each update and as the budget allows.
func (p *Port) Serve(to transport.Peer, key transfer.Key, blob *transfer.Blob, r *wire.Reader, post func(chunk []byte)) {
	p.transfers.Serve(p.Budget.Path(to), key, blob, r, post)
}

// take gives a hello to the room, any other packet to the source, and its probe to the budget.
func (p *Port) take(packet transport.Packet, source Handler) {
	p.traffic.packetsReceived++
	p.traffic.bytesReceived += int64(len(packet.Data))
	if wire.KindOf(packet.Data) == wire.KindSequencer {
		packet.Data = packet.Data[1:]
	}
	inner := transport.Packet{From: packet.From, Data: wire.Unwrap(packet.Data)}
	var sound bool
	switch {
	case len(packet.Data) > transport.MaxPacket:
	case wire.KindOf(inner.Data) == wire.KindHello:
		sound = p.takeHello(inner)
	default:
		sound = source.Handle(inner)
	}
	if !sound {
		p.traffic.packetsDropped++
	}
	if path := p.Budget.Find(packet.From); path != nil {
		path.Receive(packet.Data, sound)
	}
}

func (p *Port) takeHello(packet transport.Packet) (sound bool) {
	sound = p.Room.Receive(packet.From, packet.Data, p.pulse.Now, p.pulse.Refresh)
	if c := p.Room.Contact(packet.From); sound && c != nil && c.Nonce != 0 {
		p.Budget.Path(c.Peer).Expect(c.RoundTrip())
	}
	return sound
}
