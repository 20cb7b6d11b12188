package book

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// maxUnread is how many bytes of a log a client holds ahead of its book. It fits the largest row.
const maxUnread = 2 * instep.MaxSequencedSeats * instep.MaxInput

// Log is a stretch of a match's steps. Each is the note of one entry in a stream, whose
// ticks count steps from 1. A Log must not be copied.
type Log struct {
	Stream stream.Stream
	writer stream.Writer
	base   stream.Position
}

// NewLog returns a log whose first step is the one after a place.
func NewLog(after stream.Position) *Log {
	l := &Log{Stream: stream.New(after, after.Tick+1), base: after}
	l.writer = stream.NewWriter(&l.Stream)
	return l
}

// Base returns the place from which on the log has the steps.
func (l *Log) Base() stream.Position { return l.base }

// Append adds a step to a log that has received none, and returns where that ends.
func (l *Log) Append(step []byte) stream.Position {
	l.writer.Append(nil, stream.Extras{Note: step})
	return stream.Position{Offset: l.Stream.Len(), Tick: l.Stream.Horizon() - 1}
}

// Receive adds a segment of the sequencer's log, for a reader that has come to a place.
func (l *Log) Receive(segment *wire.Segment, read stream.Position) {
	l.Stream.Receive(segment, read.Offset+maxUnread)
}

// Next returns the step after a place and where it ends, or nil if it has not all
// come. The step is valid until the log changes.
func (l *Log) Next(after stream.Position) (step []byte, end stream.Position) {
	cursor := stream.Cursor{Position: after}
	entry := cursor.Read(&l.Stream, after.Tick+1, 0)
	if entry.Faulty || len(entry.Note) == 0 {
		return nil, after
	}
	return entry.Note, cursor.Position
}

// Steps returns the steps from the base up to a place that a book has been at.
func (l *Log) Steps(to stream.Position) (steps [][]byte) {
	for at := l.base; at.Tick < to.Tick; {
		var step []byte
		step, at = l.Next(at)
		steps = append(steps, step)
	}
	return steps
}

// Trim frees the steps before a place that a book has been at.
func (l *Log) Trim(to stream.Position) {
	if to.Tick > l.base.Tick {
		l.Stream.Trim(to)
		l.base = to
	}
}

// Cut forgets all that follows a place that a book has been at.
func (l *Log) Cut(at stream.Position) { l.Stream.Truncate(at) }
