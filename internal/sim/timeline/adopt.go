package timeline

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
)

// A host's client does not confirm ticks by running them. It is told their
// effects, with ConfirmEffects, and then the state that they led to, with Adopt.

// ConfirmEffects confirms the true effects of a tick that is about to become final, and
// cancels the others that were guessed for it. The tick need not have run.
func (t *Timeline) ConfirmEffects(tick instep.Tick, effects []instep.AnyEffect) {
	if tick < t.confirmed || tick >= t.reached {
		confirm(revise(nil, effects, t.events), t.events)
		return
	}
	s := t.slot(tick + 1)
	s.effects = confirm(revise(s.effects, effects, t.events), t.events)
}

// Guessed returns the state that had a tick next to run, if the game has come
// that far from the confirmed one. It is read-only.
func (t *Timeline) Guessed(tick instep.Tick) (sim.Save, bool) {
	if tick < t.confirmed || tick > t.tick {
		return nil, false
	}
	return t.slot(tick).state, true
}

// Accept makes final the ticks before one whose Guessed state proved right. It
// cancels those of their effects that nobody vouched for.
func (t *Timeline) Accept(tick instep.Tick) {
	for k := t.confirmed + 1; k <= min(tick, t.reached); k++ {
		s := t.slot(k)
		s.effects = revise(s.effects, nil, t.events)
	}
	for ; t.oldest < min(tick-1, t.reached+1); t.oldest++ {
		t.release(t.slot(t.oldest))
	}
	t.confirmed = tick
}

// Adopt is Accept for a state that was not guessed. The game is set to it, and
// the caller goes on to Run the later ticks again, or Cuts them off.
func (t *Timeline) Adopt(tick instep.Tick, from sim.Save) {
	if tick <= t.tick {
		t.Rollbacks++
	}
	t.Accept(tick)
	t.release(t.slot(tick - 1))
	from.Restore()
	t.save(t.slot(tick))
	t.oldest, t.tick, t.reached, t.over = tick, tick, max(t.reached, tick), Endless
}
