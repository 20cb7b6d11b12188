package authority_test

import (
	"fmt"
	"log"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/transport/netsim"
)

type Race struct{ Distance [2]int }

func (r *Race) Step(f instep.Frame[bool]) {
	for p, running := range f.Inputs {
		if running {
			r.Distance[p]++
		}
	}
}

func Example() {
	network := netsim.New(1, netsim.Good) // or rtc.Join on each machine
	run := func(instep.Player) bool { return true }

	var truth, predicted Race
	host, err := authority.New(&truth, run, network.Join(), authority.Config{Host: true})
	if err != nil {
		log.Fatal(err)
	}
	client, err := authority.New(&predicted, run, network.Join(), authority.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for range 300 {
		network.Advance(time.Second / 60)
		for _, session := range []instep.Session{host, client} {
			if err := session.Update(network.Now()); err != nil {
				log.Fatal(err)
			}
		}
	}

	from, to, alpha := authority.Interpolated[Race](client)
	other := float64(from.Distance[0]) + float64(to.Distance[0]-from.Distance[0])*alpha
	fmt.Println("the client draws itself ahead of the host:", predicted.Distance[1] > truth.Distance[1])
	fmt.Println("and the other player behind:", other < float64(truth.Distance[0]))
	// Output:
	// the client draws itself ahead of the host: true
	// and the other player behind: true
}
