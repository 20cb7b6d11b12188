package rtc

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/conntest"
)

// patient allows for a heavily loaded machine.
var patient = Config{ConnectTimeout: time.Minute}

func mustJoin(tb testing.TB, room string, cfg Config) *Conn {
	tb.Helper()
	c, err := Join(context.Background(), room, cfg)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = c.Close() })
	return c
}

func until(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		require.Less(tb, time.Since(start), 2*time.Minute, "waiting until %s", what)
	}
}

func conforms(t *testing.T, newRoom func(*testing.T) string) {
	conntest.Run(t, func(t *testing.T) conntest.Room {
		room := newRoom(t)
		return conntest.Room{Join: func() (transport.Conn, error) { return Join(t.Context(), room, patient) }}
	})
}

// greet exchanges a packet with each of the given number of peers.
func greet(tb testing.TB, c *Conn, others int) {
	heard, greeted := map[transport.Peer]bool{}, map[transport.Peer]bool{}
	until(tb, "everyone is heard", func() bool {
		for p, ok := c.Receive(); ok; p, ok = c.Receive() {
			require.Equal(tb, fmt.Sprint(p.From, " greets ", c.Self()), string(p.Data))
			heard[p.From] = true
		}
		for _, peer := range sendGreetings(c) {
			greeted[peer] = true
		}
		return len(heard) == others && len(greeted) == others
	})
}

func sendGreetings(c *Conn) (to []transport.Peer) {
	to = c.Peers()
	for _, peer := range to {
		_ = c.Send(peer, fmt.Append(nil, c.Self(), " greets ", peer))
	}
	return to
}
