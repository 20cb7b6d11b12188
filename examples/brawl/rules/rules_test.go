package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
)

const lagoon, ferry = 0, 1

// bout is a match without a network.
type bout struct {
	*World
	sim   *instep.Sim[Input]
	seats []instep.Seat
	cues  [CueKinds]int
	ended bool
}

// newBout returns a match whose countdown is over.
func newBout(t *testing.T, settings Settings, players int) *bout {
	w, err := New(settings)
	require.NoError(t, err)
	b := &bout{World: w, sim: instep.NewSim(w, instep.Match{Seed: 1}), seats: make([]instep.Seat, Seats)}
	for p := range players {
		b.seats[p] = instep.Playing
	}
	b.hold(CountdownTicks + 1)
	require.Equal(t, Fight, w.Round.Phase)
	return b
}

// duel returns two players with their feet at these places, in an arena with no crates.
func duel(t *testing.T, arena int, x0, y0, x1, y1 int) *bout {
	m := level.Builtin()[arena]
	m.Crates, m.Spawns = nil, []fixed.Vec2{fixed.V2(fixed.Int(x0), fixed.Int(y0)), fixed.V2(fixed.Int(x1), fixed.Int(y1))}
	return newBout(t, Settings{Map: m, Wins: 2, Skill: Hard}, 2)
}

func (b *bout) hold(ticks int, inputs ...Input) {
	for range ticks {
		outcome := b.sim.Step(append(inputs, make([]Input, Seats-len(inputs))...), b.seats)
		b.ended = outcome.Ended
		for _, effect := range outcome.Effects {
			if cue, ok := effect.(instep.Effect[Cue]); ok {
				b.cues[cue.Value.Kind]++
			}
		}
	}
}

func (b *bout) at(p int) (x, y float64) { return b.pos(&b.Fighters[p]).Float64() }

func TestNoDesync(t *testing.T) {
	newWorld := func() *World {
		w, err := New(Settings{Map: level.Builtin()[ferry], Wins: 2, Bots: 3, Skill: Hard})
		require.NoError(t, err)
		return w
	}
	cfg := desync.Config[World, Input]{Players: 2, MaxPlayers: Seats, Runs: 2, NetworkRuns: 1, Ticks: 900}
	if testing.Short() {
		cfg.Runs, cfg.NetworkRuns, cfg.Ticks = 1, -1, 400
	}
	desync.Test(t, newWorld, cfg)
}

func TestBotsFightAMatchToItsEndInEveryArena(t *testing.T) {
	for _, arena := range level.Builtin() {
		b := newBout(t, Settings{Map: arena, Wins: 1, Bots: 5, Skill: Normal}, 0)
		for !b.ended {
			b.hold(1)
			require.Less(t, b.sim.Tick(), instep.Tick(240*Second), arena.Name)
		}
		assert.EqualValues(t, 1, b.Fighters[b.Round.Winner].Wins)
		assert.Positive(t, b.cues[Broke], "%s: they throw crates", arena.Name)
		knocks := int32(0)
		for _, f := range b.Fighters {
			knocks += f.Knocks
		}
		assert.GreaterOrEqual(t, knocks, int32(3), "%s: few fall in by themselves", arena.Name)
	}
}

func TestAFighterRunsOverTheHillWithoutLeavingTheGround(t *testing.T) {
	b := duel(t, lagoon, 10, 5, 29, 5)
	top := 0.0
	for range 2 * Second {
		b.hold(1, Right)
		_, y := b.at(0)
		top = max(top, y)
		require.True(t, b.Fighters[0].Mover.Grounded)
	}
	x, y := b.at(0)
	assert.Greater(t, x, 24.0)
	assert.InDelta(t, 2, top-y, 0.05)
}

func TestALiftCarriesAFighter(t *testing.T) {
	b := duel(t, ferry, 16, 5, 3, 7)
	b.Physics.SetPos(b.Fighters[0].Mover.Body, b.Physics.Pos(b.Lifts[0]).Add(fixed.V2(0, fixed.One)))
	b.hold(Second)
	far, _ := b.at(0)
	b.hold(3 * Second)
	near, _ := b.at(0)
	assert.InDelta(t, 8, far-near, 0.1)
}

