package rollback_test

import (
	"fmt"
	"log"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/netsim"
)

// Two peers play on a simulated link that loses one packet in ten. It runs in
// virtual time, so it takes a moment and comes out the same every time.
func Example_simulated() {
	net := netsim.New(1, netsim.Bad)
	var worlds [2]World
	var sessions [2]instep.Session
	for i := range sessions {
		pad := func(p instep.Player) Input { return Input{Pull: p == 1} }
		session, err := rollback.New(&worlds[i], pad, net.Join(), rollback.Config{InputDelay: 2})
		if err != nil {
			log.Fatal(err)
		}
		sessions[i] = session
	}

	for playing := len(sessions); playing > 0; net.Advance(time.Second / 60) {
		for i, session := range sessions {
			if err := session.Update(net.Now()); err != nil {
				log.Fatal(err)
			}
			for event := range session.Events() {
				if end, ok := event.(instep.Ended); ok {
					fmt.Printf("tick %d, rope at %.2f\n", end.Tick, worlds[i].Rope)
					playing--
				}
			}
		}
	}
	// Output:
	// tick 300, rope at 5.02
	// tick 300, rope at 5.02
}
