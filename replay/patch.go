package replay

import (
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// patch is how a game's types differ from those of a replay. A conversion is nil
// where the layout is the same.
type patch struct {
	changes      []state.Difference
	state, input *state.Conversion
}

// decodeWith sets a value from the bytes of a replay.
func decodeWith(c *state.Conversion, v state.Value, data []byte) error {
	if c == nil {
		return v.Decode(data)
	}
	return c.Decode(v, data)
}

// checksHashes reports whether the replay's hashes say anything about this game.
// They cover fields that it may no longer have.
func (p *patch) checksHashes() bool { return p.state == nil || p.state.Reversible() }

// hasHash reports whether the game's state, as the recording's build would have
// encoded it, has a hash.
func (r *runner[I]) hasHash(hash uint64) bool {
	if r.patch.state == nil {
		return r.game.Hash() == hash
	}
	r.encoded = r.game.Append(r.encoded[:0])
	old, err := r.patch.state.Revert(r.encoded)
	return err == nil && xxh3.Hash(old) == hash
}

// peekFields names the fields of a divergence by running on to the next
// keyframe, with a reader of its own, and then puts the game and the file back.
func (t *track[I]) peekFields(diverged *DivergedError) error {
	position, err := t.file.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = t.file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return fmt.Errorf("replay: seeking: %w", err)
	}
	tick, saved := t.sim.Tick(), t.game.New()
	saved.CopyFrom(t.game)
	if scout, err := newRunner(t.stepper, t.file); err == nil && scout.seek(t.file, t.base) == nil && scout.skipTo(tick) {
		scout.findFields(diverged)
	}
	t.game.CopyFrom(saved)
	if _, err := t.file.Seek(position, io.SeekStart); err != nil {
		return fmt.Errorf("replay: seeking: %w", err)
	}
	return nil
}

// skipTo reads the turns before a tick without running them, for a game that is there already.
func (r *runner[I]) skipTo(tick instep.Tick) bool {
	r.sim.SetTick(tick)
	for {
		e, err := r.Next()
		if err != nil || e.Kind == TurnEntry && e.Tick == tick-1 {
			return err == nil
		}
	}
}
