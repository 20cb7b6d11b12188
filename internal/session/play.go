package session

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

// Log is where a session's confirmed rows come from. For each tick, the driver
// calls its methods in this order.
type Log interface {
	// Halted reports whether no tick may run, whatever inputs come.
	Halted() bool
	// Sample asks the game's loop for the local inputs that must be given before
	// a tick runs. It is called again for a tick that was not Ready.
	Sample(tick instep.Tick)
	// Ready reports whether the row of the next tick is final.
	Ready() bool
	// NextRow moves past a tick that is Ready, and returns its row, built in buf.
	NextRow(buf sim.Row) sim.Row
	// Announce tells of the seats that joined or left in a tick that has just run.
	Announce(tick instep.Tick)
	// Review acts on a tick that is now final, and on the hash of the state after it.
	Review(tick instep.Tick, hash uint64)
}

// Guesser is where the rows of ticks that are not confirmed come from.
type Guesser interface {
	// Guess returns the likeliest row of a tick, built in buf, and whether no
	// later tick should run yet. It is asked for each tick in turn.
	Guess(buf sim.Row, tick instep.Tick) (row sim.Row, last bool)
	// Stands reports whether the last guesses reached up to a tick, and would all be made again.
	Stands(tick instep.Tick) bool
}

// Guessing is how far a session runs ahead of its log. The zero Guessing waits for every row.
type Guessing struct {
	Window int // the most ticks that run on guesses
	From   Guesser
}

// Play runs some more ticks: on confirmed rows while there are any, and then on
// guesses. Ticks that have run before are checked against what is known now. due
// is how many of the ticks the clock asked for; any others are to catch up.
func (d *Driver) Play(log Log, guessing Guessing, due, ticks int) {
	start, rerun := d.Timeline.Tick(), d.Timeline.Rerun
	goal := start + instep.Tick(ticks)

	reached, stalled := d.confirmUpTo(goal, log)
	if stalled && guessing.Window > 0 {
		reached, stalled = d.guessUpTo(goal, log, guessing)
	}
	d.Timeline.Cut(reached)

	d.Clock.Owe(min(due, int(max(goal-reached, 0))))
	d.Tally.CountRefresh(stalled)
	d.Tally.CountRollback(int(d.Timeline.Rerun - rerun))
	d.Tally.noteStall(stalled, due > 0, reached > start, d.Now())
}

// sample takes the local inputs for a tick, and reports whether that tick should run.
func (d *Driver) sample(tick, goal instep.Tick, log Log) bool {
	if tick >= min(goal, d.Timeline.Over()) || d.Failed() || log.Halted() {
		return false
	}
	log.Sample(tick)
	return !d.Failed()
}

// confirmUpTo runs the ticks whose rows are final. It returns the first that it
// did not run, and whether that is for want of its row.
func (d *Driver) confirmUpTo(goal instep.Tick, log Log) (tick instep.Tick, stalled bool) {
	for tick = d.Timeline.Confirmed(); d.sample(tick, goal, log); tick++ {
		if !log.Ready() {
			return tick, true
		}
		d.Confirm(log)
	}
	return tick, false
}

// guessUpTo runs the ticks after the confirmed ones on guesses. It returns the
// first that it did not run, and whether that is because the window is full.
func (d *Driver) guessUpTo(goal instep.Tick, log Log, guessing Guessing) (tick instep.Tick, stalled bool) {
	tick = d.Timeline.Confirmed()
	limit := tick + instep.Tick(guessing.Window)
	if guessing.From.Stands(d.Timeline.Tick()) {
		tick = d.Timeline.Tick()
	}
	for last := false; !last && d.sample(tick, goal, log); tick++ {
		if tick >= limit {
			return tick, true
		}
		d.row, last = guessing.From.Guess(d.row, tick)
		d.Timeline.Run(tick, d.row)
	}
	return tick, false
}

// Confirm makes the next tick final, which must be Ready. The game is rolled back
// only if that tick ran on a wrong guess.
func (d *Driver) Confirm(log Log) {
	tick := d.Timeline.Confirmed()
	d.row = log.NextRow(d.row)
	d.Timeline.Run(tick, d.row)
	log.Announce(tick)
	hash := d.Timeline.Confirm()
	if hash != timeline.Unhashed {
		d.hash = hash
	}
	if d.shown && tick < d.Timeline.Over() {
		d.recorder.Step(d.row, hash, d.Timeline.Settled())
	}
	log.Review(tick, hash)
}

// Reseed sets the seed of the match.
func (d *Driver) Reseed(seed uint64) {
	d.header.Seed = seed
	d.Game.Reseed(seed)
}

// Seed returns the seed of the match.
func (d *Driver) Seed() uint64 { return d.header.Seed }

// Load starts anew from a confirmed state that has a tick next to run. over is
// the tick after the one that ended its game, or [timeline.Endless].
func (d *Driver) Load(tick instep.Tick, from sim.Save, over instep.Tick) {
	d.Timeline.Load(tick, from, over)
	d.hash = from.Hash()
}

// Adopt takes another peer's word for the state that has a tick next to run. If
// this peer guessed the same state, its later guesses stand.
func (d *Driver) Adopt(tick instep.Tick, from sim.Save, guessed bool) {
	if guessed {
		d.Timeline.Accept(tick)
	} else {
		d.Timeline.Adopt(tick, from)
	}
	d.hash = from.Hash()
}

// End tells the game's loop that the match is over, and that nobody needs this peer any more.
func (d *Driver) End() {
	d.ended = true
	d.Tell(instep.Ended{Tick: d.Confirmed() - 1, Hash: d.hash})
}

// Tick returns the next tick to run.
func (d *Driver) Tick() instep.Tick { return min(d.Timeline.Tick(), d.Timeline.Over()) }

// Confirmed returns the tick below which every tick has run with final inputs.
func (d *Driver) Confirmed() instep.Tick { return min(d.Timeline.Confirmed(), d.Timeline.Over()) }
