package wire

import "github.com/instep-netcode/instep"

// MaxSegment is the most bytes of a stream in one Segment.
const MaxSegment = 1000

// Segment is a run of bytes from one member's input stream.
type Segment struct {
	Start   int64 // offset of Data in the stream
	Data    []byte
	Horizon instep.Tick // the stream up to the end of Data has every entry below this tick
	Ending  Ending      // whether the stream stops at Horizon
}

// Ending says whether a stream is closed, and why.
type Ending uint8

// The endings.
const (
	Ongoing Ending = iota
	Quit           // its owner left for good
	Lost           // its owner fell silent, or left meaning to come back

	// Only a vote closes a stream in these ways.

	Replaced // its owner was waited for, and is back as another member
	Kicked   // its owner was kicked, and fell silent before a note could say so
)

// Append appends the segment in full, as feeds and forwards carry it.
func (s Segment) Append(buf []byte) []byte {
	buf = AppendCount(buf, s.Start)
	buf = AppendCount(buf, s.Horizon<<2|instep.Tick(min(s.Ending, Replaced)))
	if s.Ending >= Replaced { // two bits have no room for more
		buf = append(buf, byte(s.Ending-Replaced))
	}
	return AppendSized(buf, s.Data)
}

// Segment returns what [Segment.Append] wrote.
func (r *Reader) Segment() Segment {
	start, horizon := r.Count(), r.Count()
	s := Segment{Start: start, Horizon: instep.Tick(horizon >> 2), Ending: Ending(horizon & 3)}
	var more byte
	if s.Ending == Replaced {
		more = r.Byte()
	}
	s.Ending, s.Data = s.Ending+Ending(more), r.Sized()
	if more > byte(Kicked-Replaced) || len(s.Data) > MaxSegment {
		r.fail()
	}
	return s
}
