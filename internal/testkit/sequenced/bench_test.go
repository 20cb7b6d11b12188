package sequenced_test

import (
	"flag"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// crowd is the standard workload with many players on wifi. The last is on a bad link,
// and freezes for 1 s in every 5.
type crowd struct {
	*virtual.Room
	station  *virtual.Machine
	core     *sequencer.Sequencer
	machines []*virtual.Machine
	sessions []session
	metered  *meteredConn
}

// meteredConn keeps the simulator's work out of the sequencer's Update: it is filled before, and emptied after.
type meteredConn struct {
	*netsim.Conn
	in, out []transport.Packet // From is the other end
	read    int
	peers   []transport.Peer
}

func keep(list []transport.Packet, peer transport.Peer, data []byte) []transport.Packet {
	list = slices.Grow(list, 1)[:len(list)+1]
	last := &list[len(list)-1]
	last.From, last.Data = peer, append(slices.Grow(last.Data[:0], transport.MaxPacket), data...)
	return list
}

func (c *meteredConn) Peers() []transport.Peer { return c.peers }

func (c *meteredConn) Send(to transport.Peer, data []byte) error {
	c.out = keep(c.out, to, data)
	return nil
}

func (c *meteredConn) Receive() (transport.Packet, bool) {
	if c.read == len(c.in) {
		return transport.Packet{}, false
	}
	c.read++
	return c.in[c.read-1], true
}

func (c *meteredConn) fill() {
	const room = 1024 // so that Send need not allocate
	for c.out = c.out[:0]; cap(c.out) < room; {
		for range room {
			c.out = keep(c.out, 0, nil)
		}
	}
	c.in, c.out, c.read, c.peers = c.in[:0], c.out[:0], 0, append(c.peers[:0], c.Conn.Peers()...)
	for p, ok := c.Conn.Receive(); ok; p, ok = c.Conn.Receive() {
		c.in = keep(c.in, p.From, p.Data)
	}
}

func (c *meteredConn) flush() {
	for _, p := range c.out {
		_ = c.Conn.Send(p.From, p.Data) // as lost as any other, if it fails
	}
}

func newCrowd(t testing.TB, players int, inLockstep bool) *crowd {
	c := &crowd{Room: virtual.NewRoom(1, netsim.WiFi)}
	c.station = c.Add(virtual.Display{})
	c.metered = &meteredConn{Conn: c.station.Conn}
	var err error
	c.core, err = sequencer.New(c.metered, sequencer.Config{})
	require.NoError(t, err)
	c.serve(t, func(update func()) { update() })
	match := instep.Match{Players: players, Sequenced: true}
	for i := range players {
		m, input := c.Add(virtual.Display{}), virtual.StandardInput(uint64(i))
		var s session
		if inLockstep {
			s, err = lockstep.New(&virtual.Standard{}, input, m.Conn, lockstep.Config{Match: match})
		} else {
			s, err = rollback.New(&virtual.Standard{}, input, m.Conn, rollback.Config{Match: match, InputDelay: 2})
		}
		require.NoError(t, err)
		m.Refresh = func(now time.Time) {
			if err := s.Update(now); err != nil {
				t.Fatal(err)
			}
			for range s.Events() {
			}
		}
		c.machines, c.sessions = append(c.machines, m), append(c.sessions, s)
	}
	odd := c.machines[players-1].Conn.Self()
	c.Net.SetLink(odd, c.station.Conn.Self(), netsim.Bad)
	c.Net.SetLink(c.station.Conn.Self(), odd, netsim.Bad)
	c.play(10*time.Second, true)
	return c
}

// serve has each of the sequencer's updates made by a function.
func (c *crowd) serve(t testing.TB, around func(update func())) {
	var now time.Time
	update := func() {
		if err := c.core.Update(now); err != nil {
			t.Fatal(err)
		}
	}
	c.station.Refresh = func(at time.Time) {
		now = at
		c.metered.fill()
		around(update)
		c.metered.flush()
		for range c.core.Events() {
		}
	}
}

func (c *crowd) play(d time.Duration, freezing bool) {
	for end := c.Now() + d; c.Now() < end; c.Run(5 * time.Second) {
		if freezing {
			c.Freeze(c.machines[len(c.machines)-1], time.Second)
		}
	}
}

// figures are those of the worst steady client, but for late and delay, which are means.
type figures struct {
	speed, waits, late float64 // in percent
	up, down           float64 // kbit/s
	delay              float64
}

func (c *crowd) measure(d time.Duration) (f figures) {
	steady := c.sessions[:len(c.sessions)-1]
	ticks, before := make([]instep.Tick, len(steady)), make([]instep.Stats, len(steady))
	for i, s := range steady {
		ticks[i], before[i] = s.Tick(), s.Stats()
	}
	c.play(d, true)
	kbits := func(bytes, packets int64) float64 {
		return float64(bytes+packets*netsim.HeaderBytes) * 8 / 1000 / d.Seconds()
	}
	f.speed = math.Inf(1)
	for i, s := range steady {
		was, now := before[i], s.Stats()
		f.speed = min(f.speed, 100*float64(s.Tick()-ticks[i])/(60*d.Seconds()))
		f.waits = max(f.waits, 100*float64(now.Waits-was.Waits)/float64(now.Refreshes-was.Refreshes))
		f.up = max(f.up, kbits(now.BytesSent-was.BytesSent, now.PacketsSent-was.PacketsSent))
		f.down = max(f.down, kbits(now.BytesReceived-was.BytesReceived, now.PacketsReceived-was.PacketsReceived))
		f.delay += float64(now.InputDelay) / float64(len(steady))
	}
	// The sequencer counts late inputs for all together, so the odd one leaves before they are measured.
	last := len(c.sessions) - 1
	c.machines[last].Refresh = nil
	c.Run(10 * time.Second)
	was := c.core.Stats()
	c.play(d/5, false)
	now := c.core.Stats()
	f.late = 100 * float64(now.Late-was.Late) / float64(now.Inputs-was.Inputs)
	return f
}

// allocations returns how many the sequencer makes in some time. The collector is held
// meanwhile. The clients' garbage would set it off, and each collection empties the pool
// of encoders that package state keeps for the whole process.
func (c *crowd) allocations(t testing.TB, d time.Duration, freezing bool) (count uint64) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	c.play(time.Second, freezing) // which fills that pool
	c.serve(t, func(update func()) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		update()
		runtime.ReadMemStats(&after)
		count += after.Mallocs - before.Mallocs
	})
	c.play(d, freezing)
	c.serve(t, func(update func()) { update() })
	return count
}

