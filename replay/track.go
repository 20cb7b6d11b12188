package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// track moves a game through a replay, either way, and gathers the events. It
// knows nothing of time. Between calls it has read up to the next turn or resync.
type track[I any] struct {
	*runner[I]
	file   io.ReadSeeker
	whole  Info
	index  index
	policy instep.DesyncPolicy

	next     *Entry // nil at the end
	base     int64  // the offset of the last state that was read
	previous state.Value
	leaving  []instep.Left // by seat: the latest note
	adrift   bool          // the game has left the recording
	seeking  bool          // the match's events are skipped

	events  []instep.Event
	drained int
}

func (t *track[I]) open(game instep.Game[I], file io.ReadSeeker, cfg Config) (err error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("replay: playing needs a file that can seek; read a stream into a bytes.Reader first: %w", err)
	}
	if t.runner, err = newRunner(game, file); err != nil {
		return err
	}
	if got := t.info.Version; cfg.Version != "" && cfg.Version != got {
		return fmt.Errorf("%w: %q, and this is %q; use that build, or leave Config.Version empty to try this one", ErrVersion, got, cfg.Version)
	}
	start := t.blocks.offset
	if t.index, err = scan(t.Reader); errors.Is(err, ErrDamaged) {
		return fmt.Errorf(`%w; "instep replay repair" saves what is left`, err)
	} else if err != nil {
		return err
	}
	t.file, t.whole, t.policy = file, t.Info(), cfg.OnDesync
	t.previous, t.leaving = t.game.New(), make([]instep.Left, t.whole.MaxPlayers)
	t.emit(instep.Started{Tick: t.whole.First, Seed: t.whole.Seed})
	if err := t.startAt(start); err != nil {
		return err
	}
	t.announceEnd()
	return nil
}

func (t *track[I]) ended() bool { return t.next == nil }

// play runs up to n ticks.
func (t *track[I]) play(n int) error {
	if t.ended() {
		return nil
	}
	for n > 0 && !t.ended() {
		if t.next.Kind == TurnEntry {
			n--
		}
		if err := t.advance(n == 0); err != nil {
			return err
		}
	}
	t.announceEnd()
	return nil
}

func (t *track[I]) seek(target instep.Tick) error {
	target = max(min(target, t.whole.Next), t.index.earliest())
	backwards := target < t.sim.Tick()
	offset, moved, err := t.index.find(target, t.Reader, t.file, t.whole.Bytes)
	if err != nil {
		return err
	}
	t.seeking = true
	defer func() { t.seeking = false }()
	if moved || backwards || offset != t.base {
		err = t.startAt(offset)
	}
	// Any resync met on the way lies beyond the target, or the index had found it.
	for err == nil && t.sim.Tick() < target && !t.ended() && (!backwards || t.next.Kind == TurnEntry) {
		err = t.advance(t.sim.Tick() == target-1)
	}
	if err != nil {
		return err
	}
	t.events = append(t.events, instep.Resynced{Tick: t.sim.Tick()})
	t.announceEnd()
	return nil
}

// startAt loads the state that is stored at an offset.
func (t *track[I]) startAt(offset int64) error {
	if err := t.Reader.seek(t.file, offset); err != nil {
		return err
	}
	e, err := t.Next()
	if err == nil {
		err = t.replace(e)
	}
	if err != nil {
		return err
	}
	return t.readAhead()
}

func (t *track[I]) replace(e *Entry) error {
	if err := t.load(e); err != nil {
		return err
	}
	t.previous.CopyFrom(t.game)
	t.base, t.adrift = t.offset, false
	return nil
}

// advance applies the next turn or resync. The previous state is kept only if the
// caller will stop here, or the replay might.
func (t *track[I]) advance(stopping bool) (err error) {
	if e := t.next; e.Kind == ResyncEntry {
		err = t.resync(e)
	} else {
		if stopping || t.turns.left == 0 {
			t.previous.CopyFrom(t.game)
		}
		err = t.turn(e)
	}
	if err != nil {
		return err
	}
	return t.readAhead()
}

