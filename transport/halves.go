package transport

import (
	"encoding/binary"
	"hash/crc32"
)

// maxHalves is how many halves of packets wait for their other half.
const maxHalves = 64

// halves puts together the packets that a Splitter sent in two. The checksum of the
// whole both pairs the halves and shows that they belong together.
type halves struct {
	waiting [maxHalves]half
	next    int // the place that is overwritten next
	whole   []byte
}

// half is one that waits. A free place has the zero halfName.
type half struct {
	halfName
	data []byte
}

type halfName struct {
	from         Peer
	channel, sum uint32
	first        bool
}

// join takes a checksum and half a packet. If the other half has come, it returns
// the whole, which is valid until the next call.
func (h *halves) join(from Peer, channel uint32, first bool, body []byte) (whole []byte, joined bool) {
	if len(body) < crc32.Size {
		return nil, false
	}
	sum, data := binary.LittleEndian.Uint32(body), body[crc32.Size:]
	for i := range h.waiting {
		other := &h.waiting[i]
		if other.halfName != (halfName{from, channel, sum, !first}) {
			continue
		}
		other.halfName = halfName{}
		head, tail := other.data, data
		if first {
			head, tail = tail, head
		}
		h.whole = append(append(h.whole[:0], head...), tail...)
		return h.whole, len(h.whole) <= MaxPacket && crc32.ChecksumIEEE(h.whole) == sum
	}
	place := &h.waiting[h.next]
	place.halfName, place.data = halfName{from, channel, sum, first}, append(place.data[:0], data...)
	h.next = (h.next + 1) % maxHalves
	return nil, false
}
