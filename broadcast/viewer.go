package broadcast

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

const (
	defaultBuffer  = time.Second
	defaultTimeout = time.Minute
	// pieceSpan is the play in one piece: a replay is written every two seconds.
	pieceSpan = 2 * time.Second
	// hurry scales a tick's duration for a live viewer that has fallen behind.
	hurry = 0.95
)

// WatchConfig holds the settings of a [Viewer]. Zero values mean the defaults.
type WatchConfig struct {
	// Version is the game's build, and a broadcast of another is refused. By default a
	// broadcast of any build is played.
	Version string
	// OnDesync says what follows the [instep.Desynced] event when this machine does not
	// play the match as its publisher did. Unless Update then fails, the next keyframe
	// puts the state right. The default is [instep.StopOnDesync].
	OnDesync instep.DesyncPolicy
	// Buffer is how late a piece may come without the picture standing still. The
	// default is 1 s.
	Buffer time.Duration
	// Timeout is how long the server may be out of reach before Update fails. The
	// default is 1 minute.
	Timeout time.Duration
}

// Viewer plays a broadcast as an [instep.Session] that holds no seat. It downloads in
// a goroutine of its own, but touches the game only within its methods.
//
// It starts at the latest keyframe. While it is well behind the newest piece it plays
// 5% faster, unless Pause or Seek has put it there. Its events are those of a
// [replay.Playback].
type Viewer[I any] struct {
	origin *origin
	reel   reel
	screen screen[I]
	blank  state.Value // the previous state, until there is one
	buffer time.Duration

	clock     pace.Clock
	seeking   bool          // the reel is being filled for target
	target    int64         // a tick, or latest
	seen      int64         // the furthest tick that a download has reached
	stalled   bool          // the ticks ran out, and the buffer is not full again
	waited    time.Duration // with ticks to play, while stalled
	live      bool
	paused    bool
	onTick    bool // no tick has run since the state was set
	over      bool // Ended has been told
	refreshes int64
	waits     int64
	err       error
}

var _ instep.Session = (*Viewer[struct{}])(nil)

// Watch looks up the broadcast at a URL such as https://example.com/broadcasts/final,
// and returns the session that plays it on game. The context bounds only that. The
// game holds the match once Update has emitted [instep.Started], which waits for the
// broadcast's delay if the match has only just begun.
func Watch[I any](ctx context.Context, game instep.Game[I], url string, cfg WatchConfig) (*Viewer[I], error) {
	remote, err := newRemote(url)
	if err != nil {
		return nil, err
	}
	return watch(ctx, game, remote, cfg)
}

func watch[I any](ctx context.Context, game instep.Game[I], remote remote, cfg WatchConfig) (*Viewer[I], error) {
	switch {
	case cfg.Buffer < 0 || cfg.Buffer > time.Minute:
		return nil, fmt.Errorf("%w: a viewer's Buffer is %v, outside 0 to 1 minute", instep.ErrConfig, cfg.Buffer)
	case cfg.Timeout < 0:
		return nil, fmt.Errorf("%w: a viewer's Timeout is %v, which is negative", instep.ErrConfig, cfg.Timeout)
	case cfg.OnDesync > instep.RepairOnDesync:
		return nil, fmt.Errorf("%w: OnDesync is %v, which is no policy", instep.ErrConfig, cfg.OnDesync)
	}
	value, err := state.Of(game)
	if err != nil {
		return nil, err
	}
	index, err := remote.index(ctx)
	if err != nil {
		remote.courier.close()
		return nil, err
	}
	v := &Viewer[I]{
		origin:  &origin{remote: remote, publisher: index.Publisher, timeout: cmp.Or(cfg.Timeout, defaultTimeout)},
		screen:  screen[I]{game: game, cfg: replay.Config{Version: cfg.Version, OnDesync: cfg.OnDesync}},
		blank:   value.New(),
		buffer:  cmp.Or(cfg.Buffer, defaultBuffer),
		seeking: true,
		target:  latest,
		live:    true,
	}
	v.blank.CopyFrom(value)
	v.origin.index.Store(&index)
	v.reel.download = v.origin.download(&index, place{}, latest)
	return v, nil
}

// Update takes in what has arrived, and runs the ticks that are due. Reaching the end
// is no error: the game stays on its last state, and a seek goes back.
func (v *Viewer[I]) Update(now time.Time) error {
	if v.err == nil {
		v.fail(v.update(now))
	}
	return v.err
}