func (t *track[I]) resync(e *Entry) error {
	t.emit(instep.Resynced{Tick: e.Tick})
	return t.replace(e)
}

func (t *track[I]) turn(e *Entry) error {
	outcome, err := t.step(e)
	if err != nil {
		return err
	}
	if !t.seeking {
		t.announce(e, outcome.Effects)
	}
	if !e.Hashed || t.adrift {
		return nil
	}
	diverged := t.checkHash(e)
	if diverged == nil {
		return nil
	}
	if t.patch.changes != nil {
		if err := t.peekFields(diverged); err != nil {
			return err
		}
	}
	return t.drift(diverged)
}

// drift tells that the game has left the recording, and returns the error if that stops it.
func (t *track[I]) drift(diverged *DivergedError) error {
	t.adrift = true
	event := instep.Desynced{Tick: diverged.Tick, Approximate: true, FieldsTick: diverged.Tick}
	if diverged.Fields != nil {
		event.Fields, event.FieldsTick = diverged.Fields, diverged.FieldsTick
	}
	t.events = append(t.events, event)
	switch {
	case t.policy != instep.StopOnDesync:
		return nil
	case t.patch.changes == nil:
		return fmt.Errorf("%w; Verify names the fields", diverged)
	}
	return diverged
}

// keyframe takes in a stored state that the turns so far should have led to.
func (t *track[I]) keyframe(e *Entry) error {
	if !t.adrift && !t.patch.checksHashes() {
		err := t.checkKeyframe(e)
		if diverged, ok := errors.AsType[*DivergedError](err); ok {
			err = t.drift(diverged)
		}
		if err != nil {
			return err
		}
	}
	if t.adrift && t.policy == instep.RepairOnDesync {
		return t.resync(e)
	}
	t.base = t.offset
	return nil
}

// readAhead takes in the keyframes and notes before the next turn or resync.
func (t *track[I]) readAhead() error {
	// A file that is still being written is played as long as it was when opened.
	for t.next = nil; t.turns.left > 0 || t.blocks.offset < t.whole.Bytes; {
		e, err := t.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case e.Kind == NoteEntry:
			t.note(e.Event)
		case e.Kind != KeyframeEntry:
			t.next = e
			return nil
		default:
			if err := t.keyframe(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *track[I]) note(event instep.Event) {
	if left, ok := event.(instep.Left); !ok {
		t.emit(event)
	} else if left.Player >= 0 {
		t.leaving[left.Player] = left
	}
}

func (t *track[I]) announce(e *Entry, effects []instep.AnyEffect) {
	for i, seat := range e.Turn.Seats {
		switch seat {
		case instep.Joining:
			t.emit(instep.Joined{Tick: e.Tick, Player: instep.Player(i)})
		case instep.Leaving:
			left := instep.Left{Tick: e.Tick, Player: instep.Player(i)}
			if t.leaving[i].Tick == e.Tick {
				left.Reason = t.leaving[i].Reason
			}
			t.emit(left)
		}
	}
	for _, effect := range effects {
		t.emit(effect)
	}
	for _, effect := range effects {
		t.emit(effect.With(instep.Confirmed))
	}
}

func (t *track[I]) announceEnd() {
	if t.ended() {
		t.events = append(t.events, instep.Ended{Tick: t.sim.Tick() - 1, Hash: t.game.Hash()})
	}
}

func (t *track[I]) emit(event instep.Event) {
	if !t.seeking {
		t.events = append(t.events, event)
	}
}

func (t *track[I]) drain(yield func(instep.Event) bool) {
	for t.drained < len(t.events) {
		t.drained++
		if !yield(t.events[t.drained-1]) {
			return
		}
	}
	clear(t.events)
	t.events, t.drained = t.events[:0], 0
}

// limitEvents drops the oldest events of a loop that never drains them.
func (t *track[I]) limitEvents() {
	if len(t.events) > maxEvents {
		t.events = append(t.events[:0], t.events[max(t.drained, len(t.events)-maxEvents/2):]...)
		t.drained = 0
	}
}
