package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// segmentOverhead is the most that a segment's numbers and a packet's check take.
const segmentOverhead = 32

// segmentPacker passes on other members' streams, in as few packets as will
// hold them. Each packet starts with the same header.
type segmentPacker struct {
	s      *Session
	to     *address
	packet []byte
	header int
}

func (s *Session) segments(to *address, header []byte) segmentPacker {
	return segmentPacker{s: s, to: to, packet: append(s.Buf[:0], header...), header: len(header)}
}

// add packs a burst of a stream. Unless that is closed, which is final, it claims
// no tick from limit on.
func (p *segmentPacker) add(t *ledger.Track, sender *stream.Sender, limit instep.Tick) {
	for range sender.Burst(&t.Stream) {
		var seg wire.Segment
		sender.Next(&seg, &t.Stream)
		if seg.Ending == wire.Ongoing {
			seg.Horizon = min(seg.Horizon, limit)
		}
		if len(p.packet)+len(seg.Data)+segmentOverhead > wire.Room {
			p.flush(false)
		}
		p.packet = seg.Append(wire.AppendCount(p.packet, t.ID))
	}
}

// flush sends what is packed, or the header alone if it must.
func (p *segmentPacker) flush(must bool) {
	if must || len(p.packet) > p.header {
		p.s.post(p.to, wire.Seal(p.packet, p.to.Out))
		p.packet = p.packet[:p.header]
	}
}

// readSegments passes on each segment up to the first fault, and reports whether there was none.
func readSegments(r *wire.Reader, take func(roster.ID, wire.Segment)) bool {
	for r.Len() > 0 {
		id, seg := roster.ID(r.Count()), r.Segment()
		if r.OK() {
			take(id, seg)
		}
	}
	return r.OK()
}
