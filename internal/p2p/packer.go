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

// packer passes on members' streams, in as few packets as will hold them. Each
// packet starts with the same header.
type packer struct {
	mesh   *mesh
	to     *address
	packet []byte
	header int // its length
}

func newPacker(m *mesh, to *address, header []byte) packer {
	return packer{mesh: m, to: to, packet: append(m.Buf[:0], header...), header: len(header)}
}

// add packs a burst of a stream. Unless that is closed, which is final, it claims
// no tick from limit on.
func (p *packer) add(t *ledger.Track, sender *stream.Sender, limit instep.Tick) {
	for range sender.Burst(&t.Stream) {
		var seg wire.Segment
		sender.Next(&seg, &t.Stream)
		if seg.Ending == wire.Ongoing {
			seg.Horizon = min(seg.Horizon, limit)
		}
		if len(p.packet)+len(seg.Data)+segmentOverhead > wire.Room {
			p.flush()
		}
		p.packet = seg.Append(wire.AppendCount(p.packet, t.ID))
	}
}

// flush sends what is packed, if anything is.
func (p *packer) flush() {
	if len(p.packet) > p.header {
		p.send()
	}
}

// send sends what is packed, or else the header alone.
func (p *packer) send() {
	p.mesh.post(p.to, wire.Seal(p.packet, p.to.Out))
	p.packet = p.packet[:p.header]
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
