// Package snapshot brings a host's states to one client, each as a patch on the
// last that the client has acknowledged.
//
// A small patch is pushed in parts, once: if any is lost, the next snapshot
// takes its place. A large one, or any on a link that loses too many parts, is
// offered as a blob, which the client fetches at the pace that the link allows.
package snapshot

import (
	"github.com/klauspost/compress/s2"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// None is the tick of no snapshot.
	None = instep.Tick(-1)
	// MaxRow is the most bytes of inputs in a frame.
	MaxRow = 1 << 20

	partSize, maxParts = 1024, 8
	// maxUnacked is the most snapshots that are under way at once, and
	// unackedBudget the bytes of state beyond which there are only two.
	maxUnacked, unackedBudget = 32, 8 << 20
	// worthPacking is the size of patch from which compression is tried.
	worthPacking = 200
)

// Frame is the match at one tick, as some clients may see it.
type Frame struct {
	Tick  instep.Tick // next to run
	Row   []byte      // the game.Row of the tick before
	State []byte

	holders int
	// The last patch that was made, which clients with the same base share.
	patch, packed []byte
	patchBase     instep.Tick
	patched       bool
}

// nothing is the base of a client's first snapshot.
var nothing = Frame{Tick: None}

// Pool reuses the memory of frames.
type Pool struct{ free []*Frame }

// Take returns an empty frame that the caller holds until it calls Drop.
func (p *Pool) Take(tick instep.Tick) *Frame {
	if len(p.free) == 0 {
		return &Frame{Tick: tick, holders: 1}
	}
	f := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	f.Tick, f.Row, f.State, f.holders, f.patched = tick, f.Row[:0], f.State[:0], 1, false
	return f
}

// Drop gives up a hold on a frame, which may be nil.
func (p *Pool) Drop(f *Frame) {
	if f == nil {
		return
	}
	f.holders--
	if f.holders == 0 {
		p.free = append(p.free, f)
	}
}

// Head is what a snapshot says to one client alone.
type Head struct {
	Taken instep.Tick // how many of the client's inputs the state has used up
	Final bool        // the match ended on this state
}

// A snapshot is a byte of these flags, Taken, the ticks back to the base or 0,
// and then the patch: that of the row, sized, and that of the state.
const (
	flagFinal = 1 << iota
	flagPacked
)

func (f *Frame) appendTo(buf []byte, base *Frame, head Head) []byte {
	if !f.patched || f.patchBase != base.Tick {
		f.diff(base)
	}
	flags, patch, back := byte(0), f.patch, f.Tick-base.Tick
	if head.Final {
		flags |= flagFinal
	}
	if len(f.packed) > 0 && len(f.packed) < len(f.patch) {
		flags, patch = flags|flagPacked, f.packed
	}
	if base.Tick == None {
		back = 0
	}
	return append(wire.AppendCount(wire.AppendCount(append(buf, flags), head.Taken), back), patch...)
}

func (f *Frame) diff(base *Frame) {
	f.patched, f.patchBase = true, base.Tick
	f.packed = stream.AppendPatch(f.packed[:0], base.Row, f.Row)
	f.patch = stream.AppendPatch(wire.AppendSized(f.patch[:0], f.packed), base.State, f.State)
	f.packed = f.packed[:0]
	if len(f.patch) >= worthPacking && len(f.patch) <= 4*maxParts*partSize { // a blob is compressed anyway
		f.packed = append(f.packed, make([]byte, s2.MaxEncodedLen(len(f.patch)))...)
		f.packed = s2.Encode(f.packed, f.patch)
	}
}

// Part is a piece of a snapshot or, if Count is 0, word that it can be fetched.
type Part struct {
	Tick         instep.Tick
	Index, Count uint8
	Data         []byte
}

// Append appends the part, which runs to the end of its packet.
func (p Part) Append(buf []byte) []byte {
	return append(append(wire.AppendCount(buf, p.Tick), p.Index<<4|p.Count), p.Data...)
}

// ReadPart returns the part that is the rest of r, and whether it is sound.
func ReadPart(r *wire.Reader) (Part, bool) {
	tick, place := r.Count(), r.Byte()
	p := Part{Tick: instep.Tick(tick), Index: place >> 4, Count: place & 15, Data: r.Rest()}
	last := p.Index+1 >= p.Count
	return p, r.OK() && p.Count <= maxParts && p.Index < max(p.Count, 1) &&
		(len(p.Data) == partSize || last && len(p.Data) < partSize)
}

func keyOf(tick instep.Tick) transfer.Key { return transfer.Key{A: int64(tick)} }
