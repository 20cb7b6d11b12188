//go:build !js

package main

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer/report"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

var starClients = [2]rtc.Config{{Topology: rtc.StarClient}, {Topology: rtc.StarClient}}

func TestASequencedMatchIsKeptAndReportedWithItsPlayersNames(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	reports, replays := make(chan report.Report, 1), make(chan []byte, 1)
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		got, file, err := report.Read(r, []byte(someSecret))
		assert.NoError(t, err)
		reports <- got
		replays <- file
	}))
	defer backend.Close()
	dir := t.TempDir()
	s := startServer(t, "--token-secret", someSecret, "--replays", dir, "--report-url", backend.URL, "--report-secret", someSecret)
	token := func(subject string) string {
		return invoke(t, "", "token", "friday", "--subject", subject, "--token-secret", someSecret).stdout
	}

	// One of them reaches the sequencer only through the built-in relay.
	cfgs := [2]rtc.Config{{Token: token("ann"), Topology: rtc.StarClient, RelayOnly: true}, {Token: token("bob"), Topology: rtc.StarClient}}
	results := playPair(t, cfgs, [2]string{s.room("friday"), s.room("friday")}, true, nil)
	assert.True(t, results[0].Relayed)

	got, file := <-reports, <-replays
	assert.Equal(t, report.Finished, got.Outcome)
	assert.Equal(t, "friday", got.Room)
	assert.Equal(t, results[0].Ticks-1, got.Tick)
	assert.Equal(t, results[0].Hash, got.Hash)
	var agreed []string
	for _, p := range got.Players {
		if p.Agreed {
			agreed = append(agreed, p.Subject)
		}
	}
	assert.ElementsMatch(t, []string{"ann", "bob"}, agreed)
	info, err := replay.Verify(&blender{}, bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, results[0].Ticks, info.Next)

	roomtest.Until(t, "the report counts as sent", func() bool { return s.metric(t, "instep_reports_sent_total") == 1 })
	kept, err := os.ReadFile(filepath.Join(dir, got.Replay.File))
	require.NoError(t, err)
	assert.Equal(t, file, kept)
	assert.FileExists(t, filepath.Join(dir, got.ID+".json"))
	assert.EqualValues(t, 1, s.metric(t, `instep_sequencer_ended_total{outcome="finished"}`))
	roomtest.Until(t, "the room is forgotten", func() bool {
		return s.metric(t, "instep_sequencers")+s.metric(t, "instep_sequencer_links")+s.metric(t, "instep_sequencer_players")+s.metric(t, "instep_rooms") == 0
	})
}

// mishaps take a running match's sequencer away. Each plays the match, and returns the
// longest time for which a player confirmed no tick.
var mishaps = map[string]func(testing.TB) time.Duration{
	"crash": func(tb testing.TB) time.Duration { return restartDuringMatch(tb, os.Kill) },
	"restart": func(tb testing.TB) time.Duration {
		if runtime.GOOS == "windows" {
			tb.Skip("Windows cannot send SIGTERM")
		}
		return restartDuringMatch(tb, syscall.SIGTERM)
	},
	"node": loseNodeDuringMatch,
}

func restartDuringMatch(tb testing.TB, how os.Signal) time.Duration {
	s := startServer(tb)
	results := playPair(tb, [2]rtc.Config{}, [2]string{s.room("friday"), s.room("friday")}, true, func() {
		require.NoError(tb, s.cmd.Process.Signal(how))
		_ = s.wait()
		s = startServer(tb, "--listen", s.address())
		awaitTakeover(tb, s)
	})
	return max(results[0].Stalled, results[1].Stalled)
}

func loseNodeDuringMatch(tb testing.TB) time.Duration {
	bus := startBus(tb)
	nodes := [2]*served{startServer(tb, "--nats", bus), startServer(tb, "--nats", bus)}
	results := playPair(tb, starClients, [2]string{nodes[0].room("friday"), nodes[1].room("friday")}, true, func() {
		roomtest.Until(tb, "just one node has a sequencer", func() bool {
			return nodes[0].metric(tb, "instep_sequencers")+nodes[1].metric(tb, "instep_sequencers") == 1
		})
		lost := int(nodes[1].metric(tb, "instep_sequencers"))
		nodes[lost].kill()
		// Another node takes the address, as behind a load balancer.
		nodes[lost] = startServer(tb, "--nats", bus, "--listen", nodes[lost].address())
		awaitTakeover(tb, nodes[:]...)
	})
	return max(results[0].Stalled, results[1].Stalled)
}

func awaitTakeover(tb testing.TB, nodes ...*served) {
	roomtest.Until(tb, "a new sequencer has both players", func() bool {
		var players float64
		for _, s := range nodes {
			players += s.metric(tb, "instep_sequencer_players")
		}
		return players == 2 || tb.Failed()
	})
}

func TestASequencedMatchGoesOnWithANewSequencer(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for name, play := range mishaps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(t)
		})
	}
}

// BenchmarkTakeover reports the mean and the longest stall of a match that loses its sequencer.
func BenchmarkTakeover(b *testing.B) {
	for name, play := range mishaps {
		b.Run(name, func(b *testing.B) {
			var sum, longest time.Duration
			for b.Loop() {
				stall := play(b)
				sum, longest = sum+stall, max(longest, stall)
			}
			b.ReportMetric(float64(sum)/float64(b.N), "ns/op")
			b.ReportMetric(longest.Seconds(), "s-longest")
		})
	}
}

func TestAGameIsToldWhyItGetsNoSequencer(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	conn, err := rtc.Join(t.Context(), startServer(t, "--no-sequencer").room("friday"), rtc.Config{})
	require.NoError(t, err)
	defer conn.Close()
	input := func(instep.Player) blenderInput { return blenderInput{} }
	session, err := rollback.New(&blender{}, input, conn, rollback.Config{Match: instep.Match{Sequenced: true, Timeout: time.Second}})
	require.NoError(t, err)
	roomtest.Until(t, "the session fails", func() bool {
		err = session.Update(time.Now())
		return err != nil
	})
	assert.ErrorIs(t, err, signal.ErrNoSequencer)
}

func TestOneAddressGetsOnlyItsShareOfSequencers(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sequencers-per-address=1")
	ask := func(room string) (err error) {
		c := roomtest.Join(t, s.room(room), signal.Config{})
		roomtest.Until(t, "an answer comes", func() bool {
			c.AskForSequencer()
			peer, refusal := c.Sequencer()
			err = refusal
			return peer != 0 || err != nil
		})
		return err
	}
	// A link keeps the first sequencer going.
	conn, err := rtc.Join(t.Context(), s.room("friday"), rtc.Config{})
	require.NoError(t, err)
	defer conn.Close()
	roomtest.Until(t, "it is linked", func() bool {
		conn.AskForSequencer()
		return len(conn.Peers()) == 1
	})
	require.NoError(t, ask("friday"))
	assert.ErrorIs(t, ask("saturday"), signal.ErrBusy)
}

func TestAServerWhoseUsualUDPPortIsTakenRunsWithoutSequencers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.kill()
	if taken, err := net.ListenPacket("udp", s.address()); err == nil { // or else it is taken already
		defer taken.Close()
	}
	assert.Equal(t, "off", launch(t, "", "--listen", s.address(), "--no-turn", "--secret", someSecret).Sequencer)
}
