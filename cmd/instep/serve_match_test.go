//go:build !js

package main

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/rtc"
)

// playBoth plays a match with one player at each URL. If there is a mishap, it
// strikes once both are playing, and the match goes on until well after it.
func playBoth(t *testing.T, cfg rtc.Config, rooms [2]string, mishap func()) [2]matchResult {
	return playPair(t, [2]rtc.Config{cfg, cfg}, rooms, false, mishap)
}

func playPair(t testing.TB, cfgs [2]rtc.Config, rooms [2]string, sequenced bool, mishap func()) (results [2]matchResult) {
	ctx, cancel := context.WithTimeout(t.Context(), matchPatience)
	var players sync.WaitGroup
	defer players.Wait()
	defer cancel()
	var cues [2]*cue
	for i, room := range rooms {
		cues[i] = &cue{sequenced: sequenced}
		cues[i].hold.Store(true)
		players.Go(func() {
			var err error
			results[i], err = playIn(ctx, room, cfgs[i], cues[i])
			assert.NoError(t, err)
		})
	}
	roomtest.Until(t, "both are playing", func() bool { return t.Failed() || cues[0].playing.Load() && cues[1].playing.Load() })
	if mishap != nil {
		mishap()
	}
	for _, c := range cues {
		c.hold.Store(false)
	}
	players.Wait()
	requireSameEnd(t, results)
	t.Logf("the longest stall was %v", max(results[0].Stalled, results[1].Stalled).Round(time.Millisecond))
	return results
}

func requireSameEnd(t testing.TB, results [2]matchResult) {
	require.GreaterOrEqual(t, int(results[0].Ticks), 60)
	require.Equal(t, results[0].Ticks, results[1].Ticks)
	require.Equal(t, results[0].Hash, results[1].Hash)
}

func awaitReturn(t *testing.T, s *served, clients float64) {
	roomtest.Until(t, "the clients are back", func() bool { return s.metric(t, "instep_join_seconds_count") >= clients })
	assert.Equal(t, clients, s.metric(t, `instep_joins_total{resumed="true"}`))
}

func TestARelayOnlyMatchThroughTheBuiltInServer(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := startServer(t)
	results := playBoth(t, rtc.Config{RelayOnly: true}, [2]string{s.room("friday"), s.room("friday")}, nil)
	assert.True(t, results[0].Relayed && results[1].Relayed)
	assert.Positive(t, s.metric(t, "instep_relay_bytes_total"))
	roomtest.Until(t, "the relays are given back", func() bool { return s.metric(t, "instep_relays") == 0 })
}

func TestARelayOnlyMatchThroughCoturn(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	turnserver := testenv.Tool(t, "turnserver")
	free, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	require.NoError(t, free.Close())
	dir := t.TempDir()
	coturn := exec.CommandContext(t.Context(), turnserver, "-n", "--no-cli", "--no-tls", "--no-dtls", "--relay-threads=1",
		"--listening-ip=127.0.0.1", "--relay-ip=127.0.0.1", "--listening-port="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port),
		"--denied-peer-ip=0.0.0.0-255.255.255.255", "--allowed-peer-ip=127.0.0.1", "--allow-loopback-peers",
		"--use-auth-secret", "--static-auth-secret=shared", "--realm=instep.test",
		"--log-file=stdout", "--pidfile="+filepath.Join(dir, "pid"), "--userdb="+filepath.Join(dir, "users"))
	require.NoError(t, coturn.Start())
	t.Cleanup(func() { _ = coturn.Wait() }) // the test's context has killed it
	roomtest.Until(t, "coturn listens", func() bool {
		conn, err := net.Dial("tcp", free.Addr().String())
		return err == nil && conn.Close() == nil
	})

	s := startServer(t, "--no-turn", "--ice-url", "turn:"+free.Addr().String(), "--ice-secret", "shared")
	results := playBoth(t, rtc.Config{RelayOnly: true}, [2]string{s.room("friday"), s.room("friday")}, nil)
	assert.True(t, results[0].Relayed && results[1].Relayed)
}

func TestAMatchOutlivesACrashOfTheServer(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for name, cfg := range map[string]rtc.Config{"direct": {}, "relayed": {RelayOnly: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t)
			playBoth(t, cfg, [2]string{s.room("friday"), s.room("friday")}, func() {
				s.kill()
				awaitReturn(t, startServer(t, "--listen", s.address(), "--turn-listen", s.TURN), 2)
			})
		})
	}
}

// startBus runs NATS, and returns its URL.
func startBus(t testing.TB) string {
	bus, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	})
	require.NoError(t, err)
	bus.Start()
	t.Cleanup(bus.Shutdown)
	require.True(t, bus.ReadyForConnections(roomtest.Patience))
	return bus.ClientURL()
}

func TestAMatchAcrossNodesOutlivesTheLossOfOne(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	flags := []string{"--nats", startBus(t), "--relay-allow", "127.0.0.1"} // to each other's relays
	east, west := startServer(t, flags...), startServer(t, flags...)
	playBoth(t, rtc.Config{RelayOnly: true}, [2]string{east.room("friday"), west.room("friday")}, func() {
		west.kill()
		// Another node takes the address, as behind a load balancer.
		awaitReturn(t, startServer(t, append(flags, "--listen", west.address())...), 1)
	})
}
