package instep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// stepFunc is a game without state.
type stepFunc[I any] func(instep.Frame[I])

func (step stepFunc[I]) Step(f instep.Frame[I]) { step(f) }

func TestAMappedFramePassesOnEffectsTheEndAndLag(t *testing.T) {
	var inner instep.Frame[string]
	sim := instep.NewSim(stepFunc[bool](func(f instep.Frame[bool]) {
		inner = instep.MapFrame(f, []string{"a", "b"})
		instep.Emit(inner, inner.Inputs[1])
		inner.End()
		assert.Same(t, f.Rand, inner.Rand)
		assert.Equal(t, f.DT, inner.DT)
		assert.Equal(t, f.Seats, inner.Seats)
		assert.PanicsWithValue(t, "instep: MapFrame got 1 inputs for a frame of 2 seats", func() { instep.MapFrame(f, []int{1}) })
	}), instep.Match{})
	sim.SetTick(7)
	outcome := sim.StepLagged(make([]bool, 2), nil, []fixed.Num{0, fixed.One})
	assert.Equal(t, instep.Outcome{Ended: true, Effects: []instep.AnyEffect{instep.Effect[string]{Tick: 7, Value: "b"}}}, outcome)
	assert.Equal(t, fixed.One, inner.Lag(1))
}

func TestAdoptNamesAMissingCallback(t *testing.T) {
	assert.PanicsWithValue(t, "instep: Adopt needs all of Callbacks.Step, Callbacks.Save and Callbacks.Load", func() {
		instep.Adopt(instep.Callbacks[bool]{Step: func(instep.Frame[bool]) {}})
	})
}
