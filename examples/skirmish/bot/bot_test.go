package bot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/skirmish/bot"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
)

// play runs a match to its end, with a bot in each of the first seats.
func play(t *testing.T, settings rules.Settings, seeds ...uint64) (w *rules.World, captures int) {
	w, err := rules.New(settings)
	require.NoError(t, err)
	sim := instep.NewSim(w, instep.Match{TickRate: rules.TickRate})
	var bots []*bot.Bot
	for _, seed := range seeds {
		bots = append(bots, bot.New(seed))
	}
	inputs := make([]rules.Input, len(w.Sides))
	for !w.Over {
		for p, b := range bots {
			inputs[p] = b.Input(w, instep.Player(p))
		}
		for _, effect := range sim.Step(inputs, nil).Effects {
			if _, ok := effect.(instep.Effect[rules.Captured]); ok {
				captures++
			}
		}
	}
	return w, captures
}

func TestABotTakesEveryBeaconFromAnIdlePlayer(t *testing.T) {
	w, _ := play(t, rules.Settings{Army: 40}, 1)
	assert.EqualValues(t, 0, w.Winner)
	assert.Equal(t, len(w.Beacons), w.Held(0))
}

func TestFourBotsFightOverTheBeacons(t *testing.T) {
	w, captures := play(t, rules.Settings{Players: 4, Army: 60}, 1, 2, 3, 4)
	assert.NotEqual(t, rules.Nobody, w.Winner)
	assert.Greater(t, captures, 2*len(w.Beacons))
	for p, side := range w.Sides {
		assert.Positive(t, side.Score, "seat %d", p)
		assert.Greater(t, side.Raised-side.Units, 30, "seat %d's losses", p)
	}
}
