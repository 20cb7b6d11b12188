package core

import (
	"cmp"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/mesh"
	"github.com/instep-netcode/instep/internal/roster"
	"github.com/instep-netcode/instep/internal/wire"
)

var noticesCodec = wire.Codec[[]mesh.Notice]()

// node returns the seat that a member goes by in the mesh.
func (l *link) node() instep.Player { return l.track.Players[0] }

func (m *member) node() instep.Player { return m.track.Players[0] }

func (m *member) linkAt(node instep.Player) *link {
	for _, l := range m.links {
		if l.node() == node && !l.frozen() {
			return l
		}
	}
	return nil
}

// gossipRoutes spreads what is known of broken links, if anything is.
func (s *Session) gossipRoutes() {
	m, now := s.member, s.pulse.Now
	var missing roster.Seats
	for _, l := range m.links {
		if now-l.direct >= quietAfter && s.inTouch(l) {
			missing |= roster.Only(l.node())
		}
	}
	if m.routes.Miss(m.node(), missing, now); m.routes.Calm(now) {
		return
	}
	m.notices = m.routes.Notices(m.notices[:0], now)
	for _, l := range m.links {
		if s.inTouch(l) {
			s.port.send(l.peer, wire.Pack(s.port.buf, wire.KindRoutes, l.out, noticesCodec, &m.notices))
		}
	}
}

func (s *Session) takeRoutes(body []byte) bool {
	m := s.member
	if noticesCodec.Decode(&m.notices, body) != nil {
		return false
	}
	m.routes.Merge(m.node(), m.notices, s.pulse.Now)
	return true
}

// nextHop returns the member through which another is best reached.
func (s *Session) nextHop(to *link) *link {
	m := s.member
	var nodes roster.Seats
	for _, l := range m.links {
		if s.inTouch(l) {
			nodes |= roster.Only(l.node())
		}
	}
	return cmp.Or(m.linkAt(m.routes.Next(m.node(), to.node(), nodes, s.pulse.Now)), to)
}

// detour sends a packet through other members, if that is the way to its receiver.
func (s *Session) detour(to *link, packet []byte) {
	if hop := s.nextHop(to); hop != to {
		s.relay(hop, instep.MaxSeats, s.member.node(), to.node(), packet)
	}
}

func (s *Session) relay(hop *link, hopsLeft uint8, from, to instep.Player, packet []byte) {
	p := &s.port
	p.envelope = append(append(p.envelope[:0], byte(wire.KindRelay), hopsLeft, byte(from), byte(to)), packet...)
	p.envelope = wire.Seal(p.envelope, hop.out)
	p.send(hop.peer, p.envelope)
}

// takeRelay opens a relayed packet that is for this member, or passes it on.
func (s *Session) takeRelay(body []byte) bool {
	m, r := s.member, wire.NewReader(body)
	hopsLeft, from, to, packet := r.Byte(), instep.Player(r.Byte()), instep.Player(r.Byte()), r.Rest()
	origin, goal := m.linkAt(from), m.linkAt(to)
	switch {
	case !r.OK() || origin == nil:
		return false
	case to == m.node():
		return s.handle(origin.peer, packet, false)
	case goal == nil || hopsLeft == 0 || hopsLeft > instep.MaxSeats:
		return false
	}
	s.relay(s.nextHop(goal), hopsLeft-1, from, to, packet)
	return true
}
