package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
)

// Track is one member's stream and how far it has been read.
type Track struct {
	roster.Identity
	ID       roster.ID
	Seats    roster.Seats
	Players  []instep.Player
	Admitted instep.Tick
	From     instep.Tick
	Stream   stream.Stream

	final reader // at the confirmed tick
	ahead reader // a copy that runs on, for guesses
	marks []mark
}

func newTrack(m roster.Member, inputs sim.Inputs) *Track {
	t := &Track{
		Identity: m.Identity, ID: m.ID, Seats: m.Seats, Players: m.Seats.Players(),
		Admitted: m.Admitted, From: m.From,
	}
	t.final.Tick = m.From
	t.Stream = stream.New(t.final.Position, m.From)
	for range t.Players {
		t.final.inputs = append(t.final.inputs, inputs.Zero())
	}
	return t
}

// Receive adds a segment to the stream.
func (t *Track) Receive(seg *wire.Segment) { t.Stream.Receive(seg, t.final.Offset) }

// Read returns how many bytes of the stream the confirmed ticks took.
func (t *Track) Read() int64 { return t.final.Offset }

// reader turns a stream into its member's part of each row.
type reader struct {
	stream.Cursor
	inputs  [][]byte // by the member's seats: views of the cursor's Input, or guesses
	guesses [][]byte
	seat    instep.Seat
	next    instep.Tick // no entry comes before it
	over    bool        // the member is gone
	blind   bool        // it has guessed beyond the stream's horizon
}

// rests reports whether a tick is, for this member, just like the last. Most are.
func (r *reader) rests(t *Track, tick instep.Tick) bool {
	return r.seat == instep.Playing && !t.Stream.Closed() && (tick < r.next || r.Idle(&t.Stream))
}

// advance moves past a tick. Beyond the stream's horizon the inputs stay as they are.
func (r *reader) advance(t *Track, ousted bool, tick instep.Tick, inputs sim.Inputs) (step stream.Entry) {
	known := tick < t.Stream.Horizon()
	wasOver := r.over
	r.over = r.over || ousted || !known && t.Stream.Closed() && tick >= t.From
	if known && tick >= t.From && !r.over {
		step = r.Read(&t.Stream, tick, len(r.inputs)*(instep.MaxInput+4))
		r.next = step.Next
		if step.Faulty || (step.Changed || tick == t.From) && !r.split(inputs) {
			step, r.over = stream.Entry{Faulty: true}, true
		}
	}
	r.seat = sim.SeatStatus(!wasOver && tick > t.From, !r.over && tick >= t.From)
	return step
}

// split finds each seat's input in the cursor's, and reports whether all are valid.
func (r *reader) split(inputs sim.Inputs) bool { return sim.LastBare.Split(r.inputs, r.Input, inputs) }