func (v *Viewer[I]) update(now time.Time) error {
	due := v.clock.Advance(now)
	v.reel.fill()
	if v.seeking {
		return v.land()
	}
	if err := v.screen.extend(); err != nil {
		return err
	}
	v.refreshes++
	v.seen = max(v.seen, v.reel.chapters[len(v.reel.chapters)-1].reach)
	v.steer()
	if v.paused {
		return nil
	}
	return v.play(due)
}

// land shows the target of a seek, once the reel has come that far.
func (v *Viewer[I]) land() error {
	for next := v.reel.at(1); next != nil && next.tick <= v.target; next = v.reel.at(1) {
		v.reel.dropFirst()
	}
	c := v.reel.at(0)
	if c == nil && v.reel.ended {
		return cmp.Or(v.reel.err, fmt.Errorf("%w: the broadcast stops before it has a whole state", ErrNotFound))
	}
	if c == nil {
		return nil
	}
	// Beyond what has been seen, the newest keyframe is all that is known to be out.
	tick := v.target
	if keyframes := from(v.origin.index.Load(), c.place, latest); len(keyframes) > 0 && tick > max(v.seen, keyframes[0].Tick) {
		tick = c.tick
	}
	if c.reach < tick && v.reel.at(1) == nil && !v.reel.ended {
		return nil
	}
	v.seeking, v.stalled, v.waited, v.onTick = false, true, 0, true
	err := v.screen.land(c, instep.Tick(tick))
	if err == nil {
		v.clock.Rate = v.screen.playback.Info().TickRate
	}
	return err
}

// steer ends a stall once there is enough to play, and sets the speed. Pieces come one
// pieceSpan apart, so waiting for the buffer's time after one leaves that much in hand.
func (v *Viewer[I]) steer() {
	ahead := v.ahead()
	if v.stalled && ahead > 0 {
		v.waited += v.clock.Elapsed()
		v.stalled = v.waited < v.buffer && ahead < pieceSpan+v.buffer && !v.reel.ended && !v.reel.full()
	}
	v.clock.Factor = 1
	if v.live && !v.reel.ended && ahead > pieceSpan+2*v.buffer {
		v.clock.Factor = hurry
	}
}

// ahead returns the play that has arrived and not been shown.
func (v *Viewer[I]) ahead() time.Duration {
	return time.Duration(min(v.depth()/float64(v.clock.Rate), time.Hour.Seconds()) * float64(time.Second))
}

func (v *Viewer[I]) depth() float64 { return float64(v.reel.ticksFrom(int64(v.Tick()))) }

func (v *Viewer[I]) play(due int) error {
	for range due {
		for v.screen.dry() && v.reel.at(1) != nil {
			v.reel.dropFirst()
			if err := v.screen.turnTo(v.reel.at(0)); err != nil {
				return err
			}
			v.clock.Rate, v.onTick = v.screen.playback.Info().TickRate, true
		}
		if v.screen.dry() {
			return v.runOut()
		}
		if v.stalled {
			v.waits++
			return nil
		}
		v.onTick = false
		if err := v.screen.step(); err != nil {
			return err
		}
	}
	return nil
}

// runOut is for a tick that is due and has not arrived.
func (v *Viewer[I]) runOut() error {
	v.stalled, v.waited, v.onTick = true, 0, true
	switch {
	case !v.reel.ended:
		v.waits++
	case v.reel.err != nil:
		return v.reel.err
	case !v.over:
		v.over = true
		v.screen.events.Push(instep.Ended{Tick: v.Tick() - 1, Hash: v.screen.playback.Stats().Hash})
	}
	return nil
}

func (v *Viewer[I]) fail(err error) {
	if err != nil {
		v.err = err
		v.reel.download.cancel()
		v.origin.remote.courier.close()
	}
}

// Seek goes to the state with tick next to run. It returns at once, and a later Update
// tells with an [instep.Resynced] that the state has jumped. A tick that is no longer
// kept gives the earliest that is, and one that is not out yet the latest keyframe.
func (v *Viewer[I]) Seek(tick instep.Tick) {
	v.live = false
	v.seek(max(int64(tick), 0))
}

// Live ends a pause, and goes to the latest keyframe as Seek does.
func (v *Viewer[I]) Live() {
	v.live, v.paused = true, false
	v.seek(latest)
}