var crowdFor = flag.Duration("crowd", 10*time.Minute, "how long BenchmarkCrowd plays")

// BenchmarkCrowd gives the figures of docs/performance.md. Run it with -benchtime 1x.
func BenchmarkCrowd(b *testing.B) {
	for _, mode := range []string{"rollback", "lockstep"} {
		b.Run(mode, func(b *testing.B) {
			c := newCrowd(b, 128, mode == "lockstep")
			c.play(30*time.Second, true)
			b.ReportMetric(float64(c.allocations(b, 10*time.Second, true))/600, "allocs/tick")
			b.ReportMetric(float64(c.allocations(b, 10*time.Second, false))/600, "allocs/calm-tick")
			var took []time.Duration
			c.serve(b, func(update func()) {
				start := time.Now()
				update()
				took = append(took, time.Since(start))
			})
			f := c.measure(*crowdFor)
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)/2].Microseconds()), "µs/median-tick")
			b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "µs/p99-tick")
			for unit, value := range map[string]float64{"%speed": f.speed, "%waits": f.waits, "%late": f.late, "kbit/s-up": f.up, "kbit/s-down": f.down, "delay": f.delay} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

func TestASmallCrowdMeetsTheTargets(t *testing.T) {
	testenv.Slow(t)
	c := newCrowd(t, 12, false)
	c.play(20*time.Second, false)
	assert.Zero(t, c.allocations(t, 5*time.Second, false))
	f := c.measure(50 * time.Second)
	assert.Greater(t, f.speed, 99.8)
	assert.Less(t, f.waits, 1.0)
	assert.Less(t, f.late, 0.5)
	assert.Less(t, f.up, 60.0)
}

// BenchmarkFailover reports how long after a sequencer's crash the last of 8 players on wifi confirms
// a new tick, over 100 seeds, with a standby in the room.
func BenchmarkFailover(b *testing.B) {
	for name, local := range map[string]bool{"alone": false, "with a player": true} {
		b.Run(name, func(b *testing.B) {
			var took []time.Duration
			for seed := range uint64(100) {
				r := newRoom(b, seed, netsim.WiFi, instep.Match{Players: 8})
				s := r.addSequencer()
				r.addSequencer()
				if local {
					r.addLocal(s)
				}
				for len(r.clients) < 8 {
					r.add()
				}
				r.play(r.clients...)
				s.crash()
				died, reached := r.Now(), s.Stats().Tick
				r.RunUntil(time.Minute, func() bool {
					return !slices.ContainsFunc(r.clients, func(c *client) bool { return !c.gone && c.Confirmed() <= reached })
				})
				took = append(took, r.Now()-died)
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds(), "s/median")
			b.ReportMetric(took[len(took)-1].Seconds(), "s/worst")
		})
	}
}
