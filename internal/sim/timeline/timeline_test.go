package timeline

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/eventq"
)

// digits appends each input to a number, emits that many sparks, and ends on a 9.
type digits struct{ N uint64 }

func (d *digits) Step(f instep.Frame[uint8]) {
	d.N = d.N*10 + uint64(f.Inputs[0])
	if f.Inputs[0] == 9 {
		f.End()
		return
	}
	for range f.Inputs[0] {
		instep.Emit(f, "spark")
	}
}

type fixture struct {
	*Timeline
	world digits
	queue eventq.Queue
}

func newFixture(t *testing.T, budget int) *fixture {
	t.Helper()
	f := new(fixture)
	g, err := sim.Bind(&f.world, nil, &instep.Match{MaxPlayers: 1})
	require.NoError(t, err)
	g.Reseed(1)
	f.Timeline = New(g, budget, &f.queue)
	return f
}

func (f *fixture) run(from instep.Tick, inputs ...uint8) {
	for i, input := range inputs {
		f.Run(from+instep.Tick(i), sim.Row(nil).Add(instep.Playing, []byte{input}))
	}
}

func (f *fixture) heard() (told []string) {
	for e, ok := f.queue.Pop(); ok; e, ok = f.queue.Pop() {
		effect := e.(instep.Effect[string])
		told = append(told, fmt.Sprint(effect.Tick, " ", effect.Status))
	}
	return told
}

func (f *fixture) previous() uint64 { return f.Previous().Interface().(*digits).N }

func TestOnlyAWrongGuessIsRunAgain(t *testing.T) {
	f := newFixture(t, 1000)
	assert.Zero(t, f.previous())
	f.run(0, 1, 2, 3)
	f.run(0, 1, 2, 3)
	assert.Zero(t, f.Rollbacks)
	assert.EqualValues(t, 12, f.previous())
	f.run(0, 1, 5, 3, 4)
	assert.EqualValues(t, 1534, f.world.N)
	assert.EqualValues(t, 153, f.previous())
	assert.Equal(t, []int64{1, 2}, []int64{f.Rollbacks, f.Rerun})
}

func TestAnEffectFiresOnceAndIsThenConfirmedOrCancelled(t *testing.T) {
	f := newFixture(t, 1000)
	f.run(0, 0, 2, 1)
	assert.Equal(t, []string{"1 fired", "1 fired", "2 fired"}, f.heard())
	f.run(0, 1, 1, 1)
	assert.Equal(t, []string{"0 fired", "1 cancelled"}, f.heard())
	f.Confirm()
	f.Confirm()
	f.Cut(2)
	assert.Equal(t, []string{"0 confirmed", "1 confirmed", "2 cancelled"}, f.heard())

	f.Muted = true
	f.run(2, 3)
	f.Confirm()
	assert.Empty(t, f.heard())
}

func TestAGuessedEndStopsTheGameUntilItIsUndone(t *testing.T) {
	f := newFixture(t, 1000)
	f.run(0, 1, 9, 3)
	assert.EqualValues(t, 2, f.Over())
	assert.EqualValues(t, 19, f.world.N)
	f.run(1, 2, 3)
	assert.Equal(t, Endless, f.Over())
	assert.EqualValues(t, 123, f.world.N)
}

func TestLoadCancelsGuessesAndStartsAnew(t *testing.T) {
	f, other := newFixture(t, 1000), newFixture(t, 1000)
	other.run(0, 7)
	f.run(0, 1)
	loaded := f.game.NewSave()
	require.NoError(t, loaded.Decode(other.game.AppendLive(nil)))
	f.Load(500, loaded, Endless)
	assert.Equal(t, []string{"0 fired", "0 cancelled"}, f.heard())
	assert.EqualValues(t, 7, f.previous())
	f.run(500, 2)
	assert.EqualValues(t, 72, f.world.N)
	_, kept := f.State(499)
	assert.False(t, kept)
}

func TestAnyGuessesEndInTheHistoryOfAStraightRunWithinTheBudget(t *testing.T) {
	const stateSize, window = 8, 20
	for _, fit := range []int{0, 5, 64, 1000} {
		rng := rand.New(rand.NewPCG(uint64(fit), 0))
		f, straight, hashes := newFixture(t, fit*stateSize), newFixture(t, 0), map[instep.Tick]uint64{}
		for tick := range instep.Tick(3 * ringSize) {
			truth := uint8(rng.IntN(3))
			straight.run(tick, truth)
			f.run(tick, truth)
			hashes[tick+1] = f.Confirm()
			require.Equal(t, straight.Confirm(), hashes[tick+1], "budget %d, tick %d", fit, tick)
			end := tick + 1 + instep.Tick(rng.IntN(window))
			for guess := tick + 1; guess < end; guess++ {
				f.run(guess, uint8(rng.IntN(10)))
			}
			f.Cut(end)
		}
		f.Cut(f.Confirmed())
		open := map[instep.Tick]int{}
		for e, ok := f.queue.Pop(); ok; e, ok = f.queue.Pop() {
			effect := e.(instep.Effect[string])
			open[effect.Tick] += []int{instep.Fired: 1, instep.Confirmed: -1, instep.Cancelled: -1}[effect.Status]
		}
		kept := 0
		for tick, hash := range hashes {
			require.Zero(t, open[tick-1], "budget %d, tick %d", fit, tick)
			if s, ok := f.State(tick); ok {
				kept++
				require.Equal(t, hash, s.Hash(), "budget %d, tick %d", fit, tick)
			}
		}
		assert.LessOrEqual(t, kept, fit+2, "beside the two that drawing needs")
		assert.GreaterOrEqual(t, kept, min(fit, usualSpan)/2)
	}
}
