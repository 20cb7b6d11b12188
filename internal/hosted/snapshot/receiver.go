package snapshot

import (
	"math/bits"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted/delta"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// assembly is a snapshot that is arriving, or has arrived and waits to be taken.
type assembly struct {
	tick  instep.Tick
	count uint8 // 0 if it is unused
	have  uint8 // a bit for each part
	data  []byte
}

func (a *assembly) complete() bool { return a.count > 0 && bits.OnesCount8(a.have) == int(a.count) }

// Receiver is the client's end. The zero Receiver has nothing yet.
type Receiver struct {
	// Fetch is the blob that is being fetched, or nil. The caller sends its Wants.
	Fetch *transfer.Fetch

	pool       Pool
	snapshots  []*Snapshot // those that the host may use as a base, oldest first
	assemblies [4]assembly
	unpacked   []byte
}

// Latest returns the tick of the last snapshot taken, or None.
func (r *Receiver) Latest() instep.Tick {
	if len(r.snapshots) == 0 {
		return None
	}
	return r.snapshots[len(r.snapshots)-1].Tick
}

// Receive adds a sound part. Those of stale snapshots are ignored.
func (r *Receiver) Receive(p Part, now time.Duration) {
	switch {
	case p.Tick <= r.Latest():
	case p.Count > 0:
		r.assemble(p)
	case r.Fetch == nil || r.Fetch.Key.A < int64(p.Tick):
		r.Fetch = transfer.NewFetch(keyOf(p.Tick), now)
	}
}

func (r *Receiver) assemble(p Part) {
	a := &r.assemblies[0]
	for i := range r.assemblies {
		if other := &r.assemblies[i]; other.tick == p.Tick || a.tick != p.Tick && other.tick < a.tick {
			a = other
		}
	}
	if a.tick > p.Tick {
		return
	}
	if a.tick != p.Tick || a.count != p.Count {
		*a = assembly{tick: p.Tick, count: p.Count, data: a.data[:0]}
	}
	start := int(p.Index) * partSize
	a.data = append(a.data, make([]byte, max(start+len(p.Data)-len(a.data), 0))...)
	copy(a.data[start:], p.Data)
	a.have |= 1 << p.Index
}

// Chunk takes the body of a Chunk, and reports whether it was sound and wanted.
func (r *Receiver) Chunk(from transport.Peer, body []byte, now time.Duration) bool {
	reader := wire.NewReader(body)
	return r.Fetch != nil && transfer.ReadKey(&reader) == r.Fetch.Key && r.Fetch.Receive(from, &reader, now)
}

// Take returns the oldest snapshot before a tick that is complete and newer than
// the last, or nil. The snapshot is valid until the next call.
func (r *Receiver) Take(before instep.Tick) (*Snapshot, Head) {
	for {
		tick, data := r.next(before)
		if data == nil {
			return nil, Head{}
		}
		if snap, head := r.decode(tick, data); snap != nil {
			return snap, head
		}
	}
}

// next removes the oldest complete snapshot before a tick.
func (r *Receiver) next(before instep.Tick) (tick instep.Tick, data []byte) {
	var oldest *assembly
	for i := range r.assemblies {
		if a := &r.assemblies[i]; a.complete() && a.tick > r.Latest() && a.tick < before {
			oldest, before = a, a.tick
		}
	}
	if oldest != nil {
		oldest.count = 0
		return oldest.tick, oldest.data
	}
	if r.Fetch == nil {
		return 0, nil
	}
	tick = instep.Tick(r.Fetch.Key.A)
	switch data, done := r.Fetch.Data(); {
	case tick <= r.Latest():
		r.Fetch = nil
	case done && tick < before:
		r.Fetch = nil
		return tick, data
	}
	return 0, nil
}

func (r *Receiver) decode(tick instep.Tick, data []byte) (*Snapshot, Head) {
	reader := wire.NewReader(data)
	flags, taken, back := reader.Byte(), reader.Count(), instep.Tick(reader.Count())
	patch, base := reader.Rest(), &nothing
	at := slices.IndexFunc(r.snapshots, func(snap *Snapshot) bool { return snap.Tick == tick-back })
	if at >= 0 {
		base = r.snapshots[at]
	}
	if !reader.OK() || at < 0 && back != 0 || flags&flagPacked != 0 && !r.unpack(&patch) {
		return nil, Head{}
	}

	snap, reader := r.pool.Take(tick), wire.NewReader(patch)
	var rowOK bool
	var err error
	snap.Row, rowOK = stream.ApplyPatch(append(snap.Row, base.Row...), reader.Sized(), MaxRow)
	snap.State, err = delta.Apply(snap.State, base.State, reader.Rest(), instep.MaxState)
	if !rowOK || err != nil {
		r.pool.Drop(snap)
		return nil, Head{}
	}
	r.keep(snap, at)
	return snap, Head{Used: instep.Tick(taken), Final: flags&flagFinal != 0}
}

func (r *Receiver) unpack(patch *[]byte) bool {
	size, err := s2.DecodedLen(*patch)
	if err != nil || size > 4*maxParts*partSize {
		return false
	}
	r.unpacked, err = s2.Decode(slices.Grow(r.unpacked[:0], size)[:size], *patch)
	*patch = r.unpacked
	return err == nil
}

// keep adds a snapshot, and drops those before its base: the host is done with them.
func (r *Receiver) keep(snap *Snapshot, base int) {
	done := max(base, len(r.snapshots)-maxUnacked, 0)
	for _, old := range r.snapshots[:done] {
		r.pool.Drop(old)
	}
	r.snapshots = append(slices.Delete(r.snapshots, 0, done), snap)
}
