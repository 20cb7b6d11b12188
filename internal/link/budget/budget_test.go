package budget_test

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

const refresh = time.Second / 60

// machine sends as much of each purpose as it wants and its budget allows.
type machine struct {
	conn   *netsim.Conn
	uplink budget.Budget
	wants  []want
}

// want is a packet of some size for one peer, so many times in each refresh.
type want struct {
	to      transport.Peer
	purpose budget.Purpose
	size    int
	times   int

	sentAt time.Duration
	sent   int
}

// room is machines on one network and one clock. Each sends a small packet to the
// first in every refresh, which carries the echoes.
type room struct {
	net      *netsim.Network
	pulse    clocksync.Pulse
	machines []*machine
}

func newRoom(link netsim.Link, ceiling, others int, wants ...want) *room {
	r := &room{net: netsim.New(1, link)}
	for range 1 + others {
		m := &machine{conn: r.net.Join(), wants: []want{{to: 1, purpose: budget.Routine, size: 12, times: 1}}}
		m.uplink.Init(&r.pulse, ceiling)
		r.machines = append(r.machines, m)
	}
	r.machines[0].wants = wants
	return r
}

func inputs(to transport.Peer) want { return want{to: to, purpose: budget.Input, size: 12, times: 1} }
func bulk(to transport.Peer) want   { return want{to: to, purpose: budget.Bulk, size: 1024, times: 64} }

func (r *room) run(d time.Duration) {
	for range d / refresh {
		r.net.Advance(refresh)
		r.pulse.Advance(refresh)
		for _, m := range r.machines {
			m.update(r.pulse.Now)
		}
	}
}

func (m *machine) update(now time.Duration) {
	for packet, ok := m.conn.Receive(); ok; packet, ok = m.conn.Receive() {
		m.uplink.Path(packet.From).Receive(packet.Data, true)
	}
	for i := range m.wants {
		w := &m.wants[i]
		path := m.uplink.Path(w.to)
		for n := 0; n < w.times && path.Allows(w.purpose, now-w.sentAt); n++ {
			_ = m.conn.Send(w.to, path.Pay(w.purpose, make([]byte, w.size))) // no peer leaves
			w.sentAt = now
			w.sent++
		}
	}
}

// rates runs for ten seconds, and returns the packets a second of each of the first
// machine's wants, and the longest that its uplink made one wait.
func (r *room) rates() (packets []float64, wait time.Duration) {
	m := r.machines[0]
	for i := range m.wants {
		m.wants[i].sent = 0
	}
	for range 100 {
		r.run(6 * refresh)
		wait = max(wait, m.conn.Uplink().Wait)
	}
	for _, w := range m.wants {
		packets = append(packets, float64(w.sent)/10)
	}
	return packets, wait
}

func narrow(rate int, queue time.Duration) netsim.Link {
	return netsim.Link{Delay: 20 * time.Millisecond, Jitter: 2 * time.Millisecond, Up: netsim.Narrow(rate, queue)}
}

// bits returns the bits a second in so many packets of a size.
func bits(packets float64, size int) float64 { return packets * float64(size+budget.Overhead) * 8 }

func TestJitterAndLossAloneHoldNoInputBack(t *testing.T) {
	for _, link := range []netsim.Link{netsim.LAN, netsim.Good, netsim.WiFi, netsim.Bad} {
		r := newRoom(link, 0, 2, inputs(2), inputs(3))
		for range 6 {
			packets, _ := r.rates()
			assert.Equal(t, []float64{60, 60}, packets, "%+v", link)
		}
	}
}

func TestBulkTakesWhatInputsLeaveAndKeepsTheQueueShort(t *testing.T) {
	r := newRoom(narrow(1_000_000, 500*time.Millisecond), 0, 2, inputs(2), bulk(3))
	r.run(4 * time.Second)
	packets, wait := r.rates()
	assert.Greater(t, packets[0], 59.0)
	assert.Greater(t, bits(packets[1], 1024), 800_000.0)
	assert.Less(t, wait, 120*time.Millisecond)
	assert.InEpsilon(t, 1_000_000, r.machines[0].uplink.Capacity(), 0.15)
}

