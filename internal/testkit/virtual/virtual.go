// Package virtual runs machines with displays and imperfect clocks on a netsim
// network, in virtual time. Tests and benchmarks of whole matches stand on it.
package virtual

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// Display is how a machine keeps time. The zero Display is a perfect one at 60 Hz.
type Display struct {
	Hz    float64
	Fast  float64       // by which share its clock gains: 0.01 for 1%
	Noise time.Duration // a refresh comes up to this much early or late
}

// Machine is one peer's computer.
type Machine struct {
	Conn *netsim.Conn
	// Refresh is called once per refresh with the machine's own time. While it is
	// nil the machine is off.
	Refresh func(now time.Time)
	// Offset is added to the machine's clock; change it to make the clock jump.
	Offset time.Duration

	display Display
	period  float64 // nanoseconds of true time
	beat    float64 // the next refresh, were there no noise
	next    time.Duration
	work    work
}

// Room is machines on one network.
type Room struct {
	Net *netsim.Network

	rand     *rand.Rand
	start    time.Time
	now      time.Duration
	machines []*Machine
}

// NewRoom returns an empty room. The seed decides all that happens in it.
func NewRoom(seed uint64, link netsim.Link) *Room {
	net := netsim.New(seed, link)
	return &Room{Net: net, rand: rand.New(rand.NewPCG(seed, 1)), start: net.Now()}
}

// Now returns the true time since the room was made.
func (r *Room) Now() time.Duration { return r.now }

// Add joins a machine to the network, with its refreshes at a random phase.
func (r *Room) Add(d Display) *Machine {
	m := &Machine{Conn: r.Net.Join(), display: d, period: 1e9 / cmp.Or(d.Hz, 60) / (1 + d.Fast)}
	m.beat = float64(r.now) + r.rand.Float64()*m.period
	m.next = time.Duration(m.beat)
	r.machines = append(r.machines, m)
	return m
}

// Freeze makes a machine miss its refreshes for a while. Its clock runs on.
func (r *Room) Freeze(m *Machine, d time.Duration) {
	for m.beat < float64(r.now+d) {
		m.beat += m.period
	}
	m.next = time.Duration(m.beat)
}

// Cut takes some peers off from all the others, lets time pass, and heals the network.
func (r *Room) Cut(d time.Duration, peers ...transport.Peer) {
	r.Net.Partition(peers)
	r.Run(d)
	r.Net.Heal()
}

// Run lets time pass.
func (r *Room) Run(d time.Duration) { r.RunUntil(d, nil) }

// RunUntil lets time pass until done, which is asked after each refresh, or for
// at most d. It reports whether done became true.
func (r *Room) RunUntil(d time.Duration, done func() bool) bool {
	for end := r.now + d; done == nil || !done(); {
		var m *Machine
		first := end
		for _, other := range r.machines {
			if at, on := other.due(); on && at < first {
				m, first = other, at
			}
		}
		if m == nil {
			r.advance(end)
			return false
		}
		r.advance(first)
		if m.work.busy {
			m.work.finish(m.Conn)
		} else {
			r.refresh(m)
		}
	}
	return true
}

// due returns when the machine next does something, or false if it is off.
func (m *Machine) due() (time.Duration, bool) {
	if m.work.busy {
		return m.work.until, true
	}
	return m.next, m.Refresh != nil
}

// refresh runs one refresh. If that outlasts the next one's moment, the next
// follows as soon as it is over, as in a loop on a time.Ticker.
func (r *Room) refresh(m *Machine) {
	r.schedule(m)
	m.work.busy, m.work.began, m.work.until = true, r.now, r.now
	m.Refresh(r.start.Add(r.now + time.Duration(float64(r.now)*m.display.Fast) + m.Offset))
	if m.work.until == r.now {
		m.work.finish(m.Conn)
	} else if m.work.until > m.next {
		m.next = m.work.until
		m.beat -= m.period // so that schedule finds the first beat after it
	}
}

func (r *Room) advance(to time.Duration) {
	if to > r.now {
		r.Net.Advance(to - r.now)
		r.now = to
	}
}

func (r *Room) schedule(m *Machine) {
	for m.beat += m.period; m.beat < float64(r.now); { // it was off
		m.beat += m.period
	}
	m.next = time.Duration(m.beat)
	if m.display.Noise > 0 {
		m.next += time.Duration((2*r.rand.Float64() - 1) * float64(m.display.Noise))
	}
}
