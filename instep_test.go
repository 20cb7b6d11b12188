package instep_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// stepper is a game whose Step is a function.
type stepper func(instep.Frame[int])

func (s stepper) Step(f instep.Frame[int]) { s(f) }

func TestNilSeatsJoinAtTickZeroAndStay(t *testing.T) {
	var seats [][]instep.Seat
	sim := instep.NewSim(stepper(func(f instep.Frame[int]) {
		assert.EqualValues(t, len(seats), f.Tick)
		seats = append(seats, slices.Clone(f.Seats))
	}), instep.Match{})
	sim.Step([]int{0, 0}, nil)
	sim.Step([]int{0, 0}, nil)
	sim.Step([]int{0, 0}, []instep.Seat{instep.Leaving, instep.Empty})
	assert.Equal(t, [][]instep.Seat{
		{instep.Joining, instep.Joining}, {instep.Playing, instep.Playing}, {instep.Leaving, instep.Empty},
	}, seats)
	assert.EqualValues(t, 3, sim.Tick())
}

func TestDTFollowsTheTickRate(t *testing.T) {
	for rate, want := range map[int]fixed.Num{0: fixed.Ratio(1, 60), 16: fixed.One / 16} {
		var dt fixed.Num
		instep.NewSim(stepper(func(f instep.Frame[int]) { dt = f.DT }), instep.Match{TickRate: rate}).Step(nil, nil)
		assert.Equal(t, want, dt)
	}
}

func TestRandDependsOnlyOnSeedAndTick(t *testing.T) {
	draw := func(seed uint64, ticks ...instep.Tick) (last uint64) {
		sim := instep.NewSim(stepper(func(f instep.Frame[int]) { last = f.Rand.Uint64() }), instep.Match{Seed: seed})
		for _, tick := range ticks {
			sim.SetTick(tick)
			sim.Step(nil, nil)
		}
		return last
	}
	assert.Equal(t, draw(1, 5), draw(1, 5, 6, 7, 5))
	assert.NotEqual(t, draw(1, 5), draw(1, 6))
	assert.NotEqual(t, draw(1, 5), draw(2, 5))
	assert.NotEqual(t, draw(1, 2), draw(2, 1))
}

func TestAnOutcomeIsOfOneStepAlone(t *testing.T) {
	sim := instep.NewSim(stepper(func(f instep.Frame[int]) {
		if f.Tick == 0 {
			instep.Emit(f, "hit")
			instep.Emit(f, 7)
			f.End()
		}
	}), instep.Match{})
	assert.Equal(t, instep.Outcome{
		Ended: true, Effects: []instep.AnyEffect{instep.Effect[string]{Value: "hit"}, instep.Effect[int]{Value: 7}},
	}, sim.Step(nil, nil))
	next := sim.Step(nil, nil)
	assert.False(t, next.Ended)
	assert.Empty(t, next.Effects)
}

func TestAHandWrittenFrameIsSafe(t *testing.T) {
	var f instep.Frame[int]
	assert.NotPanics(t, func() { instep.Emit(f, 1); f.End() })
	assert.Zero(t, f.Lag(0))
}

func TestLagIsZeroOutsideTheSeatsAndLastsOneStep(t *testing.T) {
	var got []fixed.Num
	sim := instep.NewSim(stepper(func(f instep.Frame[int]) { got = append(got, f.Lag(-1), f.Lag(0), f.Lag(1)) }), instep.Match{})
	sim.StepLagged([]int{0}, nil, []fixed.Num{fixed.One})
	sim.Step([]int{0}, nil)
	assert.Equal(t, []fixed.Num{0, fixed.One, 0, 0, 0, 0}, got)
}

func TestEffectsCompareByTypeTickAndValue(t *testing.T) {
	type spark int
	var e instep.AnyEffect = instep.Effect[int]{Tick: 1, Value: 2}
	assert.True(t, e == e.With(instep.Cancelled).With(instep.Fired))
	assert.False(t, e == e.With(instep.Confirmed))
	assert.False(t, e == instep.Effect[spark]{Tick: 1, Value: 2})
	assert.False(t, e == instep.Effect[int]{Tick: 2, Value: 2})
}

func TestOnlyJoiningAndPlayingSeatsAreHeld(t *testing.T) {
	assert.Equal(t, []bool{false, true, true, false},
		[]bool{instep.Empty.Held(), instep.Joining.Held(), instep.Playing.Held(), instep.Leaving.Held()})
}

func TestEnumerationsHaveWordsAndUnknownValuesNumbers(t *testing.T) {
	assert.Equal(t, "leaving faulty cancelled repair failed 200", fmt.Sprint(
		instep.Leaving, instep.Faulty, instep.Cancelled, instep.RepairOnDesync, instep.PhaseFailed, instep.Seat(200)))
}

func TestAMismatchNamesEachTermWithBothValues(t *testing.T) {
	err := &instep.MismatchError{Peer: 3, Terms: []state.Difference{{Path: "TickRate", A: "60", B: "30"}, {Path: "Seed", A: "1", B: "2"}}}
	assert.EqualError(t, err, "instep: peer 3 differs in TickRate (60 here, 30 there), Seed (1 here, 2 there); "+
		"run the same build with the same settings on both")
}

func TestADesyncErrorNamesTheTickAndTheFirstFields(t *testing.T) {
	d := instep.Desynced{Tick: 9, Sides: [][]transport.Peer{{1, 2}, {3}}, Fields: []state.Difference{{Path: "Ships[1].X", A: "3", B: "4"}}}
	err := fmt.Errorf("playing: %w", &instep.DesyncError{Desynced: d})
	assert.EqualError(t, err, "playing: instep: desync at tick 9 between peers [[1 2] [3]]; Ships[1].X: 3 vs 4")
	found, ok := errors.AsType[*instep.DesyncError](err)
	require.True(t, ok)
	assert.Equal(t, d, found.Desynced)

	d.Fields, d.Approximate, d.FieldsTick = slices.Repeat(d.Fields, 6), true, 12
	assert.Contains(t, d.String(), "(approximate: fields as of tick 12)")
	assert.Contains(t, d.String(), "; and 2 more")
}
