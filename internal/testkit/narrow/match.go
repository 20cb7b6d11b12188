package narrow

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/netsim"
)

// Options is how a scenario is played.
type Options struct {
	// Seed decides the delays, the phases of the displays and the inputs.
	Seed uint64
	// Trace, if not nil, receives a line for each second and for each mishap.
	Trace io.Writer
}

// warmUp is how long a match plays before a scenario disturbs or measures it.
const warmUp = 5 * time.Second

// uplink returns the usual link, with an uplink of so many bits a second, or of any rate at 0.
func uplink(rate int) netsim.Link {
	link := netsim.Link{Delay: 20 * time.Millisecond, Jitter: 2 * time.Millisecond, Up: netsim.Line{Overhead: netsim.HeaderBytes}}
	if rate > 0 {
		link.Up = netsim.Narrow(rate, 500*time.Millisecond)
	}
	return link
}

// match is the room of a scenario.
type match struct {
	room     *virtual.Room
	seed     uint64
	peers    []*peer
	trace    trace
	overhead int // of a packet

	// The game of the peers that join from now on.
	terms    instep.Match
	ballast  int           // bytes
	cost     time.Duration // of a Step
	restless bool          // the input changes on every tick

	figures  Figures
	timeouts map[instep.Left]bool // that are counted, since every peer tells of each
}

func newMatch(o Options, link netsim.Link, players int) *match {
	m := &match{room: virtual.NewRoom(o.Seed, link), seed: o.Seed, overhead: link.Up.Overhead, terms: instep.Match{Players: players, Seed: o.Seed + 1}, timeouts: map[instep.Left]bool{}}
	m.trace = trace{match: m, out: o.Trace}
	return m
}

// add returns a new machine, which has yet to be given its session.
func (m *match) add() *peer {
	p := &peer{match: m, machine: m.room.Add(virtual.Display{})}
	p.Conn = p.machine.SlowConn()
	m.peers = append(m.peers, p)
	return p
}

// termsFor leaves nothing for a session to draw, so that a scenario repeats.
func (m *match) termsFor(p *peer) instep.Match {
	terms := m.terms
	terms.Token = fmt.Sprint("peer ", p.Self())
	return terms
}

func (m *match) world(p *peer) *world {
	return &world{Ballast: noise(m.ballast), machine: p.machine, cost: m.cost}
}

func (m *match) input(p *peer) func(instep.Player) uint16 {
	standard := virtual.StandardInput(m.seed<<8 + uint64(p.Self()))
	if !m.restless {
		return standard
	}
	count := uint16(0)
	return func(seat instep.Player) uint16 {
		count++
		return standard(seat) + count
	}
}

// rollback adds peers that play in rollback with an input delay.
func (m *match) rollback(peers, delay int) []*peer {
	return m.several(peers, func(p *peer) (instep.Session, error) {
		return rollback.New(m.world(p), m.input(p), p, rollback.Config{Match: m.termsFor(p), InputDelay: delay})
	})
}

// lockstep adds peers that play in lockstep.
func (m *match) lockstep(peers int) []*peer {
	return m.several(peers, func(p *peer) (instep.Session, error) {
		return lockstep.New(m.world(p), m.input(p), p, lockstep.Config{Match: m.termsFor(p)})
	})
}

// hosted adds a host or clients. The first peer of a match is its host.
func (m *match) hosted(peers int) []*peer {
	return m.several(peers, func(p *peer) (instep.Session, error) {
		return authority.New(m.world(p), m.input(p), p, authority.Config{Match: m.termsFor(p), Host: p == m.peers[0]})
	})
}

func (m *match) several(count int, open func(*peer) (instep.Session, error)) (peers []*peer) {
	for range count {
		p := m.add()
		peers = append(peers, p.run(open(p)))
	}
	return peers
}

func (m *match) run(d time.Duration) { m.runUntil(d, nil) }

// runUntil is that of the room, with a stop for the trace on every whole second.
func (m *match) runUntil(d time.Duration, done func() bool) bool {
	for end := m.room.Now() + d; m.room.Now() < end; {
		second := m.room.Now().Truncate(time.Second) + time.Second
		if m.room.RunUntil(min(end, second)-m.room.Now(), done) {
			return true
		}
		if m.room.Now() == second {
			m.trace.second()
		}
	}
	return false
}

// await runs until done, or for at most d, and notes how long that took.
func (m *match) await(d time.Duration, done func() bool) {
	from := m.room.Now()
	m.figures.Unfinished = !m.runUntil(d, done)
	m.figures.Took = m.room.Now() - from
}

// started returns a test of whether all the peers hold the match.
func started(peers []*peer) func() bool {
	return func() bool { return !slices.ContainsFunc(peers, func(p *peer) bool { return !p.started }) }
}

// reading is the totals of some players at one moment.
type reading struct {
	at     time.Duration
	counts []counts
}

func (m *match) read(players []*peer) reading {
	r := reading{at: m.room.Now()}
	for _, p := range players {
		r.counts = append(r.counts, p.counts())
	}
	return r
}

// rates returns the worst Speed, Offered and Refreshes of any player, up to a later reading.
func (r reading) rates(later reading) Figures {
	seconds := (later.at - r.at).Seconds()
	f := Figures{Speed: math.Inf(1), Refreshes: math.Inf(1)}
	for i, then := range r.counts {
		now := later.counts[i]
		f.Speed = min(f.Speed, max(float64(now.confirmed-then.confirmed), 0)/seconds/instep.DefaultTickRate)
		f.Refreshes = min(f.Refreshes, float64(now.refreshes-then.refreshes)/seconds)
		f.Offered = max(f.Offered, float64(now.uplink.Offered.Bytes-then.uplink.Offered.Bytes)*8/seconds)
	}
	return f
}

// measure notes the rates of the players while play runs.
func (m *match) measure(players []*peer, play func()) {
	before := m.read(players)
	play()
	f := before.rates(m.read(players))
	m.figures.Speed, m.figures.Offered, m.figures.Refreshes = f.Speed, f.Offered, f.Refreshes
}

// measureFor notes the rates of the players over the time to come.
func (m *match) measureFor(players []*peer, d time.Duration) {
	m.measure(players, func() { m.run(d) })
}

// recovery watches the players after a fault has ended. It notes how soon they
// were back at full speed, both for the next two seconds and for good, and their
// rates in the last ten seconds.
func (m *match) recovery(players []*peer) {
	const (
		every          = 100 * time.Millisecond
		watched        = 15 * time.Second
		window, ending = int(2 * time.Second / every), int(10 * time.Second / every)
	)
	readings := []reading{m.read(players)}
	for range watched / every {
		m.run(every)
		readings = append(readings, m.read(players))
	}
	last := len(readings) - 1
	f := readings[last-ending].rates(readings[last])
	m.figures.Speed, m.figures.Offered = f.Speed, f.Offered
	m.figures.Took, m.figures.Unfinished = watched, true
	for i, r := range readings[:last-window] {
		if r.rates(readings[i+window]).Speed >= FullSpeed && r.rates(readings[last]).Speed >= FullSpeed {
			m.figures.Took, m.figures.Unfinished = r.at-readings[0].at, false
			return
		}
	}
}
