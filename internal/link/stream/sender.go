package stream

import "github.com/instep-netcode/instep/internal/link/wire"

// maxBurst is the most segments that one Sender gives at a time.
const maxBurst = 8

// Sender delivers a stream to one peer. It never waits to learn of a loss: each
// burst has all that is unacknowledged, or, if that is too much, the next part
// of it in rotation.
type Sender struct {
	Acked int64 // bytes that the peer is known to hold
	next  int64
}

// Ack notes that the peer holds the stream up to offset.
func (d *Sender) Ack(offset int64) { d.Acked = max(d.Acked, offset) }

// Burst returns how many times to call Next. It is 0 only if the stream no
// longer has the bytes that the peer lacks.
func (d *Sender) Burst(s *Stream) int {
	switch backlog := s.Len() - d.Acked; {
	case d.Acked < s.base.Offset:
		return 0
	case backlog <= wire.MaxSegment:
		return 1
	}
	return int(min(maxBurst, (s.Len()-1)/wire.MaxSegment-d.Acked/wire.MaxSegment+1))
}

// Next sets seg to a segment to send. Its Data is valid until the stream changes.
func (d *Sender) Next(seg *wire.Segment, s *Stream) {
	if s.Len()-d.Acked <= wire.MaxSegment {
		s.cut(seg, min(d.Acked, s.Len()), s.Len())
		return
	}
	if d.next < d.Acked || d.next >= min(s.Len(), d.Acked+window) {
		d.next = d.Acked
	}
	// Cuts fall on fixed offsets, so that a repeat fills exactly the gap that a loss left.
	from := d.next
	d.next = min(s.Len(), (from/wire.MaxSegment+1)*wire.MaxSegment)
	s.cut(seg, from, d.next)
}
