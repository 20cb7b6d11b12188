package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
)

// Guess returns, built in buf, the likeliest row of a tick that is not
// confirmed. Guessing starts at the confirmed tick, or carries on where it Stands,
// and skips none. pauses says that a member has asked to pause after this tick.
func (l *Ledger) Guess(buf sim.Row, tick instep.Tick) (row sim.Row, pauses bool) {
	inputs := l.rules.Inputs
	predicts := inputs.Predicts()
	if tick == l.confirmed {
		l.guess = l.guess[:0]
	}
	l.guessed = tick + 1
	changed := len(l.guess) == 0
	if changed && !predicts && l.resting(tick) {
		return append(buf[:0], l.last...), false
	}
	for i, t := range l.Tracks {
		r, ousted := &t.ahead, l.Roster.Members[i].Ousted
		if len(l.guess) == 0 {
			r.fork(&t.final)
		}
		if ousted || !r.rests(t, tick) {
			step := r.advance(t, ousted, tick, inputs)
			changed = true
			if step.Note != nil && noteCodec.Decode(&l.note, step.Note) == nil {
				pauses = pauses || l.note.Kind == NotePause
			}
		}
		r.blind = r.blind || tick >= t.Stream.Horizon()
		if predicts && r.blind && r.seat == instep.Playing {
			r.predict(inputs)
			changed = true
		}
	}
	if changed || l.Carry.Seats != 0 {
		l.guess = l.row(l.guess, tick, true)
	}
	if pauses || predicts {
		l.guessed = 0
	}
	return append(buf[:0], l.guess...), pauses
}

// Stands reports whether the last guesses reached up to a tick, and would all be
// made again, given that those of ticks confirmed since were right.
func (l *Ledger) Stands(tick instep.Tick) bool {
	if tick != l.guessed || tick <= l.confirmed {
		return false
	}
	if len(l.guess) == 0 {
		return l.resting(tick - 1)
	}
	for i, t := range l.Tracks {
		if l.Roster.Members[i].Ousted || t.Stream.Closed() || t.ahead.blind && !t.ahead.Idle(&t.Stream) {
			return false
		}
	}
	return true
}

// resting reports whether nothing is known to change from the last confirmed tick up to a later one.
func (l *Ledger) resting(tick instep.Tick) bool {
	for i, t := range l.Tracks {
		if l.Roster.Members[i].Ousted || !t.final.rests(t, tick) {
			return false
		}
	}
	return len(l.last) > 0
}

// fork makes r carry on from where another reader is. Its inputs stay views of
// the other's memory until an entry or a prediction replaces them.
func (r *reader) fork(from *reader) {
	r.Position, r.next, r.seat, r.over, r.blind = from.Position, from.next, from.seat, from.over, false
	r.Input = append(r.Input[:0], from.Input...)
	r.inputs = append(r.inputs[:0], from.inputs...)
}

func (r *reader) predict(inputs sim.Inputs) {
	if r.guesses == nil {
		r.guesses = make([][]byte, len(r.inputs))
	}
	for i, last := range r.inputs {
		r.guesses[i] = inputs.Predict(r.guesses[i][:0], last)
		r.inputs[i] = r.guesses[i]
	}
}
