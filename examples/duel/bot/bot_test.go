package bot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
)

// fight plays a whole match, and counts the hits by kind.
func fight(seed uint64, settings rules.Settings, left, right bot.Level, hits map[rules.Hit]int) *rules.World {
	w := rules.New(settings)
	sim := instep.NewSim(w, instep.Match{})
	first, second := bot.New(left, 2*seed), bot.New(right, 2*seed+1)
	for w.Phase != rules.Over {
		for _, effect := range sim.Step([]rules.Input{first.Input(w, 0), second.Input(w, 1)}, nil).Effects {
			if hit, ok := effect.(instep.Effect[rules.Hit]); ok {
				hits[rules.Hit{Move: hit.Value.Move, Blocked: hit.Value.Blocked}]++
			}
		}
	}
	return w
}

func TestAHigherLevelWinsMostMatches(t *testing.T) {
	for _, pair := range [][2]bot.Level{{bot.Normal, bot.Easy}, {bot.Hard, bot.Normal}} {
		wins := 0
		for seed := range uint64(100) {
			if fight(seed, rules.Full(), pair[0], pair[1], map[rules.Hit]int{}).Winner == 0 {
				wins++
			}
		}
		assert.Greater(t, wins, 65, "%+v", pair)
	}
}

func TestBotsUseEveryMoveAndOftenScoreAKnockout(t *testing.T) {
	hits, knockouts := map[rules.Hit]int{}, 0
	for seed := range uint64(100) {
		if fight(seed, rules.Short(), bot.Hard, bot.Hard, hits).Ending == rules.Knockout {
			knockouts++
		}
	}
	for move := rules.Jab; move <= rules.Uppercut; move++ {
		assert.Positive(t, hits[rules.Hit{Move: move}], "%v", move)
	}
	assert.Positive(t, hits[rules.Hit{Move: rules.Kick, Blocked: true}])
	assert.Greater(t, knockouts, 40)
}

func TestRepeatingOneMoveDoesNotBeatTheBot(t *testing.T) {
	for _, buttons := range []rules.Input{
		{Special: true}, {Special: true, Down: true}, {Kick: true, Right: true}, {Kick: true, Down: true},
		{Kick: true, Up: true, Right: true}, {Punch: true, Right: true}, {Left: true, Down: true},
	} {
		wins := 0
		for seed := range uint64(10) {
			w, b := rules.New(rules.Full()), bot.New(bot.Normal, seed)
			for tick := 0; w.Phase != rules.Over; tick++ {
				in := buttons
				if tick%8 > 1 {
					in.Punch, in.Kick, in.Special = false, false, false
				}
				if w.Fighters[0].Facing < 0 {
					in.Left, in.Right = in.Right, in.Left
				}
				w.Step(instep.Frame[rules.Input]{Inputs: []rules.Input{in, b.Input(w, 1)}})
			}
			if w.Winner == 0 {
				wins++
			}
		}
		assert.Less(t, wins, 4, "%+v", buttons)
	}
}
