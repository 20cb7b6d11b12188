package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// DivergedError says that this build does not play a replay as it was recorded.
type DivergedError struct {
	// Tick has the first stored hash that differs. The fault lies in one of the
	// ticks From to Tick; they are the same if every hash was stored. A game that
	// has lost a field since the recording can be checked only at keyframes.
	From, Tick instep.Tick

	// Fields differ after FieldsTick, where the next keyframe is: A is this
	// build's value, B the recorded one. There are none if no keyframe follows,
	// or if the states agree again by then. A game that ends on another tick than
	// it did has the one field "Frame.End".
	Fields     []state.Difference
	FieldsTick instep.Tick

	Version string // of the game that made the recording
}

func (e *DivergedError) Error() string {
	text := fmt.Sprintf("replay: this build leaves the recording (version %q) at tick %d", e.Version, e.Tick)
	if e.From < e.Tick {
		text = fmt.Sprintf("replay: this build leaves the recording (version %q) between ticks %d and %d", e.Version, e.From, e.Tick)
	}
	if len(e.Fields) > 0 {
		text += fmt.Sprintf("; after tick %d, this build vs the recording: %s", e.FieldsTick, listSome(e.Fields, "; "))
	}
	return text
}

// Verify runs a replay on game, whose state it replaces, and checks each stored
// hash and keyframe and the tick on which the game ends. It reads src once, in
// constant memory, and ignores [Header.Version]. A game whose types have changed is
// checked in the fields that it shares with the recording: see [Info.Changes].
//
// If the game plays differently the error is a [*DivergedError]. If it agrees as
// far as an incomplete file goes, the error wraps [ErrIncomplete].
func Verify[I any](game instep.Game[I], src io.Reader) (Info, error) {
	r, err := newRunner(game, src)
	if err != nil {
		return Info{}, err
	}
	err = r.verify()
	if diverged, ok := errors.AsType[*DivergedError](err); ok && diverged.Fields == nil {
		r.findFields(diverged)
	}
	return r.Info(), err
}

func (r *runner[I]) verify() error {
	ended := false // the last tick called End
	for first := true; ; first = false {
		e, err := r.Next()
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case err != nil && r.info.Ending == Finished && !ended && r.info.Ticks > 0:
			return r.endsElsewhere("not called", "called")
		case err != nil:
			return nil
		case first, e.Kind == ResyncEntry:
			ended, err = false, r.load(e)
		case e.Kind == KeyframeEntry:
			err = r.checkKeyframe(e)
		case e.Kind == TurnEntry && ended:
			return r.endsElsewhere("called", "not called")
		case e.Kind == TurnEntry:
			var outcome instep.Outcome
			if outcome, err = r.step(e); err == nil && e.Hashed {
				if diverged := r.checkHash(e); diverged != nil {
					return diverged
				}
			}
			ended = outcome.Ended
		}
		if err != nil {
			return err
		}
	}
}

func (r *runner[I]) checkKeyframe(e *Entry) error {
	fields, err := r.compare(e)
	if fields == nil {
		r.agreed = e.Tick
		return err
	}
	diverged := r.diverged()
	diverged.Fields, diverged.FieldsTick = fields, diverged.Tick
	return diverged
}

func (r *runner[I]) endsElsewhere(here, recorded string) error {
	diverged := r.diverged()
	diverged.From, diverged.FieldsTick = diverged.Tick, diverged.Tick
	diverged.Fields = []state.Difference{{Path: "Frame.End", A: here, B: recorded}}
	return diverged
}

// findFields runs on to the next keyframe. Whatever stops it short matters less
// than the divergence, which then goes without fields.
func (r *runner[I]) findFields(diverged *DivergedError) {
	for {
		e, err := r.Next()
		switch {
		case err != nil || e.Kind == ResyncEntry:
			return
		case e.Kind == KeyframeEntry:
			diverged.Fields, _ = r.compare(e)
			if diverged.Fields != nil {
				diverged.FieldsTick = e.Tick - 1
			}
			return
		case e.Kind == TurnEntry:
			if _, err := r.step(e); err != nil {
				return
			}
		}
	}
}
