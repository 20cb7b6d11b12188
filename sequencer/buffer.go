package sequencer

import (
	"bytes"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
)

// buffer is one member's inputs in one visit, which wait their turn.
//
// Each row takes the oldest, so sending early or fast only lengthens the queue. If there
// is none the row has a guess, and the late input is used later: a command is delayed,
// never lost. To win the delay back, late inputs are passed over for as long as they
// are just what ran in their place.
type buffer struct {
	stream stream.Stream
	cursor stream.Cursor
	used   instep.Tick
	owed   int64 // the rows since the last input that was not a guess, less the inputs passed over
	faulty bool

	given []sequenced.Given // by the member's seat: views of the last bundle read, or nothing
}

// reset empties the buffer. The next input will have a number.
func (b *buffer) reset(seats int, next int64) {
	at := stream.Position{Tick: instep.Tick(next)}
	*b = buffer{stream: stream.New(at, at.Tick), cursor: stream.Cursor{Position: at}, used: at.Tick, given: make([]sequenced.Given, seats)}
	b.stream.Grow(wire.MaxSegment) // so that nothing is allocated when jitter bunches the inputs
}

// depth returns how many inputs wait.
func (b *buffer) depth() instep.Tick { return max(b.stream.Horizon()-b.used, 0) }

// limit returns the most bytes in one entry of the stream.
func (b *buffer) limit() int { return len(b.given) * sequenced.MaxBundled }

// receive keeps a segment, unless the client is too far ahead.
func (b *buffer) receive(segment *wire.Segment) {
	if segment.Start <= b.cursor.Offset+2*int64(b.limit()) {
		b.stream.Receive(segment, segment.Start)
	}
}

// take sets given to the inputs for the next row, and returns how many that has used up.
// ran returns the input that the member's i'th seat had in the last row.
func (b *buffer) take(ran func(i int) []byte) (used int64) {
	for b.depth() > 0 && b.read() {
		used++
		guessed := b.owed > 0
		for i := range b.given {
			guessed = guessed && bytes.Equal(b.given[i].Input, ran(i))
		}
		if !guessed {
			b.owed = 0
		}
		if !guessed || b.depth() == 0 {
			break
		}
		b.owed--
	}
	b.stream.Trim(b.cursor.Position)
	return used
}

// miss notes that the next row has the guesses.
func (b *buffer) miss() {
	const maxOwed = 256
	b.owed = min(b.owed+1, maxOwed)
}

func (b *buffer) read() (sound bool) {
	entry := b.cursor.Read(&b.stream, b.used, b.limit())
	if b.faulty || entry.Faulty || !sequenced.SplitBundle(b.given, b.cursor.Input) {
		clear(b.given)
		b.faulty = true
		return false
	}
	b.used++
	return true
}
