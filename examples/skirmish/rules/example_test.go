package rules_test

import (
	"fmt"
	"log"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
)

// A player selects the units round its home, and sends them to take the centre.
func Example() {
	world, err := rules.New(rules.Settings{Army: 20})
	if err != nil {
		log.Fatal(err)
	}
	var outbox rules.Outbox
	selected := world.Within(0, fixed.BoxAt(world.Sides[0].Home, fixed.V2(5*fixed.One, 5*fixed.One)))
	outbox.Add(rules.Order{Verb: rules.Attack, Units: selected, To: world.Beacons[0].Pos})

	sim := instep.NewSim(world, instep.Match{TickRate: rules.TickRate})
	for range 15 * rules.TickRate {
		sim.Step([]rules.Input{outbox.Take(), {}}, nil)
	}
	fmt.Println(len(selected), "units hold", world.Held(0), "beacon")
	// Output: 20 units hold 1 beacon
}
