package p2p

import (
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/transport"
)

// address is a peer as one end of a conversation: a fellow member, or a contact.
type address struct {
	node.Address
	link *link // of a fellow member
}

func (s *Session) addressOf(peer transport.Peer, nonce wire.Nonce) address {
	return address{Address: s.AddressOf(peer, nonce)}
}

// lookUp returns the address of a peer that this session listens to.
func (s *Session) lookUp(peer transport.Peer) (address, bool) {
	if l := s.linkTo(peer); l != nil && !l.frozen() {
		return l.address, true
	}
	if c := s.Lobby.Contact(peer); c != nil && c.Nonce != 0 && c.Differs == nil {
		return s.addressOf(peer, c.Nonce), true
	}
	return address{}, false
}

// post sends a sealed packet, by a detour too if the direct link is down.
func (s *Session) post(to *address, packet []byte) {
	s.Send(to.Peer, packet)
	if to.link != nil && !s.member.routes.Calm(s.Pulse.Now) {
		s.detour(to.link, packet)
	}
}

func (s *Session) take(p transport.Packet) bool { return s.handle(p.From, p.Data, true) }

// handle reports whether a packet was sound and had any business here.
func (s *Session) handle(peer transport.Peer, packet []byte, direct bool) bool {
	kind := wire.KindOf(packet)
	if kind == wire.KindInputs {
		l := s.linkTo(peer)
		return l != nil && s.takeInputs(l, packet, direct)
	}

	from, known := s.lookUp(peer)
	body, sound := wire.Open(packet, from.In)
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
