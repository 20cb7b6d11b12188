package instep_test

import (
	"fmt"

	"github.com/instep-netcode/instep"
)

// Race is won by the first player to take three steps.
type Race struct{ Steps [2]int }

// Won is the effect of crossing the line.
type Won struct{ Player int }

func (r *Race) Step(f instep.Frame[bool]) {
	for p, running := range f.Inputs {
		if running {
			r.Steps[p]++
		}
		if r.Steps[p] == 3 {
			instep.Emit(f, Won{Player: p})
			f.End()
		}
	}
}

func ExampleSim() {
	var race Race
	sim := instep.NewSim(&race, instep.Match{})
	for !sim.Step([]bool{true, sim.Tick() == 0}, nil).Ended {
		fmt.Println(race.Steps)
	}
	fmt.Println("over after", sim.Tick(), "ticks")
	// Output:
	// [1 1]
	// [2 1]
	// over after 3 ticks
}

func ExampleEmit() {
	sim := instep.NewSim(&Race{Steps: [2]int{0, 2}}, instep.Match{})
	// A session yields the same values from Events.
	for _, event := range sim.Step([]bool{true, true}, nil).Effects {
		if won, ok := event.(instep.Effect[Won]); ok {
			fmt.Println("tick", won.Tick, "player", won.Value.Player, won.Status)
		}
	}
	// Output: tick 0 player 1 fired
}

// A Frame literal tests one rule with no Sim. Emit and End then do nothing.
func ExampleFrame() {
	var race Race
	race.Step(instep.Frame[bool]{Inputs: []bool{false, true}})
	fmt.Println(race.Steps)
	// Output: [0 1]
}
