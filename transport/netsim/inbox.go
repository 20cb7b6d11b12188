package netsim

import (
	"time"

	"github.com/instep-netcode/instep/transport"
)

const (
	// maxQueued is the most packets that are on their way to, or waiting at, one peer.
	maxQueued = 4096
	// smallPacket is the room in the buffers that most packets use. Two sizes
	// keep a fresh network cheap and a warm one free of allocation.
	smallPacket = 64
)

// flight is a packet on its way. It holds no pointer, so it is cheap to move.
type flight struct {
	due    time.Duration
	from   transport.Peer
	buffer uint16
	size   uint16
	queued bool // it has reached the downlink, and is due when it has passed that
}

// inbox holds one peer's packets until they have crossed the network, and then
// its downlink.
type inbox struct {
	down    line
	flights []flight // those from head on, in the order in which they are due
	head    int
	ready   int // how many of those are known to have passed the downlink
	buffers [][]byte
	free    [2][]uint16 // unused buffers: small, then large
	lent    flight      // the last packet taken, whose buffer the caller may be reading
	lending bool
}

// put copies in a packet. A full inbox drops the packet that is first in line if
// that has arrived, so that a reader who was away finds fresh ones.
func (b *inbox) put(now, due time.Duration, from transport.Peer, data []byte) {
	if len(b.flights)-b.head == maxQueued {
		b.arrive(now)
	}
	if len(b.flights)-b.head == maxQueued {
		if b.ready == 0 {
			return
		}
		b.release(b.flights[b.head])
		b.head++
		b.ready--
	}
	if len(b.flights) == cap(b.flights) && b.head >= len(b.flights)/2 {
		b.flights = b.flights[:copy(b.flights, b.flights[b.head:])]
		b.head = 0
	}
	f := flight{due: due, from: from, buffer: b.acquire(len(data)), size: uint16(len(data))}
	copy(b.buffers[f.buffer], data)

	// A packet overtakes only a few others, so its place is near the end.
	i := len(b.flights)
	b.flights = append(b.flights, f)
	for ; i > b.head && b.flights[i-1].due > due; i-- {
		b.flights[i] = b.flights[i-1]
	}
	b.flights[i] = f
}

// arrive offers the downlink the packets that have reached it by now, each at its
// own time. That can wait until somebody looks, because no later packet comes before them.
func (b *inbox) arrive(now time.Duration) {
	for i := b.head + b.ready; i < len(b.flights) && b.flights[i].due <= now; i = b.head + b.ready {
		f := b.flights[i]
		if f.queued {
			b.ready++
			continue
		}
		_, passed, ok := b.down.offer(f.due, int(f.size))
		switch {
		case !ok:
			b.release(f)
			copy(b.flights[b.head+1:], b.flights[b.head:i])
			b.head++
		case passed == f.due:
			b.ready++
		default:
			f.due, f.queued = passed, true
			for ; i+1 < len(b.flights) && b.flights[i+1].due <= passed; i++ {
				b.flights[i] = b.flights[i+1]
			}
			b.flights[i] = f
		}
	}
}

// take returns the next packet that is due. Its data is valid until the next take.
func (b *inbox) take(now time.Duration) (transport.Packet, bool) {
	if b.ready == 0 {
		b.arrive(now)
	}
	if b.ready == 0 {
		return transport.Packet{}, false
	}
	if b.lending {
		b.release(b.lent)
	}
	f := b.flights[b.head]
	b.head++
	b.ready--
	b.lent, b.lending = f, true
	return transport.Packet{From: f.from, Data: b.buffers[f.buffer][:f.size:f.size]}, true
}

func sizeClass(size int) (class, room int) {
	if size <= smallPacket {
		return 0, smallPacket
	}
	return 1, transport.MaxPacket
}

func (b *inbox) acquire(size int) uint16 {
	class, room := sizeClass(size)
	if last := len(b.free[class]) - 1; last >= 0 {
		buffer := b.free[class][last]
		b.free[class] = b.free[class][:last]
		return buffer
	}
	b.buffers = append(b.buffers, make([]byte, room))
	return uint16(len(b.buffers) - 1)
}

func (b *inbox) release(f flight) {
	class, _ := sizeClass(int(f.size))
	b.free[class] = append(b.free[class], f.buffer)
}
