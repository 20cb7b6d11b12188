package stream

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// freeRepeat is how many unacknowledged bytes ride on every packet, however
	// narrow the line. A packet's overhead is about as much.
	freeRepeat = 96
	// freeFlight is how many bytes may be under way before more must wait for spare room.
	freeFlight = 8 * wire.MaxSegment
	// maxMore is the most segments that More gives in one update.
	maxMore = 7
)

// Sender delivers a stream to one peer.
//
// While little is unacknowledged, every packet has all of it, so a loss costs no
// round trip. Beyond that each byte goes once, and again only when its
// acknowledgement is overdue, from the oldest gap on and as the budget allows.
type Sender struct {
	Acked int64 // bytes that the peer is known to hold
	// Overlap, if above 0, is how many bytes that have gone before a packet repeats, however
	// much room there is. It is for a busy stream, of which a round trip holds many packets.
	Overlap int64

	sent       int64         // bytes that have gone at least once
	timed      int64         // bytes that had gone by timedAt
	timedAt    time.Duration // their acknowledgement is due a path's patience later
	overdue    int64         // bytes whose acknowledgement was overdue when that time last ran out
	repeat     int64         // how far those have been sent again
	repeatedAt time.Duration // when the last of them were
	stride     int64         // how far beyond Acked that may go, as the peer may hold what follows a gap

	moreAt time.Duration // when More last gave a segment
	more   int           // how many it gave then
}

// Ack notes that the peer holds the stream up to offset.
func (d *Sender) Ack(offset int64) {
	if offset > d.Acked && offset <= d.repeat { // the gap is longer than what filled it so far
		d.stride += offset - d.Acked
	}
	d.Acked = max(d.Acked, offset)
}

// Continues reports whether the stream still has the bytes that the peer lacks.
// If not, Next must not be called.
func (d *Sender) Continues(s *Stream) bool { return d.Acked >= s.base.Offset }

// Repeats reports whether so little is unacknowledged that every packet has all of it.
func (d *Sender) Repeats(s *Stream) bool { return s.Len()-d.Acked <= freeRepeat }

// Next sets seg to what the next regular packet carries. It reports whether that
// repeats so much that the packet must be paid for as a repair. The segment's Data
// is valid until the stream changes.
func (d *Sender) Next(seg *wire.Segment, s *Stream, path *budget.Path) (repair bool) {
	acked := min(d.Acked, s.Len())
	d.sent = max(d.sent, acked)
	repair = d.sent-acked > freeRepeat
	room, again := int64(wire.MaxSegment), int64(freeRepeat)
	if s.Len()-acked > freeRepeat && !path.Allows(budget.Input, 0) { // a packet that goes out of turn stays small
		room, again = freeRepeat, freeRepeat/4
	}
	if s.Len()-acked <= room && (!repair || d.Overlap == 0 && !path.Silent() && path.Allows(budget.Repair, 0)) {
		s.cut(seg, acked, s.Len())
		d.sent, d.timed, d.timedAt, d.overdue = s.Len(), s.Len(), path.Now(), 0
		return repair
	}

	from, to := max(acked, d.sent-max(again, min(d.Overlap, room/2))), d.sent
	if d.sent-acked < freeFlight && !path.Silent() {
		to = min(s.Len(), from+room)
	}
	s.cut(seg, from, to)
	d.sent = to
	return false
}

// More sets seg to what a further packet should carry, and reports whether there
// is any such and the budget allows it. It must be paid for as a repair.
func (d *Sender) More(seg *wire.Segment, s *Stream, path *budget.Path) bool {
	if d.Repeats(s) || !d.Continues(s) {
		return false
	}
	now := path.Now()
	d.time(path)
	from, end := d.repeat, min(d.overdue, d.Acked+d.stride)
	repeats := from < end
	if !repeats { // nothing is overdue, but a packet at a time may be too slow for what is new
		from, end = d.sent, min(s.Len(), d.Acked+window)
		if s.Len()-d.Acked <= freeFlight {
			return false
		}
	}
	if now != d.moreAt {
		d.more = 0
	}
	if from >= end || d.more == maxMore || path.Silent() || !path.Allows(budget.Repair, now-d.moreAt) {
		return false
	}

	to := min(s.Len(), from+wire.MaxSegment)
	s.cut(seg, from, to)
	if repeats {
		d.repeat, d.repeatedAt = to, now
	}
	d.sent, d.moreAt = max(d.sent, to), now
	d.more++
	return true
}

// time finds the bytes whose acknowledgement is overdue.
func (d *Sender) time(path *budget.Path) {
	now, patience := path.Now(), path.Patience()
	d.sent = max(d.sent, d.Acked)
	switch {
	case d.timed <= d.Acked:
		d.timed, d.timedAt = d.sent, now
	case now-d.timedAt >= patience:
		d.overdue = d.timed
		d.timed, d.timedAt = d.sent, now
	}
	if now-d.repeatedAt >= patience || d.stride == 0 { // whatever was repeated has been lost too
		d.repeat, d.stride = d.Acked, max(path.SpareIn(patience/2)/wire.MaxSegment, 1)*wire.MaxSegment
	}
	d.repeat = max(d.repeat, d.Acked)
}
