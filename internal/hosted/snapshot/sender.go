package snapshot

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
)

// pushFor is how long snapshots of several parts are pushed without any being
// acknowledged, before the client is left to fetch one.
const pushFor = 700 * time.Millisecond

// Sender is the host's end.
type Sender struct {
	pool    *Pool
	base    *Snapshot   // the latest acknowledged, or nil
	unacked []*Snapshot // oldest first
	since   time.Duration

	encoded  []byte // the newest of unacked
	blob     *transfer.Blob
	pushed   bool // its parts have been sent
	pushedAt time.Duration
}

// NewSender returns a sender whose snapshots come from pool.
func NewSender(pool *Pool) Sender { return Sender{pool: pool} }

// Acked returns the tick of the latest snapshot that the client has, or None.
func (s *Sender) Acked() instep.Tick { return cmp.Or(s.base, &nothing).Tick }

// Wants reports whether Add would take a snapshot of a tick. It takes none while
// the client is fetching, or has too many to acknowledge.
func (s *Sender) Wants(tick instep.Tick) bool {
	n := len(s.unacked)
	if n == 0 {
		return tick > s.Acked()
	}
	newest := s.unacked[n-1]
	return tick > newest.Tick && s.blob == nil && n < maxUnacked && (n < 2 || n*len(newest.State) < unackedBudget)
}

// Add makes a snapshot that the sender Wants the one to send, and holds it.
func (s *Sender) Add(snap *Snapshot, head Head, now time.Duration) {
	if len(s.unacked) == 0 {
		s.since = now
	}
	snap.holders++
	s.unacked = append(s.unacked, snap)
	s.encoded = snap.appendTo(s.encoded[:0], cmp.Or(s.base, &nothing), head, s.pool.differ)
	s.pushed = false
}

// Parts returns how many parts to send now, each from Part. A snapshot of several
// goes again only when its acknowledgement is overdue, after patience.
func (s *Sender) Parts(now, patience time.Duration) int {
	if len(s.unacked) == 0 {
		return 0
	}
	count := s.count()
	if s.blob == nil && (count > maxParts || count > 1 && now-s.since > pushFor+patience) {
		s.blob, s.encoded = transfer.NewBlob(s.encoded), nil
	}
	if s.blob != nil {
		return 1
	}
	if count > 1 && s.pushed && now-s.pushedAt < patience {
		return 0
	}
	s.pushed, s.pushedAt = true, now
	return count
}

// Offering reports whether the client has a blob to fetch.
func (s *Sender) Offering() bool { return s.blob != nil }

// Small reports whether the latest snapshot took one part at most.
func (s *Sender) Small() bool { return len(s.encoded) <= partSize }

func (s *Sender) count() int { return (len(s.encoded) + partSize - 1) / partSize }

func (s *Sender) newest() instep.Tick { return s.unacked[len(s.unacked)-1].Tick }

// Part returns one part, whose Data is valid until the next Add.
func (s *Sender) Part(i int) Part {
	if s.blob != nil {
		return Part{Tick: s.newest()}
	}
	data := s.encoded[i*partSize : min(len(s.encoded), (i+1)*partSize)]
	return Part{Tick: s.newest(), Index: uint8(i), Count: uint8(s.count()), Data: data}
}

// Blob returns the blob that is on offer under a key, or nil.
func (s *Sender) Blob(key transfer.Key) *transfer.Blob {
	if s.blob == nil || key != keyOf(s.newest()) {
		return nil
	}
	return s.blob
}

// Ack notes that the client has a snapshot. One that was never sent is ignored.
func (s *Sender) Ack(tick instep.Tick, now time.Duration) {
	i := slices.IndexFunc(s.unacked, func(snap *Snapshot) bool { return snap.Tick == tick })
	if i < 0 {
		return
	}
	for _, snap := range s.unacked[:i+1] {
		s.pool.Drop(s.base)
		s.base = snap
	}
	s.unacked, s.since = slices.Delete(s.unacked, 0, i+1), now
	if len(s.unacked) == 0 {
		s.blob = nil
	}
}

// Close gives the sender's snapshots back to the pool.
func (s *Sender) Close() {
	for _, snap := range append(s.unacked, s.base) {
		s.pool.Drop(snap)
	}
	*s = NewSender(s.pool)
}
