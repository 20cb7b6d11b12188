package replay_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

func divergence(t *testing.T, game *arena, file []byte) *replay.DivergedError {
	t.Helper()
	_, err := replay.Verify(game, bytes.NewReader(file))
	var diverged *replay.DivergedError
	require.ErrorAs(t, err, &diverged)
	return diverged
}

func TestVerifyNamesTheFirstHashThatDiffersAndTheFieldsAtTheNextKeyframe(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(200)
	x := rec.game.Ships[1].X
	diverged := divergence(t, driftAt(133), rec.run(150).close(t))
	assert.Equal(t, &replay.DivergedError{
		From: 130, Tick: 139, FieldsTick: 199, Version: "1.2",
		Fields: []state.Difference{{Path: "Ships[1].X", A: (x + fixed.One).String(), B: x.String()}},
	}, diverged)
	assert.ErrorContains(t, diverged, "between ticks 130 and 139; after tick 199, this build vs the recording: Ships[1].X: ")
}

func TestEveryHashFindsTheVeryTickEvenIfTheStateHeals(t *testing.T) {
	h := arenaHeader()
	h.EveryHash = true
	game := &arena{bug: func(a *arena, f instep.Frame[orders]) {
		a.Ticks += map[instep.Tick]int64{33: 1, 34: -1}[f.Tick]
	}}
	diverged := divergence(t, game, newRecorder(t, h, 0).run(120).close(t))
	assert.Equal(t, &replay.DivergedError{From: 33, Tick: 33, Version: "1.2"}, diverged)
	assert.ErrorContains(t, diverged, "at tick 33")
}

func TestTheLastTickIsCheckedAndALastKeyframeNamesItsFields(t *testing.T) {
	diverged := divergence(t, driftAt(12), newRecorder(t, arenaHeader(), 0).run(13).close(t))
	assert.Equal(t, &replay.DivergedError{From: 10, Tick: 12, Version: "1.2"}, diverged)

	rec := newRecorder(t, arenaHeader(), 0).run(13)
	rec.Keyframe(rec.state())
	assert.Len(t, divergence(t, driftAt(12), rec.close(t)).Fields, 1)
}

func TestAResyncIsNotBlamedOnTheGameNorHidesAnEarlierFault(t *testing.T) {
	file := newRecorder(t, arenaHeader(), 0).run(55).jump(30).run(100).jump(500).run(5).close(t)
	_, err := replay.Verify(newArena(), bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, &replay.DivergedError{From: 20, Tick: 29, Version: "1.2"}, divergence(t, driftAt(22), file))
}

func TestAGameThatEndsOnAnotherTickHasDiverged(t *testing.T) {
	early := &arena{bug: func(_ *arena, f instep.Frame[orders]) {
		if f.Tick == 14 {
			f.End()
		}
	}}
	diverged := divergence(t, early, newRecorder(t, arenaHeader(), 0).run(20).close(t))
	assert.ErrorContains(t, diverged, "at tick 14; after tick 14, this build vs the recording: Frame.End: called vs not called")

	rec := newRecorder(t, arenaHeader(), 0).run(20)
	rec.End()
	assert.ErrorContains(t, divergence(t, newArena(), rec.close(t)), "tick 19, this build vs the recording: Frame.End: not called vs called")
}

func TestAStepThatWritesToItsFrameSpoilsNoLaterTick(t *testing.T) {
	game := &arena{bug: func(_ *arena, f instep.Frame[orders]) {
		for _, in := range f.Inputs {
			clear(in.Units)
		}
		clear(f.Inputs)
		clear(f.Seats)
	}}
	_, err := replay.Verify(game, bytes.NewReader(newRecorder(t, arenaHeader(), 0).run(200).close(t)))
	assert.NoError(t, err)
}

type chess struct {
	Board [64]uint8
	Clock struct{ Ticks, Noise int64 }
	Ticks int64
}

func (*chess) Step(instep.Frame[orders]) {}

type refittedArena struct {
	Ticks int64
	Ships [3]struct {
		Visits int64
		X, Lag fixed.Num
		Fuel   int32
	}
	Noise  uint64
	Orders []int16
}

func (*refittedArena) Step(instep.Frame[struct{ Fire bool }]) {}

type floaty struct{ X float64 }

func (*floaty) Step(instep.Frame[orders]) {}

func TestAnotherGameAndAChangedLayoutEachHaveTheirOwnError(t *testing.T) {
	_, file := eventful(t)

	_, err := replay.Verify(&chess{}, bytes.NewReader(file))
	require.ErrorIs(t, err, replay.ErrOtherGame)
	assert.ErrorContains(t, err, "the fields EndAt, Noise, Orders, Ships, Ticks, and this game's has Board, Clock, Ticks")

	_, err = replay.Play(&refittedArena{}, bytes.NewReader(file), replay.Config{})
	require.ErrorIs(t, err, replay.ErrLayout)
	assert.ErrorContains(t, err, "Orders[] was uint16 and is now int16")
	for _, change := range []string{
		"state.Ships[].Visits: int64 vs int32", "state.Ships[].Fuel: int32 vs missing",
		"state.EndAt: missing vs int64", "input.Aim: missing vs int32", `version "1.2"`,
	} {
		assert.ErrorContains(t, err, change)
	}

	_, err = replay.Verify(&floaty{}, bytes.NewReader(file))
	assert.ErrorAs(t, err, new(*state.TypeError))
}
