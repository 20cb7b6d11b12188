//go:build !js

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

// crowd is how many rooms are listed, or players wait, in BenchmarkDirectory.
const crowd = 10_000

// BenchmarkDirectory times requests to a real server, from dialling to the answer.
func BenchmarkDirectory(b *testing.B) {
	// begin returns a new server's directory, and a function that waits until a gauge counts the crowd.
	begin := func(b *testing.B) (signal.Directory, func(gauge string)) {
		s := startServer(b, "--clients-per-address=20000", "--rooms-per-address=20000", "--rooms=20000", "--join-rate=20000", "--idle-timeout=10m")
		d := signal.Directory{Server: strings.TrimSuffix(s.room("duel"), "/rooms/duel"), Game: "duel"}
		return d, func(gauge string) {
			roomtest.Until(b, "the crowd is there", func() bool { return s.metric(b, gauge) == crowd })
		}
	}
	b.Run("list", func(b *testing.B) {
		const page = 50
		d, await := begin(b)
		for i := range crowd {
			_, host := roomtest.Create(b, d, signal.Config{})
			require.NoError(b, host.SetListing(signal.Listing{Title: fmt.Sprint("Room ", i), Tags: []string{"eu", fmt.Sprint("map ", i/page)}}))
		}
		await("instep_listed_rooms")
		reportLatency(b, func() {
			oldest, err := d.List(b.Context(), signal.Query{Tags: []string{"eu", "map 0"}, Size: page})
			require.NoError(b, err)
			require.Len(b, oldest.Rooms, page)
		})
	})
	b.Run("match", func(b *testing.B) {
		d, await := begin(b)
		rated := func(rating float64) signal.Search { return signal.Search{Rating: rating, Window: 0.1, MaxWindow: 0.1} }
		ctx, cancel := context.WithCancel(b.Context())
		var waiting sync.WaitGroup
		defer waiting.Wait()
		defer cancel()
		for i := range crowd {
			waiting.Go(func() {
				_, err := d.QuickMatch(ctx, rated(float64(i*7919%crowd)))
				assert.ErrorIs(b, err, context.Canceled, "each process needs over 10,000 file descriptors")
			})
			time.Sleep(time.Millisecond)
		}
		await("instep_searches")
		reportLatency(b, func() {
			other := roomtest.Search(b, d, rated(crowd/2+0.5))
			_, err := d.QuickMatch(ctx, rated(crowd/2+0.5))
			require.NoError(b, err)
			_, err = other()
			require.NoError(b, err)
		})
	})
}

// reportLatency times many calls of ask, each as soon as the last has returned.
func reportLatency(b *testing.B, ask func()) {
	var took []time.Duration
	for b.Loop() {
		for range 500 {
			began := time.Now()
			ask()
			took = append(took, time.Since(began))
		}
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1e3, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1e3, "p99-ms")
}
