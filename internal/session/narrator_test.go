package session_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

func TestAHiddenMatchIsNotToldOfUntilItIsShownAgain(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.guess, f.window = 9, 8
	f.play(1)
	f.driver.Hide()
	assert.Equal(t, []instep.Event{effect(0, 9, instep.Fired), effect(0, 9, instep.Cancelled)}, f.events())
	assert.True(t, f.driver.Started())
	assert.False(t, f.driver.Shown())

	f.final = []uint8{1, 2, 3}
	f.play(2)
	assert.Empty(t, f.events())

	seats := []instep.Player{0}
	f.driver.Show(seats)
	seats[0] = 5 // the event has a copy
	f.play(1)
	want := []instep.Event{
		instep.Resynced{Tick: 2, Local: []instep.Player{0}}, effect(2, 3, instep.Fired), effect(2, 3, instep.Confirmed),
	}
	assert.Equal(t, want, f.events())
}

func TestOnlyAPauseThatWasToldOfEnds(t *testing.T) {
	f := newFake(t, instep.Match{})
	f.driver.TellUnpaused()
	f.driver.TellPaused(4, 1)
	tick, paused := f.driver.PausedAt()
	assert.True(t, paused)
	assert.EqualValues(t, 4, tick)
	f.driver.TellUnpaused()
	f.driver.TellUnpaused()
	assert.Equal(t, []instep.Event{instep.Paused{Tick: 4, By: 1}, instep.Unpaused{Tick: 4}}, f.events())
}

func TestEachChangeInAPeersSilenceIsOneEvent(t *testing.T) {
	f := newFake(t, instep.Match{})
	d, seats := f.driver, []instep.Player{1}
	for _, silent := range []bool{false, true, true, false, false} {
		d.TellSilence(2, seats, silent, time.Second)
		assert.Equal(t, silent, d.Interrupted(2))
		assert.False(t, d.Interrupted(3))
	}
	want := []instep.Event{instep.Interrupted{Peer: 2, Players: seats, Remaining: time.Second}, instep.Resumed{Peer: 2, Players: seats}}
	assert.Equal(t, want, f.events())

	d.TellSilence(2, seats, true, time.Second)
	d.ForgetSilence(2)
	d.TellSilence(2, seats, false, time.Second)
	assert.Equal(t, want[:1], f.events(), "a peer that is gone does not resume")
}

func TestTheReplayHoldsTheConfirmedTicksThatWereShown(t *testing.T) {
	var file bytes.Buffer
	f := newFake(t, instep.Match{Record: &file, RecordEveryHash: true})
	f.final, f.guess, f.window = []uint8{1, 2}, 9, 8
	f.play(4)
	f.driver.Hide()
	f.final = []uint8{1, 2, 3, 4, quit, 0}
	f.play(1)
	f.driver.TellDesynced(instep.Desynced{Tick: 2})
	assert.Contains(t, f.events(), instep.Desynced{Tick: 2})
	f.driver.Show(nil)
	f.play(2)
	f.driver.Confirm(f) // a tick after the end
	f.driver.RecordEnd()
	require.NoError(t, f.driver.Close())

	var replayed diary
	info, err := replay.Verify(&replayed, bytes.NewReader(file.Bytes()))
	require.NoError(t, err)
	assert.Equal(t, []uint8{1, 2, 3, 4, quit}, replayed.Inputs)
	assert.EqualValues(t, 4, info.Ticks)
	assert.EqualValues(t, 7, info.Seed)
	assert.Equal(t, 1, info.Resyncs)
	assert.Equal(t, replay.Finished, info.Ending)

	reader, err := replay.NewReader(&file)
	require.NoError(t, err)
	for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
		assert.NotEqual(t, replay.NoteEntry, entry.Kind, "the desync was in a stretch that the replay lacks")
	}
}
