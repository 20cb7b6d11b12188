package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
)

// orders is an input of any size, whose guess keeps only what is held.
type orders struct {
	Held  uint8
	Units []uint8
}

func (o orders) Predict() orders { return orders{Held: o.Held} }

// witness is a game that keeps the last frame that it was given.
type witness[I any] struct {
	Tick   instep.Tick
	Inputs []I
	Seats  []instep.Seat
	Lags   []fixed.Num
	Drawn  int
}

func (w *witness[I]) Step(f instep.Frame[I]) {
	w.Tick, w.Inputs, w.Seats, w.Lags = f.Tick, slices.Clone(f.Inputs), slices.Clone(f.Seats), nil
	for p := range f.Seats {
		w.Lags = append(w.Lags, f.Lag(instep.Player(p)))
	}
	w.Drawn = f.Rand.IntN(1 << 30)
}

// stateless is a game with nothing to keep, for input types that no state could hold.
type stateless[I any] struct{ Unused uint8 }

func (*stateless[I]) Step(instep.Frame[I]) {}

type unkeepable struct{ Wake chan int }

func (*unkeepable) Step(instep.Frame[uint8]) {}

func spectating() *instep.Match { return &instep.Match{TickRate: 60, MaxPlayers: 4} }

func bindWitness[I any](t *testing.T, sample func(instep.Player) I) (*witness[I], sim.Game) {
	t.Helper()
	w := new(witness[I])
	game, err := sim.Bind(w, sample, spectating())
	require.NoError(t, err)
	game.Reseed(1)
	return w, game
}

func encoded[I any](t *testing.T, input I) []byte {
	t.Helper()
	codec, err := state.For[I]()
	require.NoError(t, err)
	return codec.Append(nil, &input)
}

func TestBindRefusesWhatCannotBePlayed(t *testing.T) {
	_, err := sim.Bind[uint8](nil, nil, spectating())
	require.ErrorIs(t, err, instep.ErrConfig)
	assert.Contains(t, err.Error(), "the game is nil")

	_, err = sim.Bind(new(witness[uint8]), nil, &instep.Match{TickRate: 60, MaxPlayers: 4, Local: 1})
	require.ErrorIs(t, err, instep.ErrConfig)
	assert.Contains(t, err.Error(), "the input function is nil")

	_, err = sim.Bind(new(unkeepable), nil, spectating())
	require.ErrorContains(t, err, "Wake", "a state that is not plain data")

	_, err = sim.Bind(new(stateless[struct{ Done func() }]), nil, spectating())
	require.ErrorContains(t, err, "Done", "an input that is not plain data")

	_, err = sim.Bind(new(stateless[[instep.MaxInput + 1]uint8]), nil, spectating())
	require.ErrorIs(t, err, instep.ErrInputTooLarge)
}

func TestSampleAppendsAnInputUpToTheLimit(t *testing.T) {
	var next orders
	_, game := bindWitness(t, func(p instep.Player) orders {
		next.Held = uint8(p)
		return next
	})
	got, err := game.Sample([]byte("before"), 3)
	require.NoError(t, err)
	assert.Equal(t, append([]byte("before"), encoded(t, orders{Held: 3})...), got)

	next.Units = make([]uint8, instep.MaxInput)
	next.Units = next.Units[len(encoded(t, next))-instep.MaxInput:]
	got, err = game.Sample([]byte("before"), 3)
	require.NoError(t, err, "what the buffer held before does not count")
	require.Len(t, got, len("before")+instep.MaxInput)
	assert.True(t, game.Valid(got[len("before"):]))

	next.Units = append(next.Units, 0)
	got, err = game.Sample(nil, 3)
	require.ErrorIs(t, err, instep.ErrInputTooLarge)
	assert.Contains(t, err.Error(), "player 3")
	assert.False(t, game.Valid(got))
}

