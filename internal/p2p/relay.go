package p2p

import (
	"cmp"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/mesh"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
)

var noticesCodec = wire.Codec[[]mesh.Notice]()

// vertex returns the seat that a member goes by in the mesh.
func (l *link) vertex() instep.Player { return l.track.Players[0] }

func (m *member) vertex() instep.Player { return m.track.Players[0] }

func (m *member) linkAt(vertex instep.Player) *link {
	for _, l := range m.links {
		if l.vertex() == vertex && !l.frozen() {
			return l
		}
	}
	return nil
}

// gossipRoutes spreads what is known of broken links, if anything is.
func (s *Session) gossipRoutes() {
	m, now := s.member, s.Pulse.Now
	var missing roster.Seats
	for _, l := range m.links {
		if now-l.direct >= node.QuietAfter && s.inTouch(l) {
			missing |= roster.Only(l.vertex())
		}
	}
	m.routes.Miss(m.vertex(), missing, now)
	if m.routes.Calm(now) {
		return
	}
	m.notices = m.routes.Notices(m.notices[:0], now)
	for _, l := range m.links {
		if s.inTouch(l) {
			s.Send(l.Peer, wire.Pack(s.Buf, wire.KindRoutes, l.Out, noticesCodec, &m.notices))
		}
	}
}

func (s *Session) takeRoutes(body []byte) bool {
	m := s.member
	if noticesCodec.Decode(&m.notices, body) != nil {
		return false
	}
	m.routes.Merge(m.vertex(), m.notices, s.Pulse.Now)
	return true
}

// nextHop returns the member through which another is best reached.
func (s *Session) nextHop(to *link) *link {
	m := s.member
	var nodes roster.Seats
	for _, l := range m.links {
		if s.inTouch(l) {
			nodes |= roster.Only(l.vertex())
		}
	}
	return cmp.Or(m.linkAt(m.routes.Next(m.vertex(), to.vertex(), nodes, s.Pulse.Now)), to)
}

// detour sends a packet through other members, if that is the way to its receiver.
func (s *Session) detour(to *link, packet []byte) {
	if hop := s.nextHop(to); hop != to {
		s.relay(hop, instep.MaxSeats, s.member.vertex(), to.vertex(), packet)
	}
}

func (s *Session) relay(hop *link, hopsLeft uint8, from, to instep.Player, packet []byte) {
	s.envelope = append(append(s.envelope[:0], byte(wire.KindRelay), hopsLeft, byte(from), byte(to)), packet...)
	s.envelope = wire.Seal(s.envelope, hop.Out)
	s.Send(hop.Peer, s.envelope)
}

// takeRelay opens a relayed packet that is for this member, or passes it on.
func (s *Session) takeRelay(body []byte) bool {
	m, r := s.member, wire.NewReader(body)
	hopsLeft, from, to, packet := r.Byte(), instep.Player(r.Byte()), instep.Player(r.Byte()), r.Rest()
	origin, goal := m.linkAt(from), m.linkAt(to)
	switch {
	case !r.OK() || origin == nil:
		return false
	case to == m.vertex():
		return s.handle(origin.Peer, packet, false)
	case goal == nil || hopsLeft == 0 || hopsLeft > instep.MaxSeats:
		return false
	}
	s.relay(s.nextHop(goal), hopsLeft-1, from, to, packet)
	return true
}
