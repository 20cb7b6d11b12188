package core

import (
	"github.com/instep-netcode/instep/internal/wire"
	"github.com/instep-netcode/instep/transport"
)

// maxPerUpdate bounds the packets that one update reads. The rest wait in the
// Conn, whose queue has a bound of its own.
const maxPerUpdate = 4096

// port is the Conn, with the scratch space and counts that go with it.
type port struct {
	conn     transport.Conn
	buf      []byte
	envelope []byte
	inputs   wire.Inputs

	packetsSent, bytesSent, packetsReceived, bytesReceived, dropped int64
}

// send ignores errors: to the protocol, a packet that cannot be sent is one
// more that is lost.
func (p *port) send(to transport.Peer, packet []byte) {
	if p.conn.Send(to, packet) == nil {
		p.packetsSent++
		p.bytesSent += int64(len(packet))
	}
}

// address is a peer as one end of a conversation: a fellow member, or a contact.
type address struct {
	peer    transport.Peer
	in, out wire.Salt
	link    *link // of a fellow member
}

func (s *Session) addressOf(peer transport.Peer, nonce wire.Nonce) address {
	return address{peer: peer, in: wire.Between(nonce, s.lobby.Nonce), out: wire.Between(s.lobby.Nonce, nonce)}
}

// lookUp returns the address of a peer that this session listens to.
func (s *Session) lookUp(peer transport.Peer) (address, bool) {
	if l := s.linkTo(peer); l != nil && !l.frozen() {
		return l.address, true
	}
	if c := s.lobby.Contact(peer); c != nil && c.Nonce != 0 && c.Differs == nil {
		return s.addressOf(peer, c.Nonce), true
	}
	return address{}, false
}

// post sends a sealed packet, by a detour too if the direct link is down.
func (s *Session) post(to *address, packet []byte) {
	s.port.send(to.peer, packet)
	if to.link != nil && !s.member.routes.Calm(s.pulse.Now) {
		s.detour(to.link, packet)
	}
}

func (s *Session) receive() {
	p := &s.port
	for range maxPerUpdate {
		packet, ok := p.conn.Receive()
		if !ok {
			return
		}
		p.packetsReceived++
		p.bytesReceived += int64(len(packet.Data))
		if len(packet.Data) > transport.MaxPacket || !s.handle(packet.From, packet.Data, true) {
			p.dropped++
		}
	}
}

// handle reports whether a packet was sound and had any business here.
func (s *Session) handle(peer transport.Peer, packet []byte, direct bool) bool {
	kind := wire.KindOf(packet)
	switch kind {
	case wire.KindInputs:
		l := s.linkTo(peer)
		return l != nil && s.takeInputs(l, packet, direct)
	case wire.KindHello:
		return direct && s.lobby.Receive(peer, packet, s.pulse.Now, s.pulse.Refresh)
	}

	from, known := s.lookUp(peer)
	body, sound := wire.Open(packet, from.in)
	if !known || !sound {
		return false
	}
	switch kind {
	case wire.KindFollow:
		return s.takeFollow(&from, body)
	case wire.KindFeed:
		return s.takeFeed(&from, body)
	case wire.KindWant:
		return s.takeWant(&from, body)
	case wire.KindChunk:
		return s.takeChunk(&from, body)
	case wire.KindBallot:
		return from.link != nil && s.takeBallot(from.link, body)
	case wire.KindForward:
		return from.link != nil && s.takeForward(from.link, body)
	case wire.KindRoutes:
		return from.link != nil && s.takeRoutes(body)
	case wire.KindRelay:
		return from.link != nil && direct && s.takeRelay(body)
	}
	return false
}
