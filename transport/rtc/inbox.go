package rtc

import (
	"sync"

	"github.com/instep-netcode/instep/transport"
)

// maxWaiting is the most packets that wait for Receive: over a minute of one
// peer's inputs.
const maxWaiting = 4096

// inbox is a ring of received packets whose buffers are used again.
type inbox struct {
	mu          sync.Mutex
	ring        [maxWaiting]transport.Packet
	head, count int
	lent        []byte // the buffer that the last take returned
	closed      bool
}

// put copies in a packet. A full inbox drops its oldest.
func (b *inbox) put(from transport.Peer, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || len(data) > transport.MaxPacket {
		return
	}
	slot := &b.ring[(b.head+b.count)%maxWaiting]
	slot.From, slot.Data = from, append(slot.Data[:0], data...)
	if b.count < maxWaiting {
		b.count++
	} else {
		b.head = (b.head + 1) % maxWaiting
	}
}

// take returns the oldest packet. Its data is valid until the next take.
func (b *inbox) take() (transport.Packet, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.count == 0 {
		b.head = 0 // so a reader who keeps up fills only the first few slots
		return transport.Packet{}, false
	}
	slot := &b.ring[b.head]
	b.head, b.count = (b.head+1)%maxWaiting, b.count-1
	b.lent, slot.Data = slot.Data, b.lent
	return transport.Packet{From: slot.From, Data: b.lent}, true
}

func (b *inbox) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed, b.count = true, 0
}
