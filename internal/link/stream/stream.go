// Package stream is one member's input log, and how it crosses a lossy link.
//
// A stream is append-only bytes that its owner writes and anyone may forward.
// It has an entry only for a tick on which something changed; a horizon beside
// it says up to which tick the entries are complete. So an idle tick costs no
// bytes, and an input of any size is just more bytes to send.
package stream

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	// maxUnread bounds what a peer can make another hold. It fits the largest entry.
	maxUnread = 2 * instep.MaxSeats * instep.MaxInput
	// window is how far beyond the bytes known to have arrived a sender goes.
	window = 64 * wire.MaxSegment
	// maxParked bounds the segments that wait for a gap before them to fill.
	maxParked = 128
)

// Position is a place between two entries.
type Position struct {
	Offset int64
	Tick   instep.Tick // what the next entry's gap counts from
}

// Stream is the part of a log that this peer holds.
type Stream struct {
	base    Position // where log begins
	log     []byte
	horizon instep.Tick
	ending  wire.Ending
	parked  []wire.Segment // ascending by Start
	stops   []Position     // about one for each segment of the log, as far as it has been walked
}

// New returns a stream that begins at a position and is complete below horizon.
func New(at Position, horizon instep.Tick) Stream { return Stream{base: at, horizon: horizon} }

// Grow makes room for so many more bytes.
func (s *Stream) Grow(bytes int) { s.log = slices.Grow(s.log, bytes) }

// Len returns the offset at which the bytes held end.
func (s *Stream) Len() int64 { return s.base.Offset + int64(len(s.log)) }

// Horizon returns the first tick whose input is not known. A closed stream's
// owner has no input from that tick on.
func (s *Stream) Horizon() instep.Tick { return s.horizon }

// Ending says whether the stream is closed, and why.
func (s *Stream) Ending() wire.Ending { return s.ending }

// Closed reports whether the horizon is final.
func (s *Stream) Closed() bool { return s.ending != wire.Ongoing }

// Close makes the present horizon final, unless one already is.
func (s *Stream) Close(why wire.Ending) { s.ending = cmp.Or(s.ending, why) }

// Rewind forgets the ending, and that anything from tick on is known. The bytes
// stay: they are the owner's, whatever ending the match agrees on.
func (s *Stream) Rewind(tick instep.Tick) {
	s.horizon, s.ending, s.parked = min(s.horizon, tick), wire.Ongoing, nil
}

// Trim frees the bytes before a position that a Cursor has been at.
func (s *Stream) Trim(to Position) {
	if cut := to.Offset - s.base.Offset; cut > 0 {
		s.log = s.log[:copy(s.log, s.log[cut:])]
		s.base = to
		s.stops = slices.DeleteFunc(s.stops, func(p Position) bool { return p.Offset <= to.Offset })
	}
}

// Receive adds a segment, which may be a repeat or out of order. read is the
// offset of the slowest Cursor; bytes too far ahead of it are left for later.
func (s *Stream) Receive(seg *wire.Segment, read int64) {
	switch {
	case s.Closed() || seg.Start+int64(len(seg.Data)) > read+maxUnread:
	case seg.Start > s.Len():
		s.park(*seg)
	default:
		s.extend(seg)
		for len(s.parked) > 0 && s.parked[0].Start <= s.Len() && !s.Closed() {
			s.extend(&s.parked[0])
			s.parked = slices.Delete(s.parked, 0, 1)
		}
	}
}

func (s *Stream) extend(seg *wire.Segment) {
	if known := s.Len() - seg.Start; known < int64(len(seg.Data)) {
		s.log = append(s.log, seg.Data[known:]...)
	}
	if seg.Ending != wire.Ongoing {
		s.horizon, s.ending = seg.Horizon, seg.Ending
	} else {
		s.horizon = max(s.horizon, seg.Horizon)
	}
}

func (s *Stream) park(seg wire.Segment) {
	i, found := slices.BinarySearchFunc(s.parked, seg.Start, func(p wire.Segment, start int64) int {
		return cmp.Compare(p.Start, start)
	})
	switch {
	case found && len(seg.Data) >= len(s.parked[i].Data):
		seg.Data = append(s.parked[i].Data[:0], seg.Data...)
		s.parked[i] = seg
	case !found && len(s.parked) < maxParked:
		seg.Data = slices.Clone(seg.Data)
		s.parked = slices.Insert(s.parked, i, seg)
	}
}

// From sets seg to as much of the stream as a segment holds, from an offset or
// from the end if that is sooner. It reports whether the stream still has those bytes.
func (s *Stream) From(seg *wire.Segment, offset int64) bool {
	if offset < s.base.Offset {
		return false
	}
	from := min(offset, s.Len())
	s.cut(seg, from, min(from+wire.MaxSegment, s.Len()))
	return true
}

// cut sets seg to the bytes between two offsets that the stream holds.
func (s *Stream) cut(seg *wire.Segment, from, to int64) {
	seg.Start, seg.Data, seg.Horizon, seg.Ending = from, s.log[from-s.base.Offset:to-s.base.Offset], s.horizon, s.ending
	if to != s.Len() {
		seg.Horizon, seg.Ending = s.horizonAt(to), wire.Ongoing
	}
}

// horizonAt returns the horizon that the bytes before an offset vouch for. It
// walks from the nearest stop, so its cost does not grow with the log.
func (s *Stream) horizonAt(offset int64) instep.Tick {
	at := s.base
	passed, _ := slices.BinarySearchFunc(s.stops, offset+1, func(p Position, o int64) int { return cmp.Compare(p.Offset, o) })
	if passed > 0 {
		at = s.stops[passed-1]
	}
	for stop, uncharted := at, passed == len(s.stops); ; {
		f := s.spanAt(at)
		if !f.whole || f.end > offset || f.tick >= s.horizon {
			return min(s.horizon, f.tick)
		}
		at = Position{Offset: f.end, Tick: f.tick}
		if uncharted && at.Offset-stop.Offset >= wire.MaxSegment {
			stop, s.stops = at, append(s.stops, at)
		}
	}
}