func TestInputsAreThinnedToALineThatIsTooNarrowAndComeBackWithIt(t *testing.T) {
	r := newRoom(narrow(100_000, 500*time.Millisecond), 0, 1, want{to: 2, purpose: budget.Input, size: 300, times: 1})
	r.run(5 * time.Second)
	packets, wait := r.rates()
	assert.InEpsilon(t, 100_000, bits(packets[0], 300), 0.15)
	assert.Less(t, wait, 150*time.Millisecond)
	assert.True(t, r.machines[0].uplink.Narrow())
	assert.True(t, r.machines[1].uplink.Path(1).Narrow, "the peer is told")

	r.net.SetLines(1, netsim.Line{}, netsim.Line{})
	r.run(5 * time.Second)
	packets, _ = r.rates()
	assert.InDelta(t, 60, packets[0], 0.5)
	assert.False(t, r.machines[0].uplink.Narrow())
}

func TestANarrowDownlinkSlowsOnlyItsOwnPath(t *testing.T) {
	r := newRoom(narrow(4_000_000, 200*time.Millisecond), 0, 2, bulk(2), bulk(3))
	r.net.SetLines(2, netsim.Line{}, netsim.Narrow(300_000, 500*time.Millisecond))
	r.run(8 * time.Second)
	packets, _ := r.rates()
	// The other path fills the uplink, whose queue cuts both, so this one may use only half of its line.
	assert.InDelta(t, 240_000, bits(packets[0], 1024), 90_000)
	assert.Greater(t, bits(packets[1], 1024), 2_500_000.0)
}

func TestALineThatDropsRatherThanQueuesIsFoundByItsLoss(t *testing.T) {
	r := newRoom(narrow(1_000_000, 15*time.Millisecond), 0, 1, bulk(2))
	r.run(5 * time.Second)
	packets, _ := r.rates()
	assert.InDelta(t, 1_000_000, bits(packets[0], 1024), 350_000)
}

func TestALongerRouteIsNotTakenForAQueueForLong(t *testing.T) {
	r := newRoom(netsim.LAN, 0, 1, inputs(2))
	r.run(3 * time.Second)
	r.net.SetLink(1, 2, netsim.Link{Delay: 150 * time.Millisecond})
	r.run(4 * time.Second)
	packets, _ := r.rates()
	assert.InDelta(t, 60, packets[0], 0.5)
	assert.Less(t, r.machines[0].uplink.Queue(), 20*time.Millisecond)
}

func TestALongerRouteIsNoMeasureOfTheUplink(t *testing.T) {
	for _, delay := range []time.Duration{100 * time.Millisecond, 200 * time.Millisecond, 400 * time.Millisecond} {
		for _, wants := range [][]want{{inputs(2)}, {inputs(2), inputs(3)}} {
			r := newRoom(netsim.Good, 0, 2, wants...)
			r.run(3 * time.Second)
			for _, w := range wants {
				r.net.SetLink(1, w.to, netsim.Link{Delay: delay})
				r.net.SetLink(w.to, 1, netsim.Link{Delay: delay})
			}
			r.run(15 * time.Second)
			assert.Zero(t, r.machines[0].uplink.Capacity(), "%d paths of %v", len(wants), delay)
		}
	}
}

func TestACeilingHoldsAndInputsComeFirstUnderIt(t *testing.T) {
	r := newRoom(netsim.LAN, 200_000, 2, bulk(3), inputs(2))
	r.run(3 * time.Second)
	packets, _ := r.rates()
	assert.InEpsilon(t, 200_000, bits(packets[0], 1024)+bits(packets[1], 12), 0.05)
	assert.Greater(t, packets[1], 57.0)
}

func TestAnyProbesLeaveTheRatesInRange(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var pulse clocksync.Pulse
		var uplink budget.Budget
		uplink.Init(&pulse, 0)
		path, sent := uplink.Path(2), 0
		for range 3000 {
			pulse.Advance(refresh)
			packet := binary.LittleEndian.AppendUint64(nil, random.Uint64())
			packet[0] = byte(wire.KindProbe) | packet[0]%wire.ProbeNumbers
			path.Receive(packet, true)
			for path.Allows(budget.Bulk, 0) {
				path.Pay(budget.Bulk, make([]byte, 1024))
				sent++
				require.Less(t, sent, 1500*51, "seed %d: above the most that a path is ever given", seed)
			}
			require.True(t, path.Allows(budget.Input, time.Second), "seed %d", seed)
			require.GreaterOrEqual(t, uplink.Capacity(), 0, "seed %d", seed)
			require.Less(t, path.Patience(), time.Minute, "seed %d", seed)
		}
	}
}
