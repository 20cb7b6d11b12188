package stream

import (
	"bytes"
	"encoding/binary"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// An entry is: the ticks since the last entry; the body's length, above three
// flags; the body. The body is a digest and a note, each if flagged, and then
// the input, whole or as a patch on the last one.
const (
	flagPatch = 1 << iota
	flagDigest
	flagNote
	flagBits = iota
)

// Digest sums up a window of confirmed ticks.
type Digest struct {
	States uint32
	Stamp  uint8 // of the roster at its end
}

// Extras is what rides in a stream beside a tick's input.
type Extras struct {
	HasDigest bool
	Digest    Digest // of the owner's next window of state hashes
	Note      []byte // a change to the match
}

// span is an entry whose body has not been looked into. It fits in registers.
type span struct {
	tick  instep.Tick // a lower bound, if not even that has arrived
	flags int64       // and the size of the body, which ends the entry
	end   int64
	whole bool
}

func (s *Stream) spanAt(at Position) span {
	r := wire.NewReader(s.log[at.Offset-s.base.Offset:])
	tick, flags := at.Tick+instep.Tick(r.Count()), r.Count()
	r.Bytes(flags >> flagBits)
	return span{tick: tick, flags: flags, end: s.Len() - int64(r.Len()), whole: r.OK()}
}

// body returns the body of a whole span.
func (s *Stream) body(f span) []byte {
	end := f.end - s.base.Offset
	return s.log[end-f.flags>>flagBits : end]
}

// Writer appends to the stream that this peer owns.
type Writer struct {
	stream      *Stream
	last        instep.Tick
	input       []byte
	body, patch []byte
}

// NewWriter returns a Writer for a stream that is still empty.
func NewWriter(s *Stream) Writer { return Writer{stream: s, last: s.base.Tick} }

// Append adds the tick at the stream's horizon, and reports whether its input
// differs from the last. It keeps none of its arguments.
func (w *Writer) Append(input []byte, extras Extras) (changed bool) {
	s := w.stream
	tick := s.horizon
	s.horizon++
	same := bytes.Equal(input, w.input)
	if same && !extras.HasDigest && extras.Note == nil {
		return false
	}

	flags, body := 0, w.body[:0]
	if extras.HasDigest {
		flags, body = flags|flagDigest, append(binary.LittleEndian.AppendUint32(body, extras.Digest.States), extras.Digest.Stamp)
	}
	if extras.Note != nil {
		flags, body = flags|flagNote, wire.AppendSized(body, extras.Note)
	}
	if same {
		flags |= flagPatch // an empty one
	} else {
		coded := input
		w.patch = AppendPatch(w.patch[:0], w.input, input)
		if len(w.patch) < len(input) {
			flags, coded = flags|flagPatch, w.patch
		}
		body = append(body, coded...)
		w.input = append(w.input[:0], input...)
	}
	s.log = wire.AppendCount(s.log, tick-w.last)
	s.log = wire.AppendCount(s.log, len(body)<<flagBits|flags)
	s.log = append(s.log, body...)
	w.last, w.body = tick, body
	return !same
}

// Cursor reads a stream tick by tick. It is plain data, and with the stream from
// its Position on it is all that a late joiner needs.
type Cursor struct {
	Position
	Input []byte // of the last tick read
}

// Entry is what a stream holds for one tick.
type Entry struct {
	Extras              // Note is valid until the stream next changes
	Changed bool        // the cursor's Input
	Next    instep.Tick // if there was no entry, the tick of the next one held, or 0
	Faulty  bool        // the entry makes no sense, and the cursor is of no further use
}

// Idle reports whether the cursor has read every byte held, so that Read would
// bring nothing.
func (c *Cursor) Idle(s *Stream) bool { return c.Offset == s.Len() }

// Read moves past a tick below the stream's horizon. Ticks are read in order,
// and none is skipped. An input above limit bytes is a fault.
func (c *Cursor) Read(s *Stream, tick instep.Tick, limit int) Entry {
	if c.Idle(s) {
		return Entry{}
	}
	f := s.spanAt(c.Position)
	switch {
	case !f.whole:
		return Entry{}
	case f.tick > tick:
		return Entry{Next: f.tick}
	case f.tick < tick:
		return Entry{Faulty: true}
	}
	c.Position = Position{Offset: f.end, Tick: f.tick}

	var entry Entry
	r := wire.NewReader(s.body(f))
	entry.HasDigest = f.flags&flagDigest != 0
	if entry.HasDigest {
		entry.Digest = Digest{States: r.Uint32(), Stamp: r.Byte()}
	}
	if f.flags&flagNote != 0 {
		entry.Note = r.Sized()
	}
	switch coded := r.Rest(); {
	case !r.OK() || len(coded) > limit:
		entry.Faulty = true
	case f.flags&flagPatch == 0:
		c.Input, entry.Changed = append(c.Input[:0], coded...), true
	case len(coded) > 0:
		var ok bool
		c.Input, ok = ApplyPatch(c.Input, coded, limit)
		entry.Changed, entry.Faulty = true, !ok
	}
	return entry
}
