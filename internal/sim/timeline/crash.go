package timeline

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
)

// Crashed reports whether a Run has begun and not returned. Asked from a deferred
// call, that means that the game has panicked.
func (t *Timeline) Crashed() bool { return t.running }

// LastSave returns the latest confirmed state that was saved, and the tick that it has next to run.
func (t *Timeline) LastSave() (instep.Tick, sim.Save) {
	tick := t.confirmed
	for tick > t.oldest && t.slot(tick).state == nil {
		tick--
	}
	return tick, t.slot(tick).state
}

// RowsToCrash returns the rows, guessed or not, from a tick up to that in which the game has Crashed.
func (t *Timeline) RowsToCrash(from instep.Tick) (rows []sim.Row) {
	for tick := from; tick <= t.tick; tick++ {
		rows = append(rows, t.Row(tick))
	}
	return rows
}
