package narrow

import (
	"time"

	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/transport/netsim"
)

// This file has the scenarios in which a machine is the limit.

// distant returns a link with a round trip of 120 ms and no limit on the rate.
func distant() netsim.Link {
	link := uplink(0)
	link.Delay = 60 * time.Millisecond
	return link
}

// HeavyRollback has two peers whose Step takes 8 ms and whose inputs change on every
// tick, with a round trip of 120 ms. Refreshes, LongestUpdate and Speed are from
// the fifth second on.
func HeavyRollback(o Options) Figures {
	m := newMatch(o, distant(), 2)
	m.cost, m.restless = 8*time.Millisecond, true
	players := m.rollback(2, 2)
	m.run(warmUp)
	m.figures.LongestUpdate = 0
	m.measureFor(players, 20*time.Second)
	return m.figures
}

// HeavyClient is [HeavyRollback] for the client of a host whose Step takes no
// time. It fills Guessed as well.
func HeavyClient(o Options) Figures {
	m := newMatch(o, distant(), 2)
	m.restless = true
	host := m.hosted(1)[0].session.(*authority.Session[uint16])
	m.cost = 8 * time.Millisecond
	m.hosted(1)
	m.run(warmUp)
	m.figures.LongestUpdate = 0
	const seat = 1
	guessed, tick := host.Guessed(seat), host.Tick()
	m.measureFor(m.peers, 20*time.Second)
	m.figures.Guessed = float64(host.Guessed(seat)-guessed) / float64(max(host.Tick()-tick, 1))
	return m.figures
}

// HeavyCatchUp has a third player join a match of 100 KB in lockstep, on 1 Mbit/s,
// where every machine's Step takes 15 ms. Took is until it has started, and Speed
// is that of all three from 8 s after that. LongestUpdate is over the whole match.
func HeavyCatchUp(o Options) Figures {
	m := newMatch(o, uplink(1_000_000), 2)
	m.cost, m.ballast, m.terms.MaxPlayers = 15*time.Millisecond, 100_000, 3
	m.lockstep(2)
	m.run(warmUp)
	m.await(time.Minute, started(m.lockstep(1)))
	m.run(aftermath)
	m.measureFor(m.peers, 5*time.Second)
	return m.figures
}
