package replay

import (
	"fmt"
	"io"
	"iter"
	"math"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/state"
)

const (
	maxSpeed   = 1e6
	maxRefresh = 250 * time.Millisecond // of real time that one Update accounts for
	maxEvents  = 1 << 16                // left undrained from one Update to the next
)

// Config holds the settings of a [Playback]. Zero values mean the defaults.
type Config struct {
	// Version is the game's build, and a replay of another is refused. By default a
	// replay of any build is played.
	Version string
	// OnDesync says what follows the [instep.Desynced] event when a stored hash
	// differs: Update returns a [*DivergedError], or play goes on as it is, or it goes
	// on and takes the next keyframe. The default is [instep.StopOnDesync].
	OnDesync instep.DesyncPolicy
}

// Playback plays a replay as an [instep.Session] that holds no seat.
//
// Its events are those of the match: Started, Joined, Left, each effect as Fired
// and then Confirmed, Paused and Unpaused (which take no time), Desynced,
// Resynced, and Ended wherever the recording stops.
type Playback[I any] struct {
	track track[I]

	clock     pace.Clock
	last      time.Time // of the latest Update
	scaled    time.Time // runs at speed, for clock
	speed     float64
	paused    bool
	onTick    bool // a step or seek set the state, and no tick has been due since
	refreshes int64
	err       error
}

var _ instep.Session = (*Playback[struct{}])(nil)

// Play puts the first state of a replay into game, and returns the session that
// plays it. It reads file from its start, and goes on reading it until Close.
//
// An incomplete replay plays as far as it goes, and says so in [Info.Ending]. A
// damaged one is refused: see [Repair]. If the game's types have changed since
// the recording, its states and inputs go through a [state.Conversion].
func Play[I any](game instep.Game[I], file io.ReadSeeker, cfg Config) (*Playback[I], error) {
	if cfg.OnDesync > instep.RepairOnDesync {
		return nil, fmt.Errorf("%w: OnDesync is %v, which is no policy", instep.ErrConfig, cfg.OnDesync)
	}
	p := &Playback[I]{speed: 1}
	if err := p.track.open(game, file, cfg); err != nil {
		return nil, err
	}
	p.clock = pace.Clock{Rate: p.track.whole.TickRate, MaxCatchUp: maxSpeed * maxRefresh}
	return p, nil
}

// Info describes the whole replay.
func (p *Playback[I]) Info() Info { return p.track.whole }

// Update runs the ticks that are due. Reaching the end is no error: the game
// stays on its last state, and a seek goes back.
func (p *Playback[I]) Update(now time.Time) error {
	if p.err != nil {
		return p.err
	}
	p.track.limitEvents()
	if p.refreshes > 0 && !p.paused {
		elapsed := min(max(now.Sub(p.last), 0), maxRefresh)
		p.scaled = p.scaled.Add(time.Duration(float64(elapsed) * math.Abs(p.speed)))
	}
	p.last = now
	p.refreshes++
	due := p.clock.Advance(p.scaled)
	if due == 0 {
		return nil
	}
	p.onTick = false
	switch {
	case p.speed > 0:
		p.err = p.track.play(due)
	case p.Tick() > p.track.index.earliest():
		p.err = p.track.seek(p.Tick() - instep.Tick(due))
	}
	return p.err
}

// Pause stops the ticks until Unpause.
func (p *Playback[I]) Pause() { p.paused = true }

// Unpause lets the ticks run again.
func (p *Playback[I]) Unpause() { p.paused = false }

// Paused reports whether Pause or Step has stopped the ticks.
func (p *Playback[I]) Paused() bool { return p.paused }

// Speed returns the seconds of the match that play in one second. It starts at 1.
func (p *Playback[I]) Speed() float64 { return p.speed }

// SetSpeed sets Speed, to at most a million either way. Below 0 the match plays
// backwards, by a seek in each Update.
func (p *Playback[I]) SetSpeed(speed float64) error {
	if math.IsNaN(speed) || math.Abs(speed) > maxSpeed {
		return fmt.Errorf("%w: a replay's speed must lie within ±%d, not %v", instep.ErrConfig, int(maxSpeed), speed)
	}
	p.speed = speed
	return nil
}

// Step pauses, and runs one tick with its events. To step back, seek to Tick() - 1.
func (p *Playback[I]) Step() error {
	if p.err == nil {
		p.paused, p.onTick = true, true
		p.track.limitEvents()
		p.err = p.track.play(1)
	}
	return p.err
}

// Seek puts the game into the state with tick next to run, or into the first or
// last state if tick lies outside the replay. The events of the ticks in between
// are skipped, and an [instep.Resynced] says that the state has jumped.
//
// Where a resync left ticks out, Seek lands beyond the gap. Where one ran ticks
// again, it finds their last run.
func (p *Playback[I]) Seek(tick instep.Tick) error {
	if p.err == nil {
		p.onTick = true
		p.track.limitEvents()
		p.err = p.track.seek(tick)
	}
	return p.err
}

// Events yields, once each and in order, what has happened since it was last drained.
func (p *Playback[I]) Events() iter.Seq[instep.Event] { return p.track.drain }

// Tick returns the next tick to run.
func (p *Playback[I]) Tick() instep.Tick { return p.track.sim.Tick() }

// Confirmed returns Tick: a replay holds no guesses.
func (p *Playback[I]) Confirmed() instep.Tick { return p.Tick() }

// Local returns no seats.
func (p *Playback[I]) Local() []instep.Player { return nil }

// Alpha returns how far now lies between the previous state and the game's
// current one. It is 1 after a step or seek, and at the end.
func (p *Playback[I]) Alpha() float64 {
	switch {
	case p.onTick || p.track.ended():
		return 1
	case p.speed < 0:
		return 1 - p.clock.Alpha()
	}
	return p.clock.Alpha()
}

// Previous returns the state one tick before the game's current one. At the
// start and at a resync the two are the same.
func (p *Playback[I]) Previous() state.Value { return p.track.previous }

// Stats returns the figures that apply to a replay: Phase, Hash and Refreshes.
func (p *Playback[I]) Stats() instep.Stats {
	stats := instep.Stats{Seed: p.track.whole.Seed, Speed: p.speed, Phase: instep.PhaseRunning, Hash: p.track.game.Hash(), Dilation: 1, Refreshes: p.refreshes}
	switch {
	case p.err != nil && p.err != instep.ErrClosed: //nolint:errorlint // Close sets this very value
		stats.Phase = instep.PhaseFailed
	case p.err != nil || p.track.ended():
		stats.Phase = instep.PhaseEnded
	case p.paused:
		stats.Phase = instep.PhasePaused
	}
	return stats
}

// Close ends the playback. It does not close the file.
func (p *Playback[I]) Close() error {
	if p.err == nil {
		p.err = instep.ErrClosed
	}
	return nil
}
