package desync_test

import (
	"fmt"
	"testing"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/fixed"
)

type Input struct{ Give bool }

// World has two players who hand coins to each other.
type World struct{ Coins [2]int32 }

func NewWorld() *World { return &World{Coins: [2]int32{10, 10}} }

func (w *World) Step(f instep.Frame[Input]) {
	for p, in := range f.Inputs {
		if in.Give && w.Coins[p] > 0 {
			w.Coins[p]--
			w.Coins[1-p]++
		}
	}
}

func ExampleTest() {
	// In a file of tests, name this function TestNoDesync.
	_ = func(t *testing.T) {
		desync.Test(t, NewWorld)
	}
}

var withBot = desync.Config[World, Input]{
	Ticks: 2000,
	Bot: func(w *World, p instep.Player, r *fixed.Rand) Input {
		return Input{Give: w.Coins[p] > 5 && r.Bool()}
	},
	Invariant: func(w *World) error {
		if sum := w.Coins[0] + w.Coins[1]; sum != 20 {
			return fmt.Errorf("there are %d coins", sum)
		}
		return nil
	},
}

func ExampleConfig() {
	_ = func(t *testing.T) {
		// Inputs made from the type first, then a bot's.
		desync.Test(t, NewWorld, desync.Config[World, Input]{}, withBot)
	}
}

func ExampleRerun() {
	_ = func(t *testing.T) {
		desync.Rerun(t, NewWorld, "testdata/friday.desync")
	}
}

func TestNoDesync(t *testing.T) {
	desync.Test(t, NewWorld, desync.Config[World, Input]{}, withBot)
}

func FuzzNoDesync(f *testing.F) { desync.Fuzz(f, NewWorld) }

func TestGoldenMatches(t *testing.T) {
	desync.Golden(t, NewWorld, desync.Config[World, Input]{Runs: 1, Ticks: 60})
}
