// Package snapshot brings a host's states to one client, each as a patch on the
// last that the client has acknowledged.
//
// A small patch is pushed in parts, once: if any is lost, the next snapshot
// takes its place. A large one, or any on a link that loses too many parts, is
// offered as a blob, which the client fetches as the host's budget allows.
package snapshot

import (
	"github.com/klauspost/compress/s2"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted/delta"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/state"
)

const (
	// None is the tick of no snapshot.
	None = instep.Tick(-1)
	// MaxRow is the most bytes of inputs in a snapshot.
	MaxRow = 1 << 20

	partSize, maxParts = 1024, 8
	// maxUnacked is the most snapshots that are under way at once, and
	// unackedBudget the bytes of state beyond which there are only two.
	maxUnacked, unackedBudget = 32, 8 << 20
	// worthPacking is the size of patch from which compression is tried.
	worthPacking = 200
)

// Snapshot is the match at one tick, as some clients may see it.
type Snapshot struct {
	Tick  instep.Tick // next to run
	Row   []byte      // the sim.Row of the tick before
	State []byte

	holders int
	// The last patch that was made, which clients with the same base share.
	patch, packed []byte
	patchBase     instep.Tick
	patched       bool
}

// nothing is the base of a client's first snapshot.
var nothing = Snapshot{Tick: None}

// Pool reuses the memory of snapshots. A host's also makes their patches.
type Pool struct {
	free   []*Snapshot
	differ *delta.Differ
}

// NewPool returns the pool of a host whose states have a schema.
func NewPool(schema *state.Schema) Pool { return Pool{differ: delta.New(schema)} }

// Take returns an empty snapshot that the caller holds until it calls Drop.
func (p *Pool) Take(tick instep.Tick) *Snapshot {
	if len(p.free) == 0 {
		return &Snapshot{Tick: tick, holders: 1}
	}
	snap := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	snap.Tick, snap.Row, snap.State, snap.holders, snap.patched = tick, snap.Row[:0], snap.State[:0], 1, false
	return snap
}

// Drop gives up a hold on a snapshot, which may be nil.
func (p *Pool) Drop(snap *Snapshot) {
	if snap == nil {
		return
	}
	snap.holders--
	if snap.holders == 0 {
		p.free = append(p.free, snap)
	}
}

// Head is what a snapshot says to one client alone.
type Head struct {
	Used  instep.Tick // how many of the client's inputs the state has used up
	Final bool        // the match ended on this state
}

// A snapshot is a byte of these flags, Used, the ticks back to the base or 0,
// and then the patch: that of the row, sized, and that of the state.
const (
	flagFinal = 1 << iota
	flagPacked
)

func (snap *Snapshot) appendTo(buf []byte, base *Snapshot, head Head, differ *delta.Differ) []byte {
	if !snap.patched || snap.patchBase != base.Tick {
		snap.diff(base, differ)
	}
	flags, patch, back := byte(0), snap.patch, snap.Tick-base.Tick
	if head.Final {
		flags |= flagFinal
	}
	if len(snap.packed) > 0 && len(snap.packed) < len(snap.patch) {
		flags, patch = flags|flagPacked, snap.packed
	}
	if base.Tick == None {
		back = 0
	}
	return append(wire.AppendCount(wire.AppendCount(append(buf, flags), head.Used), back), patch...)
}

func (snap *Snapshot) diff(base *Snapshot, differ *delta.Differ) {
	snap.patched, snap.patchBase = true, base.Tick
	snap.packed = stream.AppendPatch(snap.packed[:0], base.Row, snap.Row)
	snap.patch = differ.Diff(wire.AppendSized(snap.patch[:0], snap.packed), base.State, snap.State)
	snap.packed = snap.packed[:0]
	if len(snap.patch) >= worthPacking && len(snap.patch) <= 4*maxParts*partSize { // a blob is compressed anyway
		snap.packed = append(snap.packed, make([]byte, s2.MaxEncodedLen(len(snap.patch)))...)
		snap.packed = s2.Encode(snap.packed, snap.patch)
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
