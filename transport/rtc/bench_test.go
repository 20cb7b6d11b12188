//go:build !js

package rtc

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/transport/netsim"
)

// scenario is a probe over a lossy link. Each runs once, in real time.
type scenario struct {
	name   string
	link   netsim.Link
	length time.Duration
	outage time.Duration // begins two seconds in
	bulk   int
}

var scenarios = []scenario{
	{name: "bad", link: netsim.Bad, length: 30 * time.Second},
	{name: "jitter", link: netsim.Link{Delay: netsim.Bad.Delay, Jitter: netsim.Bad.Jitter}, length: 10 * time.Second},
	{name: "outage3s", link: netsim.Bad, length: 10 * time.Second, outage: 3 * time.Second},
	{name: "outage10s", link: netsim.Bad, length: 20 * time.Second, outage: 10 * time.Second},
	{name: "outage30s", link: netsim.Bad, length: 45 * time.Second, outage: 30 * time.Second},
	{name: "bulk", link: netsim.WiFi, length: 10 * time.Second, bulk: 6},
	{name: "bulk+outage3s", link: netsim.WiFi, length: 10 * time.Second, bulk: 6, outage: 3 * time.Second},
}

// remote joins the room, and returns a function that runs its half of a probe.
type remote func(b *testing.B, room string) (start func(probe) (finish func() reading))

// measure reports what a native peer received ("in") and what the remote did ("out").
func measure(b *testing.B, join remote) {
	for _, s := range scenarios {
		b.Run(s.name, func(b *testing.B) {
			room, network := newServer(b).room(), newLossyNet(s.link)
			c := network.join(b, room, Config{})
			start := join(b, room)
			peer := awaitState(b, c, Connected).Peer

			p := probe{Start: time.Now().Add(time.Second), Bulk: s.bulk}
			p.End = p.Start.Add(s.length)
			if s.outage > 0 {
				p.Healed = p.Start.Add(2*time.Second + s.outage)
				time.AfterFunc(time.Until(p.Healed)-s.outage, func() { network.down.Store(true) })
				time.AfterFunc(time.Until(p.Healed), func() { network.down.Store(false) })
			}
			finish, before := start(p), network.datagrams.Load()
			in := p.run(c, peer)
			datagrams := network.datagrams.Load() - before

			b.ReportMetric(0, "ns/op")
			for side, r := range map[string]reading{"in": in, "out": finish()} {
				if s.outage > 0 {
					b.ReportMetric(float64(r.Resumed.Milliseconds()), "ms-to-resume-"+side)
				} else {
					b.ReportMetric(r.OnTime, "%on-time-"+side)
				}
				if s.bulk > 0 && s.outage == 0 {
					b.ReportMetric(r.Bulk, "KB/s-"+side)
				}
				b.ReportMetric(float64(r.Latest.Milliseconds()), "ms-latest-"+side)
			}
			if s.outage == 0 {
				b.ReportMetric(float64(datagrams)/float64(2*(1+s.bulk)*int(s.length/refreshTime)), "datagrams/packet")
			}
		})
	}
}

func BenchmarkNative(b *testing.B) {
	measure(b, func(b *testing.B, room string) func(probe) func() reading {
		c := mustJoin(b, room, Config{})
		return func(p probe) func() reading {
			done := make(chan reading, 1)
			go func() { done <- p.run(c, c.Peers()[0]) }()
			return func() reading { return <-done }
		}
	})
}

func BenchmarkBrowser(b *testing.B) {
	program := compilePages(b)
	measure(b, func(b *testing.B, room string) func(probe) func() reading {
		tab := newPages(b, program).start("TestPageRunsProbe", room)
		tab.Await("globalThis.joined")
		return func(p probe) func() reading {
			text, err := json.Marshal(p)
			require.NoError(b, err)
			browsertest.Eval[string](tab, fmt.Sprintf("globalThis.probe = %q", text))
			return func() (r reading) {
				tab.Await("globalThis.reading")
				require.NoError(b, json.Unmarshal([]byte(browsertest.Eval[string](tab, "reading")), &r))
				return r
			}
		}
	})
}
