package desync

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// shrinksTo checks that from each of several seeds the failure has all the texts.
func shrinksTo[I any](t *testing.T, config Config[probe[I], I], rules func(*probe[I], instep.Frame[I]), texts ...string) {
	t.Helper()
	for config.Seed = range 8 {
		inNewFolder(t)
		got := failureOf(t, probeOf(rules), config)
		for _, text := range texts {
			assert.Contains(t, got, text, "seed %d", config.Seed)
		}
	}
}

// trips shrinks the failure of a game that breaks its invariant on an input of player 0.
func trips[I any](t *testing.T, on func(I) bool, want string) {
	t.Helper()
	shrinksTo(t, Config[probe[I], I]{Invariant: below[I](1)}, func(w *probe[I], f instep.Frame[I]) {
		if on(f.Inputs[0]) {
			w.N = 1
		}
	}, "ticks to 1 (", "    tick 0: player 0 {"+want+"}\n")
}

func TestInputsShrinkToTheSimplestThatFail(t *testing.T) {
	type order struct {
		Kind   uint8
		Target int
	}
	// One type holds most kinds, as each type of input takes seconds to compile.
	type input struct {
		fire, jump bool
		Wide       int32
		Narrow     int8
		Count      int
		Speed      fixed.Num
		Aim        fixed.Vec2
		Votes      map[bool]uint8
		Orders     []order
	}
	trips(t, func(in buttons) bool { return in.A && in.C }, "A: true, C: true")
	trips(t, func(in uint16) bool { return in&0x8010 == 0x8010 }, "32784")
	trips(t, func(in string) bool { return in != "" }, `"a"`)
	trips(t, func(in input) bool { return in.jump && !in.fire }, "jump: true")
	trips(t, func(in input) bool { return in.Wide >= 1000 }, "Wide: 1000")
	trips(t, func(in input) bool { return in.Narrow < 0 && -in.Narrow < 0 }, "Narrow: -128")
	trips(t, func(in input) bool { return in.Count < -5 }, "Count: -6")
	trips(t, func(in input) bool { return in.Speed > fixed.Int(100) }, "Speed: 101")
	trips(t, func(in input) bool { return in.Aim.Y < fixed.One && in.Aim.Y >= fixed.Half }, "Aim.Y: 0.5")
	trips(t, func(in input) bool { return in.Votes[true] > 2 }, "Votes[true]: 3")
	trips(t, func(in input) bool { return slices.ContainsFunc(in.Orders, func(o order) bool { return o.Kind == 3 }) },
		"Orders[0].Kind: 3, Orders[0].Target: 0")
}

func TestPlayersActAtOnceIfThatTakesFewerTicks(t *testing.T) {
	shrinksTo(t, Config[probe[buttons], buttons]{Invariant: below[buttons](10)}, countsA,
		"the invariant does not hold at tick 4\n    N is too large\n", "    ticks 0-4: player 0 {A: true}, player 1 {A: true}\n")
}

func TestWaitingForARollShrinksAway(t *testing.T) {
	shrinksTo(t, Config[probe[bool], bool]{Invariant: below[bool](1)}, func(w *probe[bool], f instep.Frame[bool]) {
		if f.Rand.IntN(50) == 0 {
			w.N = 1
		}
	}, "does not hold at tick 0\n")
}

func TestOnlyTheJoinThatMattersStays(t *testing.T) {
	shrinksTo(t, Config[probe[bool], bool]{MaxPlayers: 4, Invariant: below[bool](1)}, func(w *probe[bool], f instep.Frame[bool]) {
		if f.Seats[3] == instep.Leaving {
			w.N = 1
		}
	}, "    tick 0: no input\n    tick 1: player 3 is joining; no input\n    tick 2: player 3 is leaving; no input\nsaved")
}

func TestTheWrongGuessIsShown(t *testing.T) {
	for seed := range uint64(8) {
		inNewFolder(t)
		got := failureOf(t, probeOf(leaksB), Config[probe[buttons], buttons]{Seed: seed, Bot: func(*probe[buttons], instep.Player, *fixed.Rand) buttons {
			return buttons{}
		}, Generate: func(r *fixed.Rand) buttons { return buttons{B: r.IntN(50) == 0, C: true} }})
		assert.Regexp(t, `tick 0: guessed player 0 \{B: true\}, rolled back; no input\n|tick 1: decoded into a new world`, got)
		assert.Contains(t, got, "Step changes hidden,")
	}
}

