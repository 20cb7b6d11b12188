// Package record writes a live session's replay, and keeps a failing disk from
// troubling the match.
package record

import (
	"cmp"
	"errors"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
)

var errOtherSeed = errors.New("instep: the replay ends here, as this peer has moved to the room's other match, which has another seed")

// Recorder does nothing before Begin, after a failure, or with nowhere to write.
type Recorder struct {
	out    io.Writer
	events *eventq.Queue
	writer *replay.Writer
	seed   uint64 // of the header
	turn   replay.Turn
	err    error
}

// New returns a recorder to out, which may be nil. A failure becomes an event.
func New(out io.Writer, events *eventq.Queue) Recorder { return Recorder{out: out, events: events} }

// Begin starts the replay at a state, or goes on from it if it has started.
func (r *Recorder) Begin(h replay.Header, tick instep.Tick, s sim.Save) {
	switch {
	case r.writer != nil && h.Seed != r.seed:
		r.check(cmp.Or(r.writer.Close(), errOtherSeed))
	case r.writer != nil:
		r.writer.Resync(tick, s.View())
		r.check(r.writer.Err())
	case r.out != nil && r.err == nil:
		var err error
		r.seed = h.Seed
		r.writer, err = replay.NewWriter(r.out, h, tick, s.View())
		r.check(err)
	}
}

// Step records a confirmed tick.
func (r *Recorder) Step(row sim.Row, hash uint64, after sim.Save) {
	if r.writer != nil {
		row.Unpack(&r.turn)
		if hash == timeline.Unhashed {
			r.writer.StepUnhashed(r.turn, after.View())
		} else {
			r.writer.Step(r.turn, hash, after.View())
		}
		r.check(r.writer.Err())
	}
}

// Crash ends the replay with the rows of the next ticks, in the last of which the game panicked.
func (r *Recorder) Crash(rows []sim.Row) {
	if r.writer != nil {
		turns := make([]replay.Turn, len(rows))
		for i, row := range rows {
			row.Unpack(&turns[i])
		}
		r.check(r.writer.Crash(turns...))
	}
	r.out, r.writer = nil, nil
}

// Note records an event, if it is of a kind that replays keep.
func (r *Recorder) Note(e instep.Event) {
	if r.writer != nil {
		r.writer.Note(e)
	}
}

// Flush writes out all that is recorded, with the state after its last tick.
func (r *Recorder) Flush(last sim.Save) {
	if r.writer != nil {
		r.writer.Keyframe(last.View())
		r.writer.Flush()
		r.check(r.writer.Err())
	}
}

// End notes that the last tick ended the match.
func (r *Recorder) End() {
	if r.writer != nil {
		r.writer.End()
	}
}

// Close completes the replay, and returns the failure that spoilt it, if any.
func (r *Recorder) Close() error {
	if r.writer != nil {
		r.check(r.writer.Close())
	}
	r.out, r.writer = nil, nil
	return r.err
}

func (r *Recorder) check(err error) {
	if err != nil {
		r.writer, r.err = nil, err
		r.events.Push(instep.RecordFailed{Err: err})
	}
}
