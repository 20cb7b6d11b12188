//go:build !js

package oneport

import (
	"encoding/binary"
	"sync"

	"github.com/instep-netcode/instep/transport"
)

const (
	maxWaiting = 2 << 20 // bytes
	entryHead  = 6       // the sender and the length
)

// inbox holds a Conn's packets end to end, in two buffers that take turns, so that a
// small match has a small one.
type inbox struct {
	mu      sync.Mutex
	filling []byte

	// Only the reader uses these.
	reading []byte
	read    int
}

// put copies in a packet, and reports whether there was room.
func (b *inbox) put(from transport.Peer, data []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(data) > transport.MaxPacket || len(b.filling) > maxWaiting {
		return false
	}
	b.filling = binary.LittleEndian.AppendUint32(b.filling, uint32(from))
	b.filling = binary.LittleEndian.AppendUint16(b.filling, uint16(len(data)))
	b.filling = append(b.filling, data...)
	return true
}

// take returns the oldest packet. Its data is valid until the next take.
func (b *inbox) take() (transport.Packet, bool) {
	if b.read == len(b.reading) {
		b.mu.Lock()
		b.reading, b.filling, b.read = b.filling, b.reading[:0], 0
		b.mu.Unlock()
	}
	entry := b.reading[b.read:]
	if len(entry) == 0 {
		return transport.Packet{}, false
	}
	end := entryHead + int(binary.LittleEndian.Uint16(entry[4:]))
	b.read += end
	return transport.Packet{From: transport.Peer(binary.LittleEndian.Uint32(entry)), Data: entry[entryHead:end:end]}, true
}
