package lockstep_test

import (
	"fmt"
	"log"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/transport/netsim"
)

// Orders is a list of commands. On most ticks it is empty, and costs no bytes.
type Orders []string

// Town remembers what was built.
type Town struct{ Buildings []string }

func (t *Town) Step(f instep.Frame[Orders]) {
	for _, orders := range f.Inputs {
		t.Buildings = append(t.Buildings, orders...)
	}
}

// Each order reaches every peer once, on the same tick.
func Example() {
	net := netsim.New(1, netsim.WiFi)
	pending := []Orders{{"farm", "mill"}, {"tower"}}
	take := func(p instep.Player) (orders Orders) {
		orders, pending[p] = pending[p], nil
		return orders
	}
	var towns [2]Town
	var sessions [2]instep.Session
	for i := range sessions {
		session, err := lockstep.New(&towns[i], take, net.Join(), lockstep.Config{Match: instep.Match{TickRate: 30}})
		if err != nil {
			log.Fatal(err)
		}
		sessions[i] = session
	}

	for range 120 {
		net.Advance(time.Second / 60)
		for _, session := range sessions {
			if err := session.Update(net.Now()); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(towns)
	// Output: [{[farm mill tower]} {[farm mill tower]}]
}
