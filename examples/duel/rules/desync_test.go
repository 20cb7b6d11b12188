package rules_test

import (
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func TestNoDesync(t *testing.T) {
	settings := rules.Settings{Wins: 2, Seconds: 5, Health: 25, Grace: 1}
	newWorld := func() *rules.World { return rules.New(settings) }
	desync.Test(t, newWorld, desync.Config[rules.World, rules.Input]{Ticks: settings.MaxTicks(), Invariant: sound})
}

// sound checks what must hold after every tick.
func sound(w *rules.World) error {
	for p, f := range w.Fighters {
		switch {
		case fixed.Abs(f.Pos.X) > rules.Wall || f.Pos.Y < 0 || f.Pos.Y > 150*fixed.One:
			return fmt.Errorf("fighter %d is off the stage, at %v", p, f.Pos)
		case f.Health < 0 || f.Health > w.Settings.Health || f.Health == 0 && w.Phase == rules.Fight:
			return fmt.Errorf("fighter %d has health %d", p, f.Health)
		case (f.Action == rules.Attacking) != (f.Move != rules.NoMove):
			return fmt.Errorf("fighter %d has action %d and move %v", p, f.Action, f.Move)
		case w.Wins[p] > w.Settings.Wins:
			return fmt.Errorf("fighter %d has %d wins", p, w.Wins[p])
		}
	}
	if a, b := w.Fighters[0].Pos, w.Fighters[1].Pos; a.Y == 0 && b.Y == 0 && fixed.Abs(a.X-b.X) < 20*fixed.One {
		return fmt.Errorf("the fighters stand inside each other, at %v and %v", a, b)
	}
	return nil
}

// A change to this digest on one CPU only is a bug. On all, it is a change to the
// rules or the bot: if the rules, raise rules.Version.
func TestGoldenDuelHasTheSameBitsOnEveryCPU(t *testing.T) {
	codec, err := state.For[rules.World]()
	require.NoError(t, err)
	w, left, right := rules.New(rules.Full()), bot.New(bot.Hard, 1), bot.New(bot.Hard, 2)
	sim, digest := instep.NewSim(w, instep.Match{}), fnv.New64a()
	for w.Phase != rules.Over {
		outcome := sim.Step([]rules.Input{left.Input(w, 0), right.Input(w, 1)}, nil)
		fmt.Fprintln(digest, codec.Hash(w), outcome.Effects)
	}
	assert.Equal(t, "2547 ticks, rounds [2 0], digest e0fa75e882548144", fmt.Sprintf("%d ticks, rounds %v, digest %016x", sim.Tick(), w.Wins, digest.Sum64()))
}
