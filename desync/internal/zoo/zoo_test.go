package zoo_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/desync/internal/zoo/testdata/games"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

// exhibit is a game, its twin, and what each tool says of the game. Where that
// is left out the tool must find nothing, and no tool may object to a twin.
type exhibit struct {
	bug, twin game

	test    finding
	byLuck  bool     // desync.Test finds it only if the scheduler obliges
	vet     []string // categories
	refused string   // the path that package state names
	live    string   // a field that a live session names; not tried if empty
}

// finding is what desync.Test reports.
type finding struct {
	headline, field, cause string
	ticks                  int // the fewest that can show the bug
}

const (
	twoRuns = "two runs of the same match differ"
	undone  = "a rollback changes the result"
	kept    = "the state changes after Step has returned"

	counter  = "a package variable that counts"
	chance   = "a few results come up by chance"
	keeps    = "the state keeps a slice or map of the frame"
	capacity = "Step depends on the capacity of "
)

func zoo() []exhibit {
	level := []int32{3, 3}
	return []exhibit{
		{
			bug: of(games.NewLoot), twin: of(func() *games.LootFixed { return (*games.LootFixed)(games.NewLoot()) }),
			test: finding{twoRuns, "Gold[", "the order of a map (the state has Chest)", 1}, vet: []string{"maporder"}, live: "Gold[",
		}, {
			bug: of(games.NewRanking), twin: of(func() *games.RankingFixed { return (*games.RankingFixed)(games.NewRanking()) }),
			test: finding{twoRuns, "Leader", "the order of a map (the state has Scores)", 1},
		}, {
			bug: of(zero[games.Spawner]), twin: of(zero[games.SpawnerFixed]),
			test: finding{twoRuns, "Bullets[0].ID", counter, 1}, vet: []string{"global"}, live: "Bullets[0].ID",
		}, {
			bug: of(games.NewHitstop), twin: of(zero[games.HitstopFixed]),
			test: finding{undone, "X[", "stepping one world changes another", 1}, vet: []string{"global"},
		}, {
			// A coarse clock may stand still for as long as shrinking takes.
			bug: of(zero[games.Cooldown]), twin: of(zero[games.CooldownFixed]),
			test: finding{twoRuns, "ReadyAt[", "the clock", 0}, vet: []string{"clock"},
		}, {
			bug: of(zero[games.Dice]), twin: of(zero[games.DiceFixed]),
			test: finding{twoRuns, "Damage[", "random numbers that are not from Frame.Rand", 1}, vet: []string{"random"}, live: "Damage[",
		}, {
			bug: of(games.NewTurret), twin: of(func() *games.TurretFixed { return (*games.TurretFixed)(games.NewTurret()) }),
			test: finding{undone, "Hits[0]", "Step changes target, which is tagged", 1}, live: "Hits[0]",
		}, {
			bug: of(zero[games.Convoy]), twin: of(zero[games.ConvoyFixed]),
			test: finding{undone, "Trucks[1].", "Trucks[0].Legs and Trucks[1].Legs share memory", 2},
		}, {
			bug: of(zero[games.Patrol]), twin: of(zero[games.PatrolFixed]),
			test: finding{kept, "Route[", keeps, 1},
		}, {
			bug: of(zero[games.Jumper]), twin: of(zero[games.JumperFixed]),
			test: finding{kept, "Before[0].Left", keeps, 1},
		}, {
			bug: of(games.NewMines), twin: of(func() *games.MinesFixed { return (*games.MinesFixed)(games.NewMines()) }),
			test: finding{undone, "Mines[0].Age", capacity + "Mines", 1},
		}, {
			bug: of(games.NewRocks), twin: of(func() *games.RocksFixed { return (*games.RocksFixed)(games.NewRocks()) }),
			test: finding{undone, "Rocks[0].Size", capacity + "Rocks", 1},
		}, {
			bug: of(func() *games.Bricks { return games.NewBricks(level) }), twin: of(func() *games.BricksFixed { return games.NewBricksFixed(level) }),
			test: finding{twoRuns, "Wall[", "every world has the same memory in Wall", 1},
		}, {
			bug: of(games.NewBank), twin: of(func() *games.BankFixed { return (*games.BankFixed)(games.NewBank()) }),
			// Only another CPU shows this one and the next: see package cpus.
		}, {
			bug: of(zero[games.Spring]), twin: of(zero[games.SpringFixed]),
			vet: []string{"float"},
		}, {
			bug: of(zero[games.Harvest]), twin: of(zero[games.HarvestFixed]),
			byLuck: true, vet: []string{"goroutine"},
		}, {
			bug: of(zero[games.Flag]), twin: of(zero[games.FlagFixed]),
			test: finding{twoRuns, "Holder", chance, 1}, vet: []string{"goroutine"},
		}, {
			bug: of(zero[games.Fireball]), twin: of(zero[games.FireballFixed]),
			test: finding{undone, "Damage[", "Step changes thrown, which is tagged", 3},
		}, {
			bug: of(zero[games.Fanfare]), twin: of(zero[games.FanfareFixed]),
			test: finding{undone, `(effects): "first goal" vs none`, "Step changes played, which is tagged", 1},
		}, {
			bug: of(zero[games.Idle]), twin: of(zero[games.IdleFixed]),
			test: finding{undone, "(End called): false vs true", "Step changes idle, which is tagged", 1},
		}, {
			bug: of(games.NewCards), twin: of(games.NewCardsFixed),
			test: finding{undone, "Hand[", "the marshalling methods of Deck leave out", 2},
		}, {
			bug: of(zero[games.Skater]), twin: of(zero[games.SkaterFixed]),
			refused: "Skater.Skaters[].Speed", vet: []string{"float"},
		}, {
			bug: of(zero[games.Hunter]), twin: of(zero[games.HunterFixed]),
			refused: "Hunter.Prey",
		}, {
			bug: of(games.NewCamera), twin: of(func() *games.CameraFixed { return (*games.CameraFixed)(games.NewCamera()) }),
			live: "Monster.Steps",
		}, {
			bug: of(zero[games.Bounty]), twin: of(zero[games.BountyFixed]),
			test: finding{headline: "the game panics", field: "games.(*Bounty).Step at ", ticks: 2},
		},
	}
}

