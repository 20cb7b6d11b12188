package p2p

import (
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// segmentOverhead is the most that a segment's numbers and a packet's check take.
const segmentOverhead = 32

// packer passes on members' streams, in as few packets as will hold them. Each
// packet starts with the same header.
type packer struct {
	mesh    *mesh
	to      *address
	purpose budget.Purpose
	packet  []byte
	header  int  // the length of the header
	repairs bool // the packet must be paid for as a repair
}

func newPacker(m *mesh, to *address, purpose budget.Purpose, header []byte) packer {
	return packer{mesh: m, to: to, purpose: purpose, packet: append(m.Buf[:0], header...), header: len(header)}
}

// add packs a segment of a member's stream. repair says that it is one.
func (p *packer) add(id roster.ID, seg wire.Segment, repair bool) {
	if len(p.packet)+len(seg.Data)+segmentOverhead > wire.MaxUnrelayed {
		p.flush()
	}
	p.packet = seg.Append(wire.AppendCount(p.packet, id))
	p.repairs = p.repairs || repair
}

// flush sends what is packed, if anything is.
func (p *packer) flush() {
	if len(p.packet) > p.header {
		p.send()
	}
}

// send sends what is packed, or else the header alone.
func (p *packer) send() {
	purpose := p.purpose
	if p.repairs {
		purpose = budget.Repair
	}
	p.mesh.route(p.to, purpose, wire.Seal(p.packet, p.to.Out))
	p.packet, p.repairs = p.packet[:p.header], false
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
