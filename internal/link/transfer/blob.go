// Package transfer moves something large, such as a snapshot, over datagrams:
// compressed, in chunks, paced and verified.
//
// The receiver drives. It asks for the chunks that it lacks at a rate that it
// adapts to what arrives, so the sender keeps nothing but the blob.
package transfer

import (
	"encoding/binary"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// MaxSize is the most bytes in a blob: a state, and what describes it.
	MaxSize = instep.MaxState + 4<<20

	chunkSize = 1024
	// maxRate is the most chunks a second, and maxBurst the most at one time.
	maxRate  = 700
	maxBurst = 32
)

// Key names a blob. What the numbers mean is up to the two ends.
type Key struct {
	Kind uint8
	A, B int64
}

func (k Key) append(buf []byte) []byte {
	return wire.AppendCount(wire.AppendCount(append(buf, k.Kind), k.A), k.B)
}

// ReadKey takes the key off the front of the body of a Want or a Chunk.
func ReadKey(r *wire.Reader) Key { return Key{Kind: r.Byte(), A: r.Count(), B: r.Count()} }

// Blob is data that is ready to be asked for. It is compressed when first sent.
type Blob struct {
	data   []byte
	packed bool
	sum    uint64
}

// NewBlob returns a blob that keeps data.
func NewBlob(data []byte) *Blob { return &Blob{data: data} }

// Data returns what the blob was made of.
func (b *Blob) Data() []byte {
	if !b.packed {
		return b.data
	}
	data, _ := s2.Decode(nil, b.data) // it is this package's own output
	return data
}

// Allowance holds one receiver to the rate limit, however much it asks for.
type Allowance struct {
	spent time.Duration // the time up to which the rate is used up
}

func (a *Allowance) take(now time.Duration) bool {
	const cost = time.Second / maxRate
	a.spent = max(a.spent, now-2*maxBurst*cost)
	if a.spent+cost > now {
		return false
	}
	a.spent += cost
	return true
}

// Serve answers a Want, whose key has been read from r. It builds each Chunk in
// buf and passes it, unsealed, to send.
func (b *Blob) Serve(key Key, r *wire.Reader, allowance *Allowance, now time.Duration, buf []byte, send func([]byte)) {
	if !b.packed {
		b.data, b.packed = s2.EncodeBetter(nil, b.data), true
		b.sum = xxh3.Hash(b.data)
	}
	for r.Len() > 0 {
		index := r.Count()
		if !r.OK() || index >= int64(chunks(len(b.data))) || !allowance.take(now) {
			return
		}
		buf = key.append(append(buf[:0], byte(wire.KindChunk)))
		buf = binary.LittleEndian.AppendUint64(buf, b.sum)
		buf = wire.AppendCount(wire.AppendCount(buf, len(b.data)), index)
		send(append(buf, chunk(b.data, int(index))...))
	}
}

func chunks(size int) int { return (size + chunkSize - 1) / chunkSize }

func chunk(data []byte, index int) []byte {
	return data[index*chunkSize : min(len(data), (index+1)*chunkSize)]
}
