package host

import (
	"bytes"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sim"
)

// buffer is one client's inputs, which wait their turn.
//
// Each tick takes the oldest, so sending faster only lengthens the queue. If
// there is none the tick runs on a guess, and the late input is used later: a
// command is delayed, never lost. To win the delay back, a late input is passed
// over if it is just what would have been guessed.
type buffer struct {
	stream stream.Stream
	cursor stream.Cursor
	used   instep.Tick // how many inputs have been used or passed over
	owed   instep.Tick // guesses whose inputs may still be passed over
	faulty bool

	inputs  [][]byte // by the client's seat: those of the latest tick
	read    [][]byte // the last in the stream, as views of the cursor
	next    []byte   // room for a guess
	guessed int64    // the ticks that ran on one
}

func newBuffer(seats int, zero []byte) buffer {
	b := buffer{inputs: make([][]byte, seats), read: make([][]byte, seats)}
	for i := range b.inputs {
		b.inputs[i] = bytes.Clone(zero)
	}
	return b
}

// depth returns how many inputs wait.
func (b *buffer) depth() instep.Tick { return max(b.stream.Horizon()-b.used, 0) }

// limit returns the most bytes in one entry of the stream.
func (b *buffer) limit() int { return len(b.inputs) * (instep.MaxInput + 8) }

// receive keeps a segment, unless the client is too far ahead.
func (b *buffer) receive(seg wire.Segment) {
	if seg.Start <= b.cursor.Offset+2*int64(b.limit()) {
		b.stream.Receive(&seg, b.cursor.Offset)
	}
}

// advance sets inputs for the next tick.
func (b *buffer) advance(game sim.Inputs) {
	if b.depth() == 0 {
		for i, last := range b.inputs {
			b.inputs[i] = game.Predict(last[:0], last)
		}
		if b.used > 0 {
			b.guessed++
			b.owed = min(b.owed+1, hosted.MaxPending)
		}
		return
	}
	for {
		guessable := b.moveOn(game)
		if !guessable || b.depth() == 0 {
			break
		}
		b.owed--
	}
	b.owed = min(b.owed, b.depth())
	b.stream.Trim(b.cursor.Position)
}

// moveOn uses the next input, and reports whether an earlier guess can stand for it.
func (b *buffer) moveOn(game sim.Inputs) (guessable bool) {
	step := b.cursor.Read(&b.stream, b.used, b.limit())
	if step.Faulty || (step.Changed || b.used == 0) && !sim.AllSized.Split(b.read, b.cursor.Input, game) {
		b.faulty = true
		return false
	}
	b.used++
	guessable = b.owed > 0
	for i, input := range b.read {
		if guessable {
			b.next = game.Predict(b.next[:0], b.inputs[i])
			guessable = bytes.Equal(b.next, input)
		}
		b.inputs[i] = append(b.inputs[i][:0], input...)
	}
	return guessable
}
