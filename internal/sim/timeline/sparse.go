package timeline

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
)

// A timeline that never guesses has nothing to roll back to, so it may be sparse:
// it saves and hashes only some ticks, and finds the others again by Retrace.

const (
	// MaxInterval is the most ticks from one save to the next. A sparse timeline
	// keeps the states at its multiples until told to Forget, whatever its budget.
	MaxInterval = 32
	// Unhashed stands for the hash of a tick that a sparse timeline has skipped.
	Unhashed uint64 = 0
)

// SetInterval makes the timeline save and hash one tick in so many, which is a
// power of two up to MaxInterval. Above 1, every tick that is Run must be
// confirmed before the next.
func (t *Timeline) SetInterval(ticks int) { t.interval = instep.Tick(ticks) }

// Sparse reports whether some ticks go unhashed.
func (t *Timeline) Sparse() bool { return t.interval > 1 }

// Hashes reports whether the state after a tick is hashed. The last of a match always is.
func (t *Timeline) Hashes(tick instep.Tick) bool {
	return (tick+1)&(t.interval-1) == 0 || tick+1 >= t.over
}

// Retrace runs rows again from an encoded state that had a tick next to run, and
// visits the state after each. It tells of no effects, and puts the game back.
func (t *Timeline) Retrace(encoded []byte, tick instep.Tick, rows []sim.Row, visit func(tick instep.Tick, after sim.Save)) error {
	start, present := t.game.NewSave(), t.game.NewSave()
	if err := start.Decode(encoded); err != nil {
		return err
	}
	present.Capture()
	start.Restore()
	ended := tick >= t.over
	for _, row := range rows {
		ended = ended || t.game.Step(tick, row).Ended
		visit(tick, t.live)
		tick++
	}
	present.Restore()
	return nil
}

// liveSave stands in for the save of the state that the game has now.
type liveSave struct{ state.Value }

func (liveSave) Capture()            {}
func (liveSave) Restore()            {}
func (s liveSave) View() state.Value { return s.Value }
