package p2p_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

// BenchmarkNetplay reports the figures of the standard workload, each the mean
// of three seeds. They are counts, and the same on every machine.
func BenchmarkNetplay(b *testing.B) {
	const seeds = 3
	for _, mode := range modes {
		for _, peers := range []int{2, 4} {
			for _, link := range linkNames {
				b.Run(fmt.Sprintf("%s/%d/%s", mode, peers, link), func(b *testing.B) {
					var all figures
					for seed := range uint64(seeds) {
						w := newWorkload(b, seed+1, mode, linkNamed(link), sixty(peers))
						all.add(w.measure(10*time.Second, 10*time.Minute))
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(all.bytes(), "B/tick/link")
					b.ReportMetric(all.packets(), "packets/tick/link")
					b.ReportMetric(100*all.speed(), "%speed")
					b.ReportMetric(100*all.waiting(), "%waiting")
					b.ReportMetric(100*all.even(), "%even")
					if mode == "rollback" {
						b.ReportMetric(all.reruns(), "reruns/tick")
					} else {
						b.ReportMetric(all.delay(), "delay")
						b.ReportMetric(float64(all.maxDelay), "max-delay")
					}
				})
			}
		}
	}
}

// BenchmarkFairness reports the re-runs of the worse-off peer over the other's,
// when one clock is 1% fast.
func BenchmarkFairness(b *testing.B) {
	worst := 0.0
	for seed := range uint64(3) {
		worst = max(worst, unfairness(b, seed+1, 10*time.Minute))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "ratio")
}

func unfairness(tb testing.TB, seed uint64, d time.Duration) float64 {
	w := newWorkload(tb, seed, "rollback", netsim.WiFi, []virtual.Display{{Fast: 0.01}, {}})
	each := w.measure(10*time.Second, d)
	a, b := each[0].reruns(), each[1].reruns()
	return max(a/b, b/a)
}