// game hides a game's types.
type game struct {
	name    string
	world   func() any
	testFor func(tb testing.TB, runs int)
}

func (g game) test(tb testing.TB) { g.testFor(tb, 0) }

func of[W, I any, G desync.Game[W, I]](newWorld func() G) game {
	return game{
		name:    reflect.TypeFor[W]().Name(),
		world:   func() any { return newWorld() },
		testFor: func(tb testing.TB, runs int) { desync.Test(tb, newWorld, desync.Config[W, I]{Runs: runs}) },
	}
}

// zero is for a game that starts from its zero value.
func zero[W any]() *W { return new(W) }

func eachExhibit(t *testing.T, test func(*testing.T, exhibit)) {
	for _, e := range zoo() {
		t.Run(e.bug.name, func(t *testing.T) { test(t, e) })
	}
}

func TestStateRefusesFloatsAndPointers(t *testing.T) {
	eachExhibit(t, func(t *testing.T, e exhibit) {
		_, err := state.Of(e.bug.world())
		if e.refused == "" {
			require.NoError(t, err)
			return
		}
		var refusal *state.TypeError
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, e.refused, refusal.Fields[0].Path)
	})
}

func TestDesyncTestNamesTheFieldAndTheCause(t *testing.T) {
	testenv.Slow(t)
	eachExhibit(t, func(t *testing.T, e exhibit) {
		if e.byLuck {
			t.Skip("only the analyzer is sure to catch it")
		}
		t.Chdir(t.TempDir())
		got := spy.On(t, "Test"+e.bug.name, e.bug.test).Failure
		t.Log(got)
		switch want := e.test; {
		case e.refused != "":
			assert.Contains(t, got, e.refused)
		case want == finding{}:
			assert.Empty(t, got)
		default:
			assert.Contains(t, got, "desync: "+want.headline)
			assert.Contains(t, got, "\n    "+want.field)
			assert.Contains(t, got, want.cause)
			if want.ticks > 0 {
				assert.Contains(t, got, fmt.Sprintf(" ticks to %d (", want.ticks))
			}
			again := spy.On(t, "Test"+e.bug.name, e.bug.test).Failure
			if want.ticks > 0 {
				assert.Contains(t, again, "found by running testdata/desync/Test"+e.bug.name)
			}
			assert.Contains(t, again, want.headline)
		}
	})
}

func TestTwinsPassDesyncTest(t *testing.T) {
	testenv.Slow(t)
	t.Chdir(t.TempDir())
	eachExhibit(t, func(t *testing.T, e exhibit) { e.twin.test(t) })
}
