package rules_test

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
)

// The rules need no network: a Sim steps them as a session would.
func Example() {
	world := rules.New(rules.Full())
	sim := instep.NewSim(world, instep.Match{})
	for range 3 * rules.TickRate {
		for _, effect := range sim.Step([]rules.Input{{Special: true}, {Right: true}}, nil).Effects {
			if hit, ok := effect.(instep.Effect[rules.Hit]); ok {
				fmt.Printf("%+v\n", hit.Value)
			}
		}
	}
	fmt.Println(world.Fighters[1].Health)
	// Output:
	// {Victim:1 Move:fireball Blocked:true}
	// 98
}
