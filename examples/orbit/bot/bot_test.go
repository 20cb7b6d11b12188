package bot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/orbit/bot"
	"github.com/instep-netcode/instep/examples/orbit/rules"
)

func TestBotsShootEachOtherMoreThanTheyCrash(t *testing.T) {
	w := rules.New(rules.Settings{Goal: 10, Seconds: 180})
	sim, bots := instep.NewSim(w, instep.Match{Seed: 1}), []*bot.Bot{bot.New(1), bot.New(2), bot.New(3), bot.New(4)}
	kills, crashes := 0, 0
	for inputs := make([]rules.Input, len(bots)); !w.Over; {
		for p, b := range bots {
			inputs[p] = b.Input(w, instep.Player(p))
		}
		for _, effect := range sim.Step(inputs, nil).Effects {
			if e, ok := effect.(instep.Effect[rules.Destroyed]); ok && e.Value.By == rules.Nobody {
				crashes++
			} else if ok {
				kills++
			}
		}
	}
	t.Log(kills, "kills and", crashes, "crashes in", sim.Tick(), "ticks")
	assert.Greater(t, kills, 15)
	assert.Greater(t, kills, 4*crashes)
}
