package sim_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
)

func TestARowUnpacksToItsSeats(t *testing.T) {
	large := bytes.Repeat([]byte{7}, 300)
	row := sim.Row(nil).Add(instep.Empty, nil).AddLagged(instep.Joining, []byte{1}, 0x1234).
		Add(instep.Playing, large).Add(instep.Leaving, nil)
	var turn replay.Turn
	for range 2 { // a turn is used again and again
		row.Unpack(&turn)
		assert.Equal(t, []instep.Seat{instep.Empty, instep.Joining, instep.Playing, instep.Leaving}, turn.Seats)
		assert.Equal(t, [][]byte{nil, {1}, large, nil}, turn.Inputs)
		assert.Equal(t, []fixed.Num{0, 0x1234 * sim.LagStep, 0, 0}, turn.Lag)
	}
}

// Rows are compared to find wrong guesses, so what Step cannot see must not show in them.
func TestRowsAreEqualJustIfTheirFramesAre(t *testing.T) {
	var none sim.Row
	assert.Equal(t, none.Add(instep.Playing, []byte{1}), none.AddLagged(instep.Playing, []byte{1}, 0))
	assert.Equal(t, none.Add(instep.Leaving, nil), none.AddLagged(instep.Leaving, []byte{1}, 5))
	assert.NotEqual(t, none.Add(instep.Playing, []byte{1}), none.AddLagged(instep.Playing, []byte{1}, 5))
	assert.NotEqual(t, none.Add(instep.Playing, []byte{1}), none.Add(instep.Joining, []byte{1}))
}

func TestASeatJoinsPlaysAndLeaves(t *testing.T) {
	var life []instep.Seat
	status := instep.Empty
	for _, held := range []bool{false, true, true, false, true, false, false} {
		status = sim.SeatStatus(status.Held(), held)
		life = append(life, status)
	}
	want := []instep.Seat{instep.Empty, instep.Joining, instep.Playing, instep.Leaving, instep.Joining, instep.Leaving, instep.Empty}
	assert.Equal(t, want, life)
}

func TestABundleSplitsIntoItsInputsOrNotAtAll(t *testing.T) {
	_, game := bindWitness[orders](t, nil)
	inputs := [][]byte{encoded(t, orders{Held: 1}), encoded(t, orders{Units: make([]uint8, 300)}), game.Zero()}
	for name, bundling := range map[string]sim.Bundling{"LastBare": sim.LastBare, "AllSized": sim.AllSized} {
		t.Run(name, func(t *testing.T) {
			join := func(inputs ...[]byte) (bundle []byte) {
				for i, input := range inputs {
					bundle = bundling.Append(bundle, input, i == len(inputs)-1)
				}
				return bundle
			}
			bundle, got := join(inputs...), make([][]byte, len(inputs))
			require.True(t, bundling.Split(got, bundle, game))
			assert.Equal(t, inputs, got)

			assert.False(t, bundling.Split(got[:2], bundle, game), "an input too many")
			assert.False(t, bundling.Split(got, join(inputs[:2]...), game), "an input too few")
			assert.False(t, bundling.Split(got, join(inputs[0], []byte{1}, inputs[2]), game), "an input that is not valid")
			assert.False(t, bundling.Split(got, append(slices.Clone(bundle), 0), game), "a byte too many")
			for size := range bundle {
				assert.False(t, bundling.Split(got, bundle[:size], game), "cut to %d bytes", size)
			}
		})
	}
}

func TestALoneSeatOfAnEqualPeerCostsNoLength(t *testing.T) {
	assert.Equal(t, []byte{5}, sim.LastBare.Append(nil, []byte{5}, true))
}
