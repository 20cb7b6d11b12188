package session

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

// This file is how a driver runs ticks: it samples, confirms, and then guesses.

// Rows is where a session's confirmed rows come from: a member, a follower or a
// host. For each tick, the driver calls its methods in this order.
type Rows interface {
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

// Guesser is where the rows of ticks that are not confirmed come from: a member's ledger.
type Guesser interface {
	// Guess returns the likeliest row of a tick, built in buf, and whether no
	// later tick should run yet. It is asked for each tick in turn.
	Guess(buf sim.Row, tick instep.Tick) (row sim.Row, last bool)
	// Stands reports whether the last guesses reached up to a tick, and would all be made again.
	Stands(tick instep.Tick) bool
}

// Guessing is how far a session runs ahead of its confirmed rows. The zero Guessing waits for every row.
type Guessing struct {
	MaxPrediction int // the most ticks that run on guesses
	From          Guesser
}

// run is the bounds of one call of Play.
type run struct {
	rows  Rows
	start instep.Tick // the first tick that has never run
	due   instep.Tick // the ticks below it are due by the clock
	goal  instep.Tick // those up to here are to catch up
}

// Play runs up to so many new ticks, of which the clock asked for those that are
// due. It starts at the first tick that is not confirmed, and before each tick
// samples the local inputs. It confirms for as long as the rows are final, and
// then guesses. A tick that has run before costs nothing if its row is the same;
// if not, [timeline.Timeline.Run] rolls the game back to it.
func (d *Driver) Play(rows Rows, guessing Guessing, due, ticks int) {
	start, rerun := d.Timeline.Tick(), d.Timeline.Rerun
	r := run{rows: rows, start: start, due: start + instep.Tick(due), goal: start + instep.Tick(ticks)}

	reached, stalled := d.confirmTicks(&r)
	if stalled && guessing.MaxPrediction > 0 {
		reached, stalled = d.guessTicks(&r, guessing)
	}
	d.Timeline.Cut(reached)

	d.Clock.Owe(min(due, int(max(r.goal-reached, 0))))
	d.Tally.CountRefresh(stalled, d.Now())
	d.Tally.CountRollback(int(d.Timeline.Rerun - rerun))
	d.Tally.noteStall(stalled, due > 0, reached > start, d.Now())
}

// mayRun reports whether a tick is within a run's bounds. A correction is always
// completed, but a new tick also needs time to run in.
func (d *Driver) mayRun(tick instep.Tick, r *run) bool {
	if tick >= min(r.goal, d.Timeline.Over()) || d.Failed() || r.rows.Halted() {
		return false
	}
	return tick < r.start || d.Affords(tick < r.due)
}

// confirmTicks runs the ticks whose rows are final. It returns the first that it
// did not run, and whether that is for want of its row.
func (d *Driver) confirmTicks(r *run) (tick instep.Tick, stalled bool) {
	for tick = d.Timeline.Confirmed(); d.mayRun(tick, r); tick++ {
		r.rows.Sample(tick)
		if d.Failed() || !r.rows.Ready() {
			return tick, !d.Failed()
		}
		d.Confirm(r.rows)
	}
	return tick, false
}

// guessTicks runs the ticks after the confirmed ones on guesses. It returns the
// first that it did not run, and whether that is because it may guess no further.
func (d *Driver) guessTicks(r *run, guessing Guessing) (tick instep.Tick, stalled bool) {
	tick = d.Timeline.Confirmed()
	limit := max(tick+instep.Tick(d.Workload.Deepest(guessing.MaxPrediction)), min(r.start, tick+instep.Tick(guessing.MaxPrediction)))
	if guessing.From.Stands(d.Timeline.Tick()) {
		tick = d.Timeline.Tick()
	}
	for last := false; !last && d.mayRun(tick, r); tick++ {
		r.rows.Sample(tick)
		if d.Failed() || tick >= limit {
			return tick, !d.Failed()
		}
		d.row, last = guessing.From.Guess(d.row, tick)
		d.Timeline.Run(tick, d.row)
	}
	return tick, false
}

// Confirm makes the next tick final, which must be Ready. The game is rolled back
// only if that tick ran on a wrong guess.
func (d *Driver) Confirm(rows Rows) {
	tick := d.Timeline.Confirmed()
	d.row = rows.NextRow(d.row)
	d.Timeline.Run(tick, d.row)
	rows.Announce(tick)
	hash := d.Timeline.Confirm()
	if hash != timeline.Unhashed {
		d.hash = hash
	}
	if d.shown && tick < d.Timeline.Over() {
		d.recorder.Step(d.row, hash, d.Timeline.Settled())
	}
	rows.Review(tick, hash)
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
// Unlike the timeline's, it stops at the tick that ended the game.
func (d *Driver) Confirmed() instep.Tick { return min(d.Timeline.Confirmed(), d.Timeline.Over()) }
