package transport

import "slices"

// maxWaiting is the most packets that wait in one channel.
const maxWaiting = 4096

// inbox holds copies of a channel's packets, first in, first out. When it is full
// it drops the oldest. It reuses its buffers, so steady traffic allocates nothing.
type inbox struct {
	ring         []Packet
	first, count int
	lent         []byte // the data of the packet that was taken last
}

func (b *inbox) empty() bool { return b.count == 0 }

func (b *inbox) put(from Peer, data []byte) {
	switch b.count {
	case maxWaiting:
		b.first = (b.first + 1) % len(b.ring)
		b.count--
	case len(b.ring):
		b.ring = slices.Concat(b.ring[b.first:], b.ring[:b.first], make([]Packet, max(b.count, 4)))
		b.first = 0
	}
	slot := &b.ring[(b.first+b.count)%len(b.ring)]
	slot.From, slot.Data = from, append(slot.Data[:0], data...)
	b.count++
}

// take returns the oldest packet, whose data lasts until the next is taken.
func (b *inbox) take() (Packet, bool) {
	if b.empty() {
		return Packet{}, false
	}
	slot := &b.ring[b.first]
	packet := *slot
	slot.Data, b.lent = b.lent, slot.Data
	b.first = (b.first + 1) % len(b.ring)
	b.count--
	return packet, true
}
