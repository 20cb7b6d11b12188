package rules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/examples/shooter/bot"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

func newWorld() *rules.World { return rules.New(rules.Settings{Goal: 5, Seconds: 20}) }

func TestNoDesync(t *testing.T) {
	testenv.Slow(t)
	desync.Test(t, newWorld, desync.Config[rules.World, rules.Input]{
		Players: 1, MaxPlayers: rules.MaxPlayers, Runs: 6,
		Bot: func(w *rules.World, p instep.Player, r *fixed.Rand) rules.Input {
			in := bot.New(r.Uint64()).Input(w, p)
			target := w.Robots[r.IntN(rules.MaxPlayers)].Pos // a new bot is too slow to fire
			in.Aim, in.Fire, in.Rocket = rules.Toward(target.Sub(w.Robots[p].Pos)), true, r.Bool()
			return in
		},
		Invariant: func(w *rules.World) error {
			for p, r := range w.Robots {
				for _, wall := range rules.Walls {
					if r.Alive() && (!r.Present || wall.Contains(r.Pos)) {
						return fmt.Errorf("robot %d is where none can be: %+v", p, r)
					}
				}
			}
			return nil
		},
	})
}

const right, left rules.Heading = 0, 1 << 15

// scene is two robots without shields in an open lane, seat 0 on the left.
type scene struct {
	*rules.World
	sim *instep.Sim[rules.Input]
}

func newScene() scene {
	w := newWorld()
	s := scene{w, instep.NewSim(w, instep.Match{})}
	s.run(1, rules.Input{}, rules.Input{}, 0)
	for p := range 2 {
		w.Robots[p].Pos, w.Robots[p].Shield = fixed.V2(fixed.Int(300+200*p), fixed.Int(250)), 0
	}
	s.run(60, rules.Input{}, rules.Input{Aim: left}, 0)
	return s
}

func (s scene) run(ticks int, a, b rules.Input, lag int) {
	for range ticks {
		s.sim.StepLagged([]rules.Input{a, b}, nil, []fixed.Num{fixed.Int(lag), 0})
	}
}

func TestAShotFromBehindDoesDoubleDamage(t *testing.T) {
	for facing, damage := range map[rules.Heading]int{left: 20, right: 40} {
		s := newScene()
		s.run(1, rules.Input{}, rules.Input{Aim: facing}, 0)
		s.run(1, rules.Input{Fire: true}, rules.Input{}, 0)
		assert.Equal(t, rules.Health-damage, s.Robots[1].Health)
	}
}

func TestAShotIsJudgedInThePastAndHarmsInThePresent(t *testing.T) {
	for lag, health := range map[int]int{0: rules.Health, 15: rules.Health - rules.RifleDamage} {
		s := newScene()
		then := s.Robots[1].Pos
		s.run(15, rules.Input{}, rules.Input{Down: true}, 0)
		now := s.Robots[1].Pos
		s.run(1, rules.Input{Fire: true}, rules.Input{}, lag)
		assert.Equal(t, health, s.Robots[1].Health)
		assert.Equal(t, now, s.Traces[0].Targets[1].Present.Pos)
		assert.Equal(t, lag > 0, then == s.Traces[0].Targets[1].Rewound.Pos)
	}
}

func TestTwoRobotsCanDestroyEachOtherAndComeBack(t *testing.T) {
	s := newScene()
	s.run(80, rules.Input{Fire: true}, rules.Input{Fire: true, Aim: left}, 0)
	for _, r := range s.Robots[:2] {
		assert.False(t, r.Alive())
		assert.Equal(t, 1, r.Score)
	}
	s.run(120, rules.Input{}, rules.Input{}, 0)
	assert.Equal(t, rules.Health, s.Robots[1].Health)
}

func TestALaggedRocketArrivesThatMuchSooner(t *testing.T) {
	flight := func(lag int) (ticks int) {
		for s := newScene(); s.Robots[1].Health == rules.Health; ticks++ {
			require.Less(t, ticks, 60)
			s.run(1, rules.Input{Rocket: true}, rules.Input{Aim: left}, lag)
		}
		return ticks
	}
	assert.Equal(t, flight(0)-10, flight(10))
}

func TestAClientGetsNoHistoryAndPredictsNoHarm(t *testing.T) {
	s := newScene()
	value, err := state.Of(s.World)
	require.NoError(t, err)
	whole := len(value.Append(nil))
	s.Hide([]instep.Player{0})
	s.run(30, rules.Input{Fire: true, Rocket: true, Right: true}, rules.Input{}, 0)
	assert.Less(t, len(value.Append(nil)), whole-4000)
	assert.Equal(t, rules.Health, s.Robots[1].Health)
	assert.Greater(t, s.Robots[0].Pos.X, 400*fixed.One)
}

func TestEveryHeadingSurvivesBeingAVector(t *testing.T) {
	for h := range 1 << 16 {
		require.EqualValues(t, h, rules.Toward(fixed.Polar(fixed.One, rules.Heading(h).Angle())))
	}
}
