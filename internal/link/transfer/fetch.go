package transfer

import (
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// Fetch receives one blob, from one peer or from several. The first chunk that
// comes decides which blob that is.
type Fetch struct {
	Key Key
	// Progressed is when the last new chunk came, or the fetch began.
	Progressed time.Duration
	// Limit is the most bytes that the blob may have. It starts as MaxSize.
	Limit int

	packed []byte
	sum    uint64
	have   []bool
	got    int
	data   []byte // once complete

	sources []*source
	fresh   int // the first chunk that is in no source's share yet

	reported   int // bytes that the last Loading event told of
	reportedAt time.Duration
}

// NewFetch begins a fetch.
func NewFetch(key Key, now time.Duration) *Fetch {
	return &Fetch{Key: key, Progressed: now, Limit: MaxSize}
}

// Begun reports whether any chunk has come.
func (f *Fetch) Begun() bool { return f.packed != nil }

// Supplies reports whether a peer has lately sent chunks of the blob.
func (f *Fetch) Supplies(peer transport.Peer, now time.Duration) bool {
	s := f.source(peer)
	return s != nil && s.got > 0 && now-s.gotAt <= lapsesAfter
}

// Progress returns the compressed bytes that have arrived, and their total.
func (f *Fetch) Progress() (received, total int) {
	return min(f.got*chunkSize, len(f.packed)), len(f.packed)
}

// Loading returns the event that reports the fetch's progress, if one is due: for
// each fiftieth of the blob, and on a slow line for each second with any progress.
func (f *Fetch) Loading() (event instep.Loading, due bool) {
	const steps = 50
	received, total := f.Progress()
	enough := received == total || received-f.reported >= total/steps || f.Progressed-f.reportedAt >= time.Second
	if received == f.reported || !enough {
		return event, false
	}
	f.reported, f.reportedAt = received, f.Progressed
	return instep.Loading{Received: received, Total: total}, true
}

// Data returns the verified blob, once it is all there.
func (f *Fetch) Data() ([]byte, bool) { return f.data, f.data != nil }

// Want returns an unsealed packet, built in buf, that asks a peer for its share of
// the missing chunks. It returns nil if none is due.
func (f *Fetch) Want(buf []byte, from transport.Peer, now time.Duration) []byte {
	s := f.source(from)
	if s == nil {
		s = &source{peer: from, gotAt: now, askedAt: now - askIdle}
		f.sources = append(f.sources, s)
	}
	if f.data != nil || !s.due(now) {
		return nil
	}
	s.askedAt = now
	buf = f.Key.append(append(buf[:0], byte(wire.KindWant)))
	if !f.Begun() {
		return append(buf, 0, firstShare) // as many of these as there are; each tells the size
	}
	f.allot(s, now)
	if len(s.share) == 0 {
		return nil
	}
	return s.appendShare(buf)
}

func (f *Fetch) source(peer transport.Peer) *source {
	if i := slices.IndexFunc(f.sources, func(s *source) bool { return s.peer == peer }); i >= 0 {
		return f.sources[i]
	}
	return nil
}

// allot fills up a source's share, which grows with what it has sent. When no
// chunk is left to give out, it takes over from a source that is slower or gone.
func (f *Fetch) allot(s *source, now time.Duration) {
	for _, each := range f.sources {
		each.share = slices.DeleteFunc(each.share, func(index int) bool { return f.have[index] })
	}
	size := min(firstShare+s.got, maxWanted)
	for ; len(s.share) < size && f.fresh < len(f.have); f.fresh++ {
		if !f.have[f.fresh] {
			s.share = append(s.share, f.fresh)
		}
	}
	for _, other := range f.sources {
		keep := len(other.share)
		lapsed := other.foreign || now-other.gotAt > lapsesAfter || now-other.askedAt > wantLasts
		switch {
		case other == s:
		case lapsed:
			room := max(size-len(s.share), 0) // half of a slow source's share may have overfilled this one
			keep = max(keep-room, 0)
		case len(s.share) == 0:
			keep /= 2
		}
		s.share = append(s.share, other.share[keep:]...)
		other.share = other.share[:keep]
	}
}

// Receive takes a Chunk, whose key has been read from r, and reports whether it
// was well-formed, and of this blob, and from a peer that was asked.
func (f *Fetch) Receive(from transport.Peer, r *wire.Reader, now time.Duration) bool {
	s := f.source(from)
	sum, size, index, data := r.Uint64(), r.Count(), r.Count(), r.Rest()
	if s == nil || !r.OK() || size > int64(s2.MaxEncodedLen(f.Limit)) || index >= int64(chunks(int(size))) {
		return false
	}
	if int64(len(data)) != min(chunkSize, size-index*chunkSize) {
		return false
	}
	if !f.Begun() {
		f.packed, f.sum, f.have = make([]byte, size), sum, make([]bool, chunks(int(size)))
	}
	if sum != f.sum || int(size) != len(f.packed) {
		s.foreign = true
		return false
	}
	s.gotAt = now
	if f.have[index] {
		return true
	}
	copy(chunk(f.packed, int(index)), data)
	f.have[index], f.Progressed = true, now
	f.got++
	s.got++
	return f.got < len(f.have) || f.unpack()
}

// unpack verifies a complete blob. A bad one is never done, so its fetch times out.
func (f *Fetch) unpack() bool {
	size, err := s2.DecodedLen(f.packed)
	if err != nil || size > f.Limit || xxh3.Hash(f.packed) != f.sum {
		return false
	}
	if data, err := s2.Decode(make([]byte, size), f.packed); err == nil {
		f.data = data
	}
	return f.data != nil
}
