package p2p_test

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// tape is a Conn that notes what one session receives on each update, and can
// then give a twin of it the same again at almost no cost. That leaves the
// library's own time to be measured, with the network excluded.
type tape struct {
	transport.Conn
	peers   []transport.Peer
	times   []time.Time
	packets []transport.Packet // a zero one ends an update
	playing bool
	next    int
}

func (t *tape) Peers() []transport.Peer { return t.peers }

func (t *tape) Send(to transport.Peer, data []byte) error {
	if t.playing {
		return nil
	}
	return t.Conn.Send(to, data)
}

func (t *tape) Receive() (transport.Packet, bool) {
	if t.playing {
		t.next++
		return t.packets[t.next-1], t.packets[t.next-1].From != 0
	}
	packet, ok := t.Conn.Receive()
	t.packets = append(t.packets, transport.Packet{From: packet.From, Data: slices.Clone(packet.Data)})
	return packet, ok
}

// recording is a match as its first peer saw it.
type recording struct {
	tape  *tape
	twin  func() session
	final instep.Stats
}

const warmUpdates = 600

func record[W any, G interface {
	*W
	instep.Game[uint16]
}](tb testing.TB, mode string, link netsim.Link, peers int, d time.Duration,
) recording {
	room := virtual.NewRoom(1, link)
	var r recording
	var first session
	for i := range peers {
		m, match := room.Add(virtual.Display{}), instep.Match{Players: peers, Token: fmt.Sprint(i)}
		start := func(conn transport.Conn) session {
			return open(tb, mode, G(new(W)), virtual.StandardInput(uint64(i)), conn, match)
		}
		if i > 0 {
			s := start(m.Conn)
			m.Refresh = func(now time.Time) { _ = s.Update(now) }
			continue
		}
		r.tape = &tape{Conn: m.Conn}
		r.twin = func() session { r.tape.playing, r.tape.next = true, 0; return start(r.tape) }
		first = start(r.tape)
		epoch, wall := room.Net.Now(), time.Now()
		m.Refresh = func(now time.Time) {
			now = wall.Add(now.Sub(epoch)) // with a monotonic reading, as a game's times have
			r.tape.times = append(r.tape.times, now)
			_ = first.Update(now)
		}
	}
	r.tape.peers = slices.Clone(r.tape.Conn.Peers())
	room.Run(d)
	r.final = first.Stats()
	require.Equal(tb, instep.PhaseRunning, r.final.Phase)
	return r
}

// warm returns a twin that has been through the warm-up, and the times of its later updates.
func (r recording) warm() (session, []time.Time) {
	s := r.twin()
	for _, now := range r.tape.times[:warmUpdates] {
		_ = s.Update(now)
	}
	return s, r.tape.times[warmUpdates:]
}

func (r recording) benchmark(b *testing.B) {
	b.ReportAllocs()
	var s session
	var times []time.Time
	for b.Loop() {
		if len(times) == 0 {
			b.StopTimer()
			if s != nil {
				require.Equal(b, r.final.Hash, s.Stats().Hash, "the twin played another match")
			}
			s, times = r.warm()
			b.StartTimer()
		}
		_ = s.Update(times[0])
		times = times[1:]
	}
}

// BenchmarkTick is one peer's time for one tick of the standard workload,
// without the network. The game's Step, a few nanoseconds, is included.
func BenchmarkTick(b *testing.B) {
	for _, mode := range modes {
		for _, peers := range []int{2, 4, 8, 16} {
			for _, link := range []string{"lan", "wifi", "bad"} {
				b.Run(fmt.Sprintf("%s/%d/%s", mode, peers, link), func(b *testing.B) {
					record[virtual.Standard](b, mode, linkNamed(link), peers, 2*time.Minute).benchmark(b)
				})
			}
		}
	}
}

var sink float64

// BenchmarkYardstick is the unit that times are compared in between machines.
func BenchmarkYardstick(b *testing.B) {
	var inputs [1024]float64
	random := rand.New(rand.NewPCG(1, 1))
	for i := range inputs {
		inputs[i] = 20*random.Float64() - 10
	}
	for i := 0; b.Loop(); i++ {
		sink += math.Sin(inputs[i%len(inputs)])
	}
}

// bulky is the standard game with more state, which Step leaves alone.
type bulky[B any] struct {
	virtual.Standard
	Bulk B
}

