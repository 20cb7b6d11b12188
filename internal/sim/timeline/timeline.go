// Package timeline runs a game forwards, and backwards when a guess was wrong.
//
// It saves the state after every tick. Those after the confirmed tick are what
// a rollback returns to; those before it are the history that explains a desync.
package timeline

import (
	"bytes"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/state"
)

const (
	// ringSize is the most ticks, confirmed or not, that are remembered.
	ringSize = 256
	// Endless is the Over of a game that has not called End.
	Endless = instep.Tick(1) << 62
)

// slot k holds the state with tick k next to run, and what led to it.
type slot struct {
	state   sim.Save           // nil if it is not kept
	row     sim.Row            // of tick k−1
	effects []instep.AnyEffect // of tick k−1, until it is confirmed
}

// Timeline steps one game. The game's own struct always has Tick next to run.
type Timeline struct {
	// Muted drops effects, for ticks that the game's loop is not to hear of.
	Muted bool
	// Rollbacks counts corrections, and Rerun the ticks that they ran again.
	Rollbacks, Rerun int64
	// Steps counts the calls of the game's Step.
	Steps int64

	game     sim.Game
	events   *eventq.Queue
	slots    [ringSize]slot
	history  history
	live     sim.Save    // for a confirmed state that a sparse timeline has not saved
	interval instep.Tick // between saves
	running  bool        // see Crashed

	oldest    instep.Tick // oldest ≤ confirmed ≤ tick ≤ reached
	confirmed instep.Tick
	tick      instep.Tick
	reached   instep.Tick // what tick was before a rollback that is under way
	over      instep.Tick

	previous      state.Value // the copy that Previous returns, once it has been asked for
	previousFresh bool
}

// New returns a timeline at tick 0 that keeps about budget bytes of history.
func New(g sim.Game, budget int, events *eventq.Queue) *Timeline {
	t := &Timeline{game: g, events: events, live: liveSave{g.Live()}, interval: 1, history: history{budget: budget}}
	t.restart(0, Endless)
	return t
}

// Tick returns the next tick to run.
func (t *Timeline) Tick() instep.Tick { return t.tick }

// Confirmed returns the first tick that is not final.
func (t *Timeline) Confirmed() instep.Tick { return t.confirmed }

// Over returns the tick after the one that called End, or Endless. Ticks from
// there on can still be run and confirmed, but leave the game alone.
func (t *Timeline) Over() instep.Tick { return t.over }

func (t *Timeline) slot(k instep.Tick) *slot { return &t.slots[uint64(k)%ringSize] }

// Load starts anew from a confirmed state. It cancels the effects of guesses.
func (t *Timeline) Load(tick instep.Tick, from sim.Save, over instep.Tick) {
	t.Cut(t.confirmed)
	from.Restore()
	t.restart(tick, over)
}

// restart forgets every save, and takes the game's state as the confirmed one.
func (t *Timeline) restart(tick, over instep.Tick) {
	for i := range t.slots {
		t.release(&t.slots[i])
	}
	t.oldest, t.confirmed, t.tick, t.reached, t.over = tick, tick, tick, tick, over
	t.history.kept = 0
	t.save(t.slot(tick))
	t.history.measure(t.Settled())
}

// Run makes the timeline hold a row at a tick, which lies between the confirmed
// one and Tick. If the tick has run on that row already, there is nothing to do.
// If it ran on another, the game is rolled back to it, and the caller goes on to
// Run the later ticks again, or Cuts them off.
func (t *Timeline) Run(tick instep.Tick, row sim.Row) {
	next := t.slot(tick + 1)
	if tick < t.tick {
		if bytes.Equal(next.row, row) {
			return
		}
		t.Rollbacks++
		t.rewind(tick)
	}
	if tick < t.reached {
		t.Rerun++
	}
	t.Forget(tick + 2 - ringSize)

	next.row, t.running = append(next.row[:0], row...), true
	var outcome instep.Outcome
	if tick < t.over {
		t.Steps++
		outcome = t.game.Step(tick, row)
		if outcome.Ended {
			t.over = tick + 1
		}
	}
	if len(next.effects)+len(outcome.Effects) > 0 && !t.Muted {
		next.effects = revise(next.effects, outcome.Effects, t.events)
	}
	// A game that draws from Previous needs every state, however sparse the hashes.
	if t.Hashes(tick) || t.previous != (state.Value{}) {
		t.save(next)
	}
	t.tick, t.reached, t.running = tick+1, max(t.reached, tick+1), false
}

// Cut undoes every tick from one on, and cancels their effects.
func (t *Timeline) Cut(tick instep.Tick) {
	if tick < t.tick {
		t.rewind(tick)
	}
	for ; t.reached > tick; t.reached-- {
		s := t.slot(t.reached)
		s.effects = revise(s.effects, nil, t.events)
		t.release(s)
	}
}

func (t *Timeline) rewind(tick instep.Tick) {
	t.slot(tick).state.Restore()
	t.tick, t.previousFresh = tick, false
	if t.over > tick {
		t.over = Endless
	}
}

// Confirm makes final the oldest tick that has run but was not yet final, and returns
// the hash of the state after it, or Unhashed.
func (t *Timeline) Confirm() uint64 {
	t.confirmed++
	s := t.slot(t.confirmed)
	if len(s.effects) > 0 {
		s.effects = confirm(s.effects, t.events)
	}
	t.archive(t.confirmed - 2)
	if !t.Hashes(t.confirmed - 1) {
		return Unhashed
	}
	return s.state.Hash()
}

// Settled returns the state with the confirmed tick next to run. It is read-only,
// and valid until the next Run.
func (t *Timeline) Settled() sim.Save {
	if saved := t.slot(t.confirmed).state; saved != nil {
		return saved
	}
	return t.live
}

// Previous returns a copy of the state one tick before the game's own, or of
// that itself if there is none.
func (t *Timeline) Previous() state.Value {
	if t.previous == (state.Value{}) {
		t.previous = t.game.Live().New()
	}
	if !t.previousFresh {
		from := t.slot(max(t.tick-1, t.oldest)).state
		if from == nil {
			from = t.live
		}
		t.previous.CopyFrom(from.View())
		t.previousFresh = true
	}
	return t.previous
}

func (t *Timeline) save(s *slot) {
	if s.state == nil {
		s.state = t.history.take(t.game)
	}
	s.state.Capture()
	t.previousFresh = false
}

func (t *Timeline) release(s *slot) {
	if s.state != nil {
		t.history.free = append(t.history.free, s.state)
		s.state = nil
	}
}
