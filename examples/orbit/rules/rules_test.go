package rules_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/examples/orbit/bot"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/replay"
)

func newWorld() *rules.World { return rules.New(rules.Settings{Goal: 3, Seconds: 20}) }

func TestNoDesync(t *testing.T) {
	testenv.Slow(t)
	desync.Test(t, newWorld, desync.Config[rules.World, rules.Input]{
		Players: 1, MaxPlayers: rules.MaxPlayers, Runs: 20,
		Generate: func(r *fixed.Rand) rules.Input {
			return rules.Input{Left: r.Bool(), Right: r.Bool(), Thrust: r.Bool(), Brake: r.IntN(4) == 0, Fire: r.Bool()}
		},
		Bot: func(w *rules.World, p instep.Player, r *fixed.Rand) rules.Input {
			return bot.New(r.Uint64()).Input(w, p)
		},
		Invariant: func(w *rules.World) error {
			for p, s := range w.Ships {
				if s.Alive() && (!s.Present || s.Pos.Len() > rules.Arena || s.Pos.Len() < rules.Planet) {
					return fmt.Errorf("ship %d is where none can be: %+v", p, s)
				}
			}
			return nil
		},
	})
}

func TestAReplayWithRoomForEightShipsStillPlays(t *testing.T) {
	file, err := os.ReadFile("testdata/eight-seats.replay")
	require.NoError(t, err)
	w := newWorld()
	info, err := replay.Verify(w, bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, replay.Finished, info.Ending)
	assert.Equal(t, 3, w.Players())
}

// faceOff returns two ships at rest, without shields, the first aiming at the second.
func faceOff(tickRate int) (*rules.World, *instep.Sim[rules.Input]) {
	w := newWorld()
	sim := instep.NewSim(w, instep.Match{TickRate: tickRate})
	sim.Step(make([]rules.Input, 2), nil)
	for p := range 2 {
		w.Ships[p] = rules.Ship{Present: true, Hull: rules.Hull, Pos: fixed.V2(fixed.Int(100*p), fixed.Int(-600))}
	}
	return w, sim
}

func TestAKillScoresAndTheVictimComesBack(t *testing.T) {
	w, sim := faceOff(60)
	for range 60 {
		sim.Step([]rules.Input{{Fire: true}, {}}, nil)
	}
	assert.Equal(t, 1, w.Ships[0].Score)
	assert.False(t, w.Ships[1].Alive())
	for range 120 {
		sim.Step(make([]rules.Input, 2), nil)
	}
	assert.Equal(t, rules.Hull, w.Ships[1].Hull)
}

func TestFlightIsAlikeAtAnyTickRate(t *testing.T) {
	fly := func(tickRate int) fixed.Vec2 {
		w, sim := faceOff(tickRate)
		w.Ships[0].Angle = fixed.Pi
		for range tickRate {
			sim.Step([]rules.Input{{Thrust: true}, {}}, nil)
		}
		return w.Ships[0].Pos
	}
	assert.Less(t, fly(60).X, fixed.Int(-200))
	assert.Less(t, fly(60).Dist(fly(120)), fixed.Int(3))
	assert.Less(t, fly(60).Dist(fly(144)), fixed.Int(3))
}

func TestTheClockRunsOnlyWithAnOpponentAndALeaverKeepsItsScore(t *testing.T) {
	w, sim := faceOff(60)
	w.Ships[1].Score = 2
	clock := w.Clock
	for _, seat := range []instep.Seat{instep.Leaving, instep.Empty} {
		sim.Step(make([]rules.Input, 2), []instep.Seat{instep.Playing, seat})
	}
	assert.Equal(t, clock, w.Clock)
	assert.False(t, w.Ships[1].Alive())

	sim.Step(make([]rules.Input, 2), []instep.Seat{instep.Playing, instep.Joining})
	assert.Less(t, w.Clock, clock)
	assert.True(t, w.Ships[1].Alive())
	assert.Equal(t, 2, w.Ships[1].Score)
}
