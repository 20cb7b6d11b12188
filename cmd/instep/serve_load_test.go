//go:build !js

package main

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

// BenchmarkServe fills a server in a process of its own with 10,000 clients in
// rooms of four. A join is timed from dialling to the welcome, with 32 under way
// at once, and then for 200 more, one by one, on the full server.
func BenchmarkServe(b *testing.B) {
	const clients, roomSize, joiners, latecomers = 10_000, 4, 32, 200
	const rooms = clients / roomSize
	for b.Loop() {
		s := startServer(b, "--clients-per-address=20000", "--rooms-per-address=20000", "--join-rate=20000")
		emptySize := s.metric(b, "process_resident_memory_bytes")

		connected := make([]*signal.Client, clients+latecomers)
		took := make([]time.Duration, len(connected))
		join := func(i int) {
			began := time.Now()
			c, err := signal.Dial(b.Context(), s.room(fmt.Sprint(i%rooms)), signal.Config{})
			connected[i], took[i] = c, time.Since(began)
			assert.NoError(b, err, "each process needs over 10,000 file descriptors")
		}
		began := time.Now()
		var joining sync.WaitGroup
		for first := range joiners {
			joining.Go(func() {
				for i := first; i < clients && !b.Failed(); i += joiners {
					join(i)
				}
			})
		}
		joining.Wait()
		filled := time.Since(began)
		require.EqualValues(b, clients, s.metric(b, "instep_clients"))

		for i := range rooms {
			roomtest.Converse(b, connected[i], connected[i+rooms])
		}
		fullSize := s.metric(b, "process_resident_memory_bytes")
		for i := clients; i < len(connected); i++ {
			join(i)
		}
		require.EqualValues(b, len(connected), s.metric(b, "instep_join_seconds_count"), "nobody had to reconnect")

		b.ReportMetric(0, "ns/op")
		b.ReportMetric((fullSize-emptySize)/clients/1024, "KiB/client")
		b.ReportMetric(clients/filled.Seconds(), "joins/s")
		for name, times := range map[string][]time.Duration{"rush": took[:clients], "late": took[clients:]} {
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1e3, name+"-p50-ms")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, name+"-p99-ms")
		}
		for _, c := range connected {
			require.NoError(b, c.Close())
		}
		s.kill()
	}
}
