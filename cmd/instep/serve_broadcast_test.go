//go:build !js

package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/broadcast"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
)

func (s *served) broadcast(name string) string {
	return "http://" + s.address() + "/broadcasts/" + name
}

func TestBroadcastsAreOnUnlessTurnedOff(t *testing.T) {
	s := startServer(t, "--broadcasts=1")
	p, err := broadcast.Publish(t.Context(), s.broadcast("final"), broadcast.PublishConfig{})
	require.NoError(t, err)
	assert.EqualValues(t, 1, s.metric(t, "instep_broadcasts"))
	_, err = broadcast.Publish(t.Context(), s.broadcast("other"), broadcast.PublishConfig{})
	assert.ErrorIs(t, err, broadcast.ErrBusy)
	require.NoError(t, p.Close())

	_, err = broadcast.Publish(t.Context(), startServer(t, "--no-broadcast").broadcast("final"), broadcast.PublishConfig{})
	assert.ErrorContains(t, err, "turned off")
}

// BenchmarkViewers has 5,000 viewers play one match of four in real time, through a
// server in a process of its own. Each has its own connection and game, and checks the
// match's hashes. They arrive over 10 s, settle for 6 s, and are measured for 30 s.
func BenchmarkViewers(b *testing.B) {
	const viewers, rush, settle, measured = 5000, 10 * time.Second, 6 * time.Second, 30 * time.Second
	for b.Loop() {
		s := startServer(b, "--viewers-per-address=20000", "--broadcast-rate=100000")
		emptySize := s.metric(b, "process_resident_memory_bytes")
		p, err := broadcast.Publish(b.Context(), s.broadcast("final"), broadcast.PublishConfig{Delay: time.Second})
		require.NoError(b, err)
		input := virtual.StandardInput(1)
		match, err := lockstep.New(&virtual.Standard{}, input, nil, lockstep.Config{Match: instep.Match{Players: 4, Record: p}})
		require.NoError(b, err)

		arrivals := make(chan instep.Session, viewers)
		go func() {
			for range viewers {
				time.Sleep(rush / viewers / 2)
				v, err := broadcast.Watch(b.Context(), &virtual.Standard{}, s.broadcast("final"), broadcast.WatchConfig{})
				if !assert.NoError(b, err, "each process needs over 5,000 file descriptors") {
					return
				}
				arrivals <- v
			}
		}()
		sessions := []instep.Session{match}
		// No refresh is left out when 5,000 downloads hold this goroutine up. One Update makes up
		// for only 250 ms, so the match would run slow, and the viewers with it.
		now := time.Now()
		run := func(d time.Duration) {
			for end := now.Add(d); now.Before(end); now = now.Add(100 * time.Millisecond) {
				time.Sleep(time.Until(now))
				for range len(arrivals) {
					sessions = append(sessions, <-arrivals)
				}
				for _, session := range sessions {
					require.NoError(b, session.Update(now))
				}
			}
		}
		for len(sessions) <= viewers && !b.Failed() {
			run(time.Second)
		}
		run(settle)

		played := func() (ticks float64) {
			for _, v := range sessions[1:] {
				ticks += float64(v.Tick())
			}
			return ticks / viewers
		}
		waits := make([]int64, len(sessions))
		for i, v := range sessions {
			waits[i] = v.Stats().Waits
		}
		cpu, bytes := s.metric(b, "process_cpu_seconds_total"), s.metric(b, "instep_broadcast_served_bytes_total")
		run(measured)
		stalled, waited := 0, 0.0
		for i, v := range sessions[1:] {
			if more := v.Stats().Waits - waits[i+1]; more > 0 {
				stalled, waited = stalled+1, waited+float64(more)
			}
		}
		b.ReportMetric(waited/viewers, "waits/viewer")
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(100*(s.metric(b, "process_cpu_seconds_total")-cpu)/measured.Seconds(), "%core")
		b.ReportMetric((s.metric(b, "process_resident_memory_bytes")-emptySize)/viewers/1024, "KiB/viewer")
		b.ReportMetric(8*(s.metric(b, "instep_broadcast_served_bytes_total")-bytes)/viewers/measured.Seconds(), "bit/s/viewer")
		b.ReportMetric((float64(match.Tick())-played())/instep.DefaultTickRate, "s-behind")
		b.ReportMetric(float64(stalled), "stalled")
		for _, session := range sessions {
			require.NoError(b, session.Close())
		}
		require.NoError(b, p.Close())
		s.kill()
	}
}
