package state_test

import (
	"fmt"
	"log"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func Example() {
	type Ship struct{ X fixed.Num }
	type World struct{ Ships []Ship }

	codec, err := state.For[World]()
	if err != nil {
		log.Fatal(err)
	}
	world := World{Ships: []Ship{{X: fixed.Int(1)}, {X: fixed.Int(3)}}}
	var saved World
	codec.Copy(&saved, &world)

	world.Ships[1].X += fixed.Half
	fmt.Println(codec.Diff(&saved, &world))

	codec.Copy(&world, &saved)
	fmt.Println(codec.Hash(&world) == codec.Hash(&saved))
	// Output:
	// [Ships[1].X: 3 vs 3.5]
	// true
}

func ExampleTypeError() {
	type Ship struct{ Speed float64 }
	type World struct{ Ships []Ship }

	_, err := state.For[World]()
	fmt.Println(err)
	// Output:
	// state: World.Ships[].Speed is a float64, which differs between CPUs; use fixed.Num, or tag it or a field above it instep:"float" and mend what "instep vet" reports
}

func ExamplePool() {
	type Orc struct {
		HP     int
		Target state.Handle
	}
	var orcs state.Pool[Orc]
	weak := orcs.Add(Orc{HP: 1})
	strong := orcs.Add(Orc{HP: 9, Target: weak})

	for handle, orc := range orcs.All() {
		orc.HP--
		if orc.HP == 0 {
			orcs.Remove(handle)
		}
	}
	orcs.Add(Orc{HP: 5}) // takes the weak orc's slot, but not its handle

	fmt.Println(orcs.Len(), orcs.Get(orcs.Get(strong).Target) == nil)
	// Output: 2 true
}

func ExampleParseSchema() {
	type Input struct {
		Fire bool
		Aim  fixed.Num
	}
	codec, err := state.For[Input]()
	if err != nil {
		log.Fatal(err)
	}
	form, _ := codec.Schema().MarshalBinary()
	data := codec.Append(nil, &Input{Fire: true, Aim: fixed.Half})

	// A tool needs only form and data.
	schema, err := state.ParseSchema(form)
	if err != nil {
		log.Fatal(err)
	}
	text, err := schema.AppendJSON(nil, data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s\n", schema, text)
	// Output:
	// struct{Fire bool; Aim fixed.Num}
	// {"Fire":true,"Aim":0.5}
}
