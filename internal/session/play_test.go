package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

func (f *fake) assertAt(t *testing.T, confirmed instep.Tick, ran ...uint8) {
	t.Helper()
	assert.Equal(t, confirmed, f.driver.Confirmed(), "confirmed")
	assert.EqualValues(t, len(ran), f.driver.Tick(), "tick")
	assert.Equal(t, ran, f.world.Inputs)
}

func effect(tick instep.Tick, input uint8, status instep.EffectStatus) instep.Event {
	return instep.Effect[uint8]{Tick: tick, Value: input, Status: status}
}

func TestTicksAreConfirmedAndThenGuessed(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final, f.guess, f.window = []uint8{1}, 9, 8
	f.play(3)
	want := []string{
		"sample 0", "row 0", "announce 0", "review 0",
		"sample 1", // which is not Ready
		"sample 1", "guess 1",
		"sample 2", "guess 2",
	}
	assert.Equal(t, want, f.calls)
	f.assertAt(t, 1, 1, 9, 9)
	assert.False(t, f.driver.Tally.Stalled())
}

func TestNoTickRunsBeforeItIsDue(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final = []uint8{1, 2, 3, 4}
	require.NoError(t, f.update(2))
	f.assertAt(t, 2, 1, 2)
	assert.Equal(t, f.driver.Game.Live().Hash(), f.driver.Stats().Hash)
}

func TestWithNoWindowASessionWaitsAndThenMakesUpForIt(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final = []uint8{1}
	require.NoError(t, f.update(2))
	assert.Empty(t, f.callsOf("guess"))
	f.assertAt(t, 1, 1)
	assert.True(t, f.driver.Tally.Stalled())

	f.final = []uint8{1, 2, 3, 4}
	require.NoError(t, f.update(1))
	f.assertAt(t, 3, 1, 2, 3)
}

func TestGuessingStallsAtTheWindow(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final, f.guess, f.window = []uint8{1}, 9, 2
	f.play(3)
	assert.False(t, f.driver.Tally.Stalled(), "the window is full, but no tick waits")
	f.play(1)
	f.assertAt(t, 1, 1, 9, 9)
	assert.True(t, f.driver.Tally.Stalled())
}

func TestARightGuessIsNotRunAgain(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.guess, f.window = 9, 8
	f.play(1)
	f.final = []uint8{9}
	f.play(0)
	f.assertAt(t, 1, 9)
	assert.Zero(t, f.driver.Stats().Rerun)
	assert.Equal(t, []instep.Event{effect(0, 9, instep.Fired), effect(0, 9, instep.Confirmed)}, f.events())
}

func TestAWrongGuessIsRolledBack(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.window = 8
	f.play(4)
	f.final = []uint8{0, 5}
	f.play(1)
	f.assertAt(t, 2, 0, 5, 0, 0, 0)
	assert.Equal(t, []instep.Event{effect(1, 5, instep.Fired), effect(1, 5, instep.Confirmed)}, f.events())
	stats := f.driver.Stats()
	assert.EqualValues(t, 1, stats.Rollbacks)
	assert.Equal(t, 3, stats.LastRollback)

	f.play(1)
	stats = f.driver.Stats()
	assert.Zero(t, stats.LastRollback)
	assert.Equal(t, 3, stats.DeepestRollback)
}

func TestGuessesThatStandAreNotMadeAgain(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.window = 8
	f.play(2)
	f.play(1)
	assert.Equal(t, []string{"guess 0", "guess 1", "guess 2"}, f.callsOf("guess"))
	f.stands = true
	f.play(1)
	assert.Equal(t, []string{"guess 3"}, f.callsOf("guess"))
}

func TestTheLastGuessCutsOffLaterOnesWithoutAStall(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.guess, f.window = 9, 8
	f.play(3)
	f.events()
	f.last = 1
	f.play(1)
	f.assertAt(t, 0, 9, 9)
	assert.Equal(t, []instep.Event{effect(2, 9, instep.Cancelled)}, f.events())
	assert.False(t, f.driver.Tally.Stalled())
}

func TestAHaltUndoesTheGuessesBeyondIt(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.window = 8
	f.play(4)
	f.final = []uint8{0, 0, 0}
	f.hooks["review 1"] = func() { f.halted = true }
	f.play(1)
	f.assertAt(t, 2, 0, 0)
	assert.Equal(t, []string{"sample 0", "sample 1"}, f.callsOf("sample"))
	assert.False(t, f.driver.Tally.Stalled())
}

func TestATickWhoseInputFailsDoesNotRun(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final, f.window = []uint8{1, 2, 3}, 8
	f.hooks["sample 1"] = func() { f.driver.Fail(errBroken) }
	require.ErrorIs(t, f.update(3), errBroken)
	f.assertAt(t, 1, 1)
}

func TestTheGameStopsAtItsEnd(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.final = []uint8{0, quit, 3, 4}
	f.play(4)
	f.assertAt(t, 2, 0, quit)

	f.driver.Confirm(f) // as for the hashes after the end
	f.assertAt(t, 2, 0, quit)
	f.driver.End()
	assert.Equal(t, []instep.Event{instep.Ended{Tick: 1, Hash: f.driver.Game.Live().Hash()}}, f.events())
}

func TestAGuessedEndCanBeTakenBack(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.guess, f.window = quit, 8
	f.play(3)
	f.assertAt(t, 0, quit)
	f.final = []uint8{1, 2, 3}
	f.play(2)
	f.assertAt(t, 3, 1, 2, 3)
}

func TestAnotherPeersStateIsLoadedOrAdopted(t *testing.T) {
	other := newFake(t, instep.Match{})
	other.final = []uint8{9, 9}
	other.play(2)
	truth := other.driver.Timeline.Settled()

	for name, c := range map[string]struct {
		guess uint8
		take  func(*fake, sim.Save)
		want  []uint8
	}{
		"loaded":          {1, func(f *fake, s sim.Save) { f.driver.Load(2, s, timeline.Endless) }, []uint8{9, 9}},
		"guessed wrongly": {1, func(f *fake, s sim.Save) { f.driver.Adopt(2, s, false) }, []uint8{9, 9}},
		"guessed rightly": {9, func(f *fake, s sim.Save) { f.driver.Adopt(2, s, true) }, []uint8{9, 9, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, instep.Match{})
			f.guess, f.window = c.guess, 8
			f.play(3)
			save := f.driver.Game.NewSave()
			require.NoError(t, save.Decode(truth.Append(nil)))
			c.take(f, save)
			f.assertAt(t, 2, c.want...)
			assert.Equal(t, truth.Hash(), f.driver.Stats().Hash)
		})
	}
}