// BenchmarkStateSize is a tick of two peers on lan, as the state grows.
func BenchmarkStateSize(b *testing.B) {
	const d = 30 * time.Second
	b.Run("10KB", func(b *testing.B) { record[bulky[[10_000]byte]](b, "rollback", netsim.LAN, 2, d).benchmark(b) })
	b.Run("100KB", func(b *testing.B) { record[bulky[[100_000]byte]](b, "rollback", netsim.LAN, 2, d).benchmark(b) })
	b.Run("1MB", func(b *testing.B) { record[bulky[[1_000_000]byte]](b, "rollback", netsim.LAN, 2, d).benchmark(b) })
}

// BenchmarkRollback1MB is an update in which a session with 1 MB of state runs
// about 8 ticks again, beside one copy of 1 MB.
func BenchmarkRollback1MB(b *testing.B) {
	b.Run("copy", func(b *testing.B) {
		from, to := bytes.Repeat([]byte{1}, 1<<20), make([]byte, 1<<20)
		for b.Loop() {
			copy(to, from)
		}
	})
	b.Run("update", func(b *testing.B) {
		room := virtual.NewRoom(1, netsim.Link{Delay: 140 * time.Millisecond})
		var spent time.Duration
		var updates, reruns int
		for range 2 {
			m, input := room.Add(virtual.Display{}), uint16(0)
			s, err := rollback.New(&bulky[[1 << 20]byte]{}, func(instep.Player) uint16 { input++; return input }, m.Conn, rollback.Config{MaxPrediction: 12})
			require.NoError(b, err)
			m.Refresh = func(now time.Time) {
				start := time.Now()
				_ = s.Update(now)
				spent, updates, reruns = spent+time.Since(start), updates+1, reruns+s.Stats().LastRollback
			}
		}
		room.Run(5 * time.Second)
		spent, updates, reruns = 0, 0, 0
		for b.Loop() {
			room.Run(time.Second / 60)
		}
		b.ReportMetric(float64(spent)/float64(updates), "ns/op")
		b.ReportMetric(float64(reruns)/float64(updates), "reruns/op")
	})
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	for _, mode := range modes {
		for _, peers := range []int{2, 4} {
			r := record[virtual.Standard](t, mode, netsim.WiFi, peers, time.Minute)
			s, times := r.warm()
			// Buffers reach their final size one doubling at a time, ever more rarely.
			allocs := testing.AllocsPerRun(1, func() {
				half := len(times) / 2
				for _, now := range times[:half] {
					_ = s.Update(now)
				}
				times = times[half:]
			})
			assert.Less(t, allocs, 10.0, "in 750 ticks of %s with %d peers", mode, peers)
		}
	}
}

func TestReadingEventsAllocatesNothing(t *testing.T) {
	s, err := rollback.New(&virtual.Standard{}, virtual.StandardInput(1), nil, rollback.Config{})
	require.NoError(t, err)
	now, events := time.Unix(0, 0), 0
	refresh := func() {
		now = now.Add(time.Second / 60)
		_ = s.Update(now)
		for range s.Events() {
			events++
		}
	}
	for range warmUpdates {
		refresh()
	}
	assert.Zero(t, testing.AllocsPerRun(100, refresh))
	assert.Equal(t, 3, events, "Started, and two Joined")
}

var day = flag.Bool("day", false, "make the long match last 24 hours, not 40 minutes")

// In 40 minutes each counter on the wire wraps: ticks and stream offsets after
// 65,536, and reports and packets after 256.
func TestALongMatchEndsWithTheHeapOfItsFirstMinute(t *testing.T) {
	testenv.Slow(t)
	length := 40 * time.Minute
	if *day {
		length = 24 * time.Hour
	}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties sync.Pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, mode := range modes {
		w := newWorkload(t, 1, mode, netsim.WiFi, []virtual.Display{{Fast: 0.001}, {}})
		w.add(virtual.Display{}, instep.Match{Spectate: true})
		w.Run(time.Minute)
		before := heap()
		f := new(figures).add(w.measure(0, length))
		grown := heap() - before
		t.Logf("%s: the heap of three sessions grew by %d bytes in %v", mode, grown, length)
		assert.Less(t, grown, int64(32<<10))
		assert.InDelta(t, 1, f.speed(), 0.002)
		for _, p := range w.players {
			assert.Greater(t, p.Confirmed(), instep.Tick(2<<16))
			assert.Empty(t, told[instep.Left](p))
			assert.Empty(t, told[instep.Resynced](p))
		}
	}
}