func (v *Viewer[I]) seek(tick int64) {
	if v.err != nil {
		return
	}
	v.seeking, v.target, v.over = true, tick, false
	if c := v.reel.at(0); c != nil && c.tick <= tick && tick <= c.tick+v.reel.ticksFrom(c.tick) {
		return // it is on the reel
	}
	var near place
	if v.screen.chapter != nil {
		near = v.screen.chapter.place
	}
	v.reel.download.cancel()
	v.reel = reel{download: v.origin.download(nil, near, tick)}
}

// Span returns the ticks that Seek is known to reach. The server drops old ones as
// time goes on.
func (v *Viewer[I]) Span() (first, last instep.Tick) {
	if v.screen.chapter == nil {
		return 0, 0
	}
	first, last = v.Tick(), instep.Tick(v.seen)
	for _, k := range matchAt(v.origin.index.Load(), v.screen.chapter.place) {
		first, last = min(first, instep.Tick(k.Tick)), max(last, instep.Tick(k.Tick))
	}
	return first, max(last, v.Tick())
}

// Pause stops the ticks on this viewer until Unpause.
func (v *Viewer[I]) Pause() { v.paused, v.live = true, false }

// Unpause lets the ticks run again, from where they stopped.
func (v *Viewer[I]) Unpause() { v.paused = false }

// Paused reports whether Pause has stopped the ticks.
func (v *Viewer[I]) Paused() bool { return v.paused }

// Delay returns how long the server holds the match back.
func (v *Viewer[I]) Delay() time.Duration {
	return time.Duration(v.origin.index.Load().DelayMillis) * time.Millisecond
}

// Header describes the match, with its publisher's Match.RecordMeta. It is zero
// before [instep.Started].
func (v *Viewer[I]) Header() replay.Header {
	if v.screen.playback == nil {
		return replay.Header{}
	}
	return v.screen.playback.Info().Header
}

// Ending says how the broadcast ended, once [instep.Ended] has been emitted. It is
// [replay.Incomplete] before that, and if the publisher vanished.
func (v *Viewer[I]) Ending() replay.Ending {
	if !v.over {
		return replay.Incomplete
	}
	return v.screen.playback.Info().Ending
}

// Events yields, once each and in order, what has happened since it was last drained.
func (v *Viewer[I]) Events() iter.Seq[instep.Event] { return v.screen.events.Drain }

// Tick returns the next tick to run.
func (v *Viewer[I]) Tick() instep.Tick {
	if v.screen.playback == nil {
		return 0
	}
	return v.screen.playback.Tick()
}

// Confirmed returns Tick: a broadcast holds no guesses.
func (v *Viewer[I]) Confirmed() instep.Tick { return v.Tick() }

// Local returns no seats.
func (v *Viewer[I]) Local() []instep.Player { return nil }

// Alpha returns how far now lies between the previous state and the game's current
// one. It is 1 while the picture stands still.
func (v *Viewer[I]) Alpha() float64 {
	if v.onTick || v.paused || v.seeking {
		return 1
	}
	return v.clock.Alpha()
}

// Previous returns the state one tick before the game's current one. At the start and
// after a jump the two may be the same.
func (v *Viewer[I]) Previous() state.Value {
	if v.screen.playback == nil {
		return v.blank
	}
	return v.screen.playback.Previous()
}

// Stats returns the figures that apply to a broadcast: Phase, Hash, Depth, Dilation,
// Refreshes and Waits.
func (v *Viewer[I]) Stats() instep.Stats {
	stats := instep.Stats{Phase: v.phase(), Dilation: cmp.Or(v.clock.Factor, 1), Refreshes: v.refreshes, Waits: v.waits}
	if v.screen.playback != nil {
		stats.Hash = v.screen.playback.Stats().Hash
	}
	if !v.seeking {
		stats.Depth = v.depth()
	}
	return stats
}

func (v *Viewer[I]) phase() instep.Phase {
	switch {
	case v.err != nil && v.err != instep.ErrClosed: //nolint:errorlint // Close sets this very value
		return instep.PhaseFailed
	case v.err != nil || v.over:
		return instep.PhaseEnded
	case v.seeking:
		return instep.PhaseLoading
	case v.paused || v.screen.halted:
		return instep.PhasePaused
	case v.stalled:
		return instep.PhaseWaiting
	}
	return instep.PhaseRunning
}

// Close stops the download.
func (v *Viewer[I]) Close() error {
	if v.err == nil {
		v.fail(instep.ErrClosed)
	}
	return nil
}
