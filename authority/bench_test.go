package authority_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

// crowd starts a server whose clients all move, and turn on one tick in ten.
func crowd(tb testing.TB, players int, hide bool) (*room, *peer) {
	r := newRoom(tb, netsim.Good, authority.Config{Match: instep.Match{Players: players}})
	if hide {
		r.wrap = func(w *world) instep.Game[input] { return (*secretive)(w) }
	}
	host := r.add(virtual.Display{}, func(c *authority.Config) { c.Host, c.Spectate = true, true })
	for i := range players {
		buttons := virtual.StandardInput(uint64(i))
		r.add(virtual.Display{}, nil).give = func() input { return input{Move: int8(buttons(0))} }
	}
	r.RunUntil(10*time.Second, func() bool { return host.Tick() >= 30 })
	return r, host
}

func TestEverySeatCanBeFilled(t *testing.T) {
	testenv.Slow(t)
	_, host := crowd(t, authority.MaxSeats, false)
	assert.EqualValues(t, 30, host.Tick())
	assert.Len(t, host.Stats().Peers, authority.MaxSeats)
}

// BenchmarkHost times the host's Update alone, with its Step and the simulated sends.
func BenchmarkHost(b *testing.B) {
	for _, hide := range []bool{false, true} {
		for _, players := range []int{16, 64} {
			b.Run(fmt.Sprintf("players=%d/view=%v", players, hide), func(b *testing.B) {
				r, host := crowd(b, players, hide)
				r.Run(3 * time.Second)
				var spent time.Duration
				refresh, before, first := host.machine.Refresh, host.Stats(), host.Tick()
				host.machine.Refresh = func(now time.Time) {
					start := time.Now()
					refresh(now)
					spent += time.Since(start)
				}
				for b.Loop() {
					r.Run(time.Second)
				}
				after, clientSeconds := host.Stats(), float64(b.N*players)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(spent.Microseconds())/float64(host.Tick()-first), "µs/tick")
				b.ReportMetric(float64(after.BytesSent-before.BytesSent)/clientSeconds, "down-B/s")
				b.ReportMetric(float64(after.BytesReceived-before.BytesReceived)/clientSeconds, "up-B/s")
			})
		}
	}
}