func TestOnlyAWholeInputIsValid(t *testing.T) {
	_, game := bindWitness[orders](t, nil)
	input := encoded(t, orders{Held: 1, Units: []uint8{2, 3}})
	assert.True(t, game.Valid(input))
	assert.True(t, game.Valid(game.Zero()))
	assert.False(t, game.Valid(append(slices.Clone(input), 0)))
	for size := range input {
		assert.False(t, game.Valid(input[:size]), "cut to %d bytes", size)
	}
}

func TestAGuessIsTheSameInputUnlessItsTypePredicts(t *testing.T) {
	_, plain := bindWitness[uint8](t, nil)
	assert.False(t, plain.Predicts())
	assert.Equal(t, encoded[uint8](t, 7), plain.Predict(nil, encoded[uint8](t, 7)))

	_, predicting := bindWitness[orders](t, nil)
	assert.True(t, predicting.Predicts())
	last := encoded(t, orders{Held: 1, Units: []uint8{2, 3}})
	assert.Equal(t, encoded(t, orders{Held: 1}), predicting.Predict(last[:0], last), "in the memory of the last")
}

func TestStepGivesTheGameItsRow(t *testing.T) {
	w, game := bindWitness[orders](t, nil)
	small, large := orders{Held: 1, Units: []uint8{2}}, orders{Units: make([]uint8, 300)}
	var full sim.Row
	for range 4 {
		full = full.AddLagged(instep.Playing, encoded(t, small), 1)
	}
	game.Step(8, full)

	row := sim.Row(nil).Add(instep.Playing, encoded(t, small)).Add(instep.Leaving, nil).
		AddLagged(instep.Joining, encoded(t, small), 12).Add(instep.Playing, encoded(t, large))
	game.Step(9, row)
	assert.EqualValues(t, 9, w.Tick)
	assert.Equal(t, []instep.Seat{instep.Playing, instep.Leaving, instep.Joining, instep.Playing}, w.Seats)
	assert.Equal(t, []fixed.Num{0, 0, fixed.One * 3 / 2, 0}, w.Lags)
	for p, want := range []orders{small, {}, small, large} {
		assert.Equal(t, encoded(t, want), encoded(t, w.Inputs[p]), "seat %d", p)
	}
}

func TestRandomNumbersDependOnTheSeedAndTheTickAlone(t *testing.T) {
	w, game := bindWitness[uint8](t, nil)
	draw := func(tick instep.Tick) int {
		game.Step(tick, emptyRow())
		return w.Drawn
	}
	first := draw(5)
	assert.NotEqual(t, first, draw(6))
	assert.Equal(t, first, draw(5))
	game.Reseed(2)
	assert.NotEqual(t, first, draw(5))
}

func emptyRow() (row sim.Row) {
	for range spectating().MaxPlayers {
		row = row.Add(instep.Empty, nil)
	}
	return row
}

func TestASaveSharesNoMemoryWithTheGame(t *testing.T) {
	w, game := bindWitness[uint8](t, nil)
	w.Inputs = []uint8{1, 2}
	save := game.NewSave()
	save.Capture()
	hash := save.Hash()
	assert.Equal(t, game.AppendLive(nil), save.Append(nil))

	for range 2 {
		w.Inputs[0] = 9
		assert.Equal(t, hash, save.Hash())
		assert.NotEqual(t, hash, game.Live().Hash())
		save.Restore()
		assert.Equal(t, []uint8{1, 2}, w.Inputs)
	}
}

func TestASaveCrossesToAnotherGame(t *testing.T) {
	from, sender := bindWitness[uint8](t, nil)
	from.Tick, from.Inputs = 4, []uint8{1, 2}
	to, receiver := bindWitness[uint8](t, nil)
	data, save := sender.AppendLive(nil), receiver.NewSave()

	require.Error(t, save.Decode(data[:len(data)-1]))
	require.NoError(t, save.Decode(data))
	assert.Equal(t, sender.Live().Hash(), save.View().Hash())
	assert.Zero(t, to.Tick, "decoding leaves the game alone")
	save.Restore()
	assert.Equal(t, data, receiver.AppendLive(nil))
}