func TestAPanicOnAGuessIsToldAsAPlainMatch(t *testing.T) {
	inNewFolder(t)
	// The bot never presses A twice running, but a guess holds it.
	got := failureOf(t, probeOf(func(w *probe[buttons], f instep.Frame[buttons]) {
		w.N++
		if !f.Inputs[0].A {
			w.N = 0
		}
		if w.N == 2 {
			panic("twice")
		}
	}), Config[probe[buttons], buttons]{Bot: func(w *probe[buttons], _ instep.Player, _ *fixed.Rand) buttons { return buttons{A: w.N == 0} }})
	assert.Contains(t, got, "the game panics at tick 1\n    panic: twice\n")
	assert.Contains(t, got, "shrink_test.go:")
	assert.Contains(t, got, "ticks 0-1: player 0 {A: true}\n")
}

func TestShrinkingKeepsToOnePanic(t *testing.T) {
	inNewFolder(t)
	got := failureOf(t, probeOf(func(_ *probe[uint8], f instep.Frame[uint8]) {
		if f.Inputs[0] == 1 {
			panic("an input that the generator never makes")
		}
		if f.Inputs[0] == 9 {
			panic("the bug")
		}
	}), Config[probe[uint8], uint8]{Generate: func(*fixed.Rand) uint8 { return 9 }})
	assert.Contains(t, got, "panic: the bug")
}

func TestChanceIsNotBlamedOnTheRollback(t *testing.T) {
	// This seeded source stands for one outside the game, and seldom shows.
	for seed := range uint64(8) {
		inNewFolder(t)
		outside := rand.New(rand.NewPCG(seed, 0))
		got := failureOf(t, probeOf(func(w *probe[bool], f instep.Frame[bool]) {
			if f.Tick == 3 && outside.IntN(10) == 0 {
				w.N++
			}
		}))
		assert.Contains(t, got, "two runs of the same match differ at tick 3", "seed %d", seed)
		assert.Contains(t, got, "a few results come up by chance", "seed %d", seed)
	}
}

func TestAFailureThatHappensOnceIsReportedWhole(t *testing.T) {
	testenv.Slow(t)
	inNewFolder(t)
	warm := false
	got := failureOf(t, probeOf(func(w *probe[bool], f instep.Frame[bool]) {
		if f.Tick == 7 && !warm {
			w.N, warm = 5, true
		}
	}))
	assert.Contains(t, got, "differ at tick 7\nwhat differs (first run vs second):\n    N: 5 vs 0\n")
	assert.Contains(t, got, "a package variable that changed once")
	assert.Contains(t, got, "not shrunk because it did not fail again")
}

func TestSlowDriftShowsWhenTheFirstMatchIsPlayedLast(t *testing.T) {
	testenv.Slow(t)
	inNewFolder(t)
	// The clock moves on between two matches, so that no match sees it move.
	var hour int64
	bot := func(w *probe[bool], _ instep.Player, _ *fixed.Rand) bool {
		if w.N == 0 {
			hour++
		}
		return false
	}
	got := failureOf(t, probeOf(func(w *probe[bool], _ instep.Frame[bool]) { w.N = hour }), Config[probe[bool], bool]{Runs: 3, Players: 1, Bot: bot})
	assert.Contains(t, got, "    N: 1 vs 3\nlikely cause: the clock")
}

func TestFieldsAreNamedBeyondTheTraceBudget(t *testing.T) {
	inNewFolder(t)
	const size, at = 1 << 20, traceBudget>>20 + 2
	tester := testers(t, probeOf(func(w *probe[bool], f instep.Frame[bool]) {
		if f.Tick == 0 {
			w.List = make([]int64, size/8)
		}
		if f.Tick == at {
			w.hidden++
			w.N = w.hidden
		}
	}), []Config[probe[bool], bool]{{Ticks: at + 1}}, 1)[0]
	s, f, _ := tester.explore()
	assert.Empty(t, f.want)
	_, got := tester.investigate(s, f, 0*time.Second)
	assert.Contains(t, got, fmt.Sprintf("at tick %d\nwhat differs (straight run vs after the rollback):\n    N: 1 vs ", at))
}
