package narrow

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// peer is one machine and its session. It is also the session's Conn, so that it
// can count what is sent.
type peer struct {
	transport.Conn
	match   *match
	machine *virtual.Machine
	session instep.Session

	started   bool
	loaded    int // bytes of its download, as last reported
	refreshes int
	sent      [kinds]int64 // bytes by kind of packet, overhead included
}

// Send counts a packet on its way to the machine's Conn.
func (p *peer) Send(to transport.Peer, data []byte) error {
	p.sent[kindOf(data)] += int64(len(data) + p.match.overhead)
	return p.Conn.Send(to, data)
}

// run makes the machine update the session from now on.
func (p *peer) run(s instep.Session, err error) *peer {
	if err != nil {
		panic(err) // the scenario's settings are wrong
	}
	p.session, p.machine.Refresh = s, p.refresh
	return p
}

func (p *peer) refresh(now time.Time) {
	figures := &p.match.figures
	err := p.session.Update(now)
	p.refreshes++
	figures.LongestUpdate = max(figures.LongestUpdate, p.machine.Spent())
	for event := range p.session.Events() {
		p.note(event)
	}
	if err != nil {
		p.machine.Refresh = nil
		figures.Failures = append(figures.Failures, err)
		p.match.trace.tell(p, "fails: %v", err)
	}
}

func (p *peer) note(event instep.Event) {
	m := p.match
	switch e := event.(type) {
	case instep.Started:
		p.started = true
		if e.Tick > 0 {
			m.trace.tell(p, "starts at tick %d", e.Tick)
		}
	case instep.Loading:
		if e.Received < p.loaded {
			m.figures.Restarts++
			m.trace.tell(p, "loads anew, after %d bytes", p.loaded)
		}
		p.loaded = e.Received
	case instep.Resynced:
		m.figures.Drops++
		m.trace.tell(p, "is resynced at tick %d", e.Tick)
	case instep.Left:
		if e.Reason == instep.TimedOut && !m.timeouts[e] {
			m.timeouts[e] = true
			m.figures.Drops++
			m.trace.tell(p, "drops peer %d at tick %d", e.Peer, e.Tick)
		}
	}
}

// counts is a peer's running totals.
type counts struct {
	confirmed instep.Tick
	refreshes int
	uplink    netsim.Load
	sent      [kinds]int64
}

func (p *peer) counts() counts {
	return counts{p.session.Confirmed(), p.refreshes, p.machine.Conn.Uplink(), p.sent}
}
