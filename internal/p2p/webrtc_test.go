//go:build !js

package p2p_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// finale is the standard game with some state to send, which ends on request.
type finale struct {
	virtual.Standard
	Bulk [50_000]byte
}

const lastInput = 0xffff

func (g *finale) Step(f instep.Frame[uint16]) {
	g.Standard.Step(f)
	g.Bulk[f.Rand.IntN(len(g.Bulk))]++
	if slices.Contains(f.Inputs, lastInput) {
		f.End()
	}
}

// table is processes that play over real WebRTC on loopback, on the wall clock.
type table struct {
	t       *testing.T
	mode    string
	url     string
	running []*player
	ending  bool
}

func (tb *table) join(token string) (*player, *rtc.Conn) {
	var conn *rtc.Conn
	var err error
	joined := make(chan struct{})
	go func() { // the others play on meanwhile
		defer close(joined)
		conn, err = rtc.Join(tb.t.Context(), tb.url, rtc.Config{})
	}()
	tb.until(token+" is in the room", func() bool {
		select {
		case <-joined:
			return true
		default:
			return false
		}
	})
	require.NoError(tb.t, err)
	tb.t.Cleanup(func() { _ = conn.Close() })

	pad := virtual.StandardInput(uint64(token[0]))
	input := func(p instep.Player) uint16 {
		if tb.ending {
			return lastInput
		}
		return pad(p) &^ 1
	}
	p := &player{session: open(tb.t, tb.mode, &finale{}, input, conn, instep.Match{MaxPlayers: 3, Token: token, Timeout: 3 * time.Second})}
	tb.running = append(tb.running, p)
	return p, conn
}

func (tb *table) until(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(4 * time.Millisecond) {
		require.True(tb.t, time.Now().Before(deadline), "waiting until %s", what)
		for _, p := range tb.running {
			require.NoError(tb.t, p.Update(time.Now()))
		}
	}
}

func TestLateJoinDropAndReconnectOverWebRTC(t *testing.T) {
	testenv.Slow(t)
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			rooms := signal.NewServer(signal.ServerConfig{})
			server := httptest.NewServer(rooms)
			t.Cleanup(func() { _ = rooms.Close(); server.Close() })
			tb := &table{t: t, mode: mode, url: "ws" + strings.TrimPrefix(server.URL, "http") + "/rooms/test"}

			a, _ := tb.join("a")
			b, conn := tb.join("b")
			tb.until("two play", func() bool { return a.Confirmed() > 20 })
			c, _ := tb.join("c")
			tb.until("the late joiner plays", func() bool { return len(told[instep.Joined](c)) > 0 })
			assert.Positive(t, told[instep.Started](c)[0].Tick)

			// The process dies: its session says no goodbye.
			seats := b.Local()
			tb.running = []*player{a, c}
			require.NoError(t, conn.Close())
			tb.until("it is dropped", func() bool { return len(told[instep.Left](a)) > 0 && len(told[instep.Left](c)) > 0 })
			assert.Equal(t, instep.TimedOut, told[instep.Left](a)[0].Reason)
			assert.Equal(t, told[instep.Left](a), told[instep.Left](c))

			b, _ = tb.join("b")
			tb.until("it is back", func() bool { return len(told[instep.Joined](b)) > 0 })
			assert.Equal(t, seats, b.Local())

			tb.ending = true
			for _, p := range tb.running {
				tb.until("the match has ended", func() bool { return len(told[instep.Ended](p)) > 0 })
				assert.Equal(t, told[instep.Ended](a), told[instep.Ended](p))
			}
		})
	}
}
