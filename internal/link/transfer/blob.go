// Package transfer moves something large, such as a snapshot, over datagrams:
// compressed, in chunks, within the send budget, and verified.
//
// The receiver, a [Fetch], says again and again which chunks it lacks. The sender,
// a [Server], sends those as its budget allows. Neither depends on the other's
// past, so a fetch can draw on several senders, and outlives any of them.
package transfer

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// MaxSize is the most bytes in a blob: a state, and what describes it.
	MaxSize = instep.MaxState + 4<<20

	chunkSize = 1024
	// maxWanted is the most chunks that one Want asks for, and maxRuns the most runs of them.
	maxWanted, maxRuns = 1024, 64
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

// Blob is data that is ready to be asked for. It is compressed when first asked for.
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

func (b *Blob) pack() {
	if !b.packed {
		b.data, b.packed = s2.EncodeBetter(nil, b.data), true
		b.sum = xxh3.Hash(b.data)
	}
}

// appendChunk returns an unsealed Chunk of a packed blob, built in buf.
func (b *Blob) appendChunk(buf []byte, key Key, index int) []byte {
	buf = key.append(append(buf[:0], byte(wire.KindChunk)))
	buf = binary.LittleEndian.AppendUint64(buf, b.sum)
	buf = wire.AppendCount(wire.AppendCount(buf, len(b.data)), index)
	return append(buf, chunk(b.data, index)...)
}

func chunks(size int) int { return (size + chunkSize - 1) / chunkSize }

func chunk(data []byte, index int) []byte {
	return data[index*chunkSize : min(len(data), (index+1)*chunkSize)]
}
