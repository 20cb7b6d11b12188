package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/game"
)

// Guess returns, built in buf, the likeliest row of a tick that is not
// confirmed. Guessing starts at the confirmed tick and skips none. pauses says
// that a member has asked to pause after this tick.
func (l *Ledger) Guess(buf game.Row, tick instep.Tick) (row game.Row, pauses bool) {
	inputs := l.rules.Inputs
	for i, t := range l.Tracks {
		r := &t.ahead
		if tick == l.confirmed {
			r.fork(&t.final)
		}
		step := r.advance(t, l.Roster.Members[i].Ousted, tick, inputs)
		if step.Note != nil && noteCodec.Decode(&l.note, step.Note) == nil {
			pauses = pauses || l.note.Kind == NotePause
		}
		if tick >= t.Stream.Horizon() && r.seat == instep.Playing && inputs.Predicts() {
			r.predict(inputs)
		}
	}
	return l.row(buf, func(t *Track) *reader { return &t.ahead }), pauses
}

// fork makes r carry on from where another reader is. Its inputs stay views of
// the other's memory until an entry or a prediction replaces them.
func (r *reader) fork(from *reader) {
	r.Position, r.over = from.Position, from.over
	r.Input = append(r.Input[:0], from.Input...)
	r.inputs = append(r.inputs[:0], from.inputs...)
}

func (r *reader) predict(inputs game.Inputs) {
	if r.guesses == nil {
		r.guesses = make([][]byte, len(r.inputs))
	}
	for i, last := range r.inputs {
		r.guesses[i] = inputs.Predict(r.guesses[i][:0], last)
		r.inputs[i] = r.guesses[i]
	}
}