func TestAFighterJumpsThroughAPlatformAndDropsBack(t *testing.T) {
	b := duel(t, lagoon, 10, 5, 29, 5)
	b.hold(22, Jump)
	b.hold(1)
	b.hold(Second, Jump)
	_, y := b.at(0)
	assert.InDelta(t, 11.65, y, 0.05)
	b.hold(Second, Down)
	_, y = b.at(0)
	assert.InDelta(t, 5.65, y, 0.05)
}

func TestDamageMakesAHitThrowFurther(t *testing.T) {
	flight := func(damage int32) float64 {
		b := duel(t, lagoon, 6, 5, 7, 5)
		b.Fighters[1].Damage = damage
		b.hold(25, Punch)
		assert.Equal(t, damage+9, b.Fighters[1].Damage)
		x, _ := b.at(1)
		return x - 7
	}
	assert.Greater(t, flight(90), 1.5*flight(0))
}

func TestBlowsOnTheSameTickBothLandAndADashDodges(t *testing.T) {
	b := duel(t, lagoon, 17, 7, 19, 7)
	b.hold(10, Punch, Punch)
	assert.Equal(t, [2]int32{9, 9}, [2]int32{b.Fighters[0].Damage, b.Fighters[1].Damage})

	b = duel(t, lagoon, 17, 7, 19, 7)
	b.hold(10, Punch, Dash)
	assert.Zero(t, b.Fighters[1].Damage)
}

func TestWhatIsThrownHurts(t *testing.T) {
	for kind, damage := range map[Cargo]int32{Box: 16, Bomb: 24} {
		b := duel(t, lagoon, 6, 5, 11, 5)
		b.addCrate(kind, fixed.V2(7*fixed.One, 11*fixed.Half), fixed.Vec2{})
		b.hold(5, Grab)
		require.Equal(t, kind, b.Fighters[0].Load)
		b.hold(1)
		b.hold(Second/2, Grab)
		assert.Equal(t, [2]int32{0, damage}, [2]int32{b.Fighters[0].Damage, b.Fighters[1].Damage})
	}
}

func TestTheSeaEndsARoundInWhichNobodyMoves(t *testing.T) {
	b := duel(t, lagoon, 6, 5, 29, 5)
	b.hold(FloodTicks + 11*Second)
	assert.Equal(t, 2, b.cues[Sank])
	assert.Equal(t, Nobody, b.Round.Winner, "it is a draw")
	b.hold(KnockoutTicks + KillCamTicks + ScoresTicks)
	assert.EqualValues(t, 2, b.Round.Number)
	assert.True(t, b.Fighters[0].Alive && b.Fighters[1].Alive)
}

func TestABotTakesOverFromAPlayerWhoLeavesAndHandsBack(t *testing.T) {
	b := duel(t, lagoon, 6, 5, 11, 5)
	b.seats[1] = instep.Empty
	b.hold(2 * Second)
	assert.Positive(t, b.Fighters[0].Damage)
	b.seats[1], b.seats[5] = instep.Playing, instep.Playing
	b.hold(1)
	assert.True(t, b.Fighters[1].Human && b.Fighters[1].Alive)
	assert.True(t, b.Fighters[5].Entered && !b.Fighters[5].Alive, "a newcomer waits for the next round")
}

func TestSettingsFromAnotherPeerAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*Settings){
		"wins":        func(s *Settings) { s.Wins = 0 },
		"bots":        func(s *Settings) { s.Bots = -1 },
		"skill":       func(s *Settings) { s.Skill = 3 },
		"has 5 tiles": func(s *Settings) { s.Map.Tiles = s.Map.Tiles[:5] },
		"has 6 lifts": func(s *Settings) { s.Map.Lifts = make([]level.Lift, 6) },
		"to start":    func(s *Settings) { s.Map.Spawns = nil },
		"99":          func(s *Settings) { s.Map.Tiles[0] = 99 },
	} {
		settings := Settings{Map: level.Builtin()[lagoon], Wins: 1}
		spoil(&settings)
		_, err := New(settings)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkStep(b *testing.B) {
	w, err := New(Settings{Map: level.Builtin()[lagoon], Wins: MaxWins, Bots: Seats - 1, Skill: Normal})
	require.NoError(b, err)
	sim, inputs, seats := instep.NewSim(w, instep.Match{Seed: 1}), make([]Input, Seats), make([]instep.Seat, Seats)
	for b.Loop() {
		if w.Round.Phase > Fight {
			w.Round.Number, w.Fighters = 0, [Seats]Fighter{}
		}
		sim.Step(inputs, seats)
	}
}
