// Package roomtest helps tests drive signalling clients on real sockets.
package roomtest

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// Patience is how long to wait for what should come at once.
const Patience = 60 * time.Second

// Join joins a room until the test ends.
func Join(tb testing.TB, url string, cfg signal.Config) *signal.Client {
	tb.Helper()
	c, err := signal.Dial(tb.Context(), url, cfg)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = c.Close() })
	return c
}

// Next returns the next event of c.
func Next(tb testing.TB, c *signal.Client) signal.Event {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), Patience)
	defer cancel()
	event, err := c.Receive(ctx)
	require.NoError(tb, err)
	return event
}

// Expect requires the next event of c to be of a kind, and about a peer.
func Expect(tb testing.TB, c *signal.Client, kind signal.Kind, peer transport.Peer) {
	tb.Helper()
	require.Equal(tb, signal.Event{Kind: kind, Peer: peer}, Next(tb, c))
}

// Await returns the next event of c that is of a kind, and skips the others.
func Await(tb testing.TB, c *signal.Client, kind signal.Kind) signal.Event {
	tb.Helper()
	for {
		if event := Next(tb, c); event.Kind == kind {
			return event
		}
	}
}

// Until waits for a condition.
func Until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "still waiting until %s", what)
	}
}

// Converse waits until a and b see each other, and requires a message to pass
// each way.
func Converse(tb testing.TB, a, b *signal.Client) {
	tb.Helper()
	for from, to := range map[*signal.Client]*signal.Client{a: b, b: a} {
		Until(tb, "they see each other", func() bool {
			return slices.Contains(from.Peers(), to.Self()) && slices.Contains(to.Peers(), from.Self())
		})
		require.NoError(tb, from.Send(to.Self(), []byte("hello")))
		require.Equal(tb, signal.Event{Kind: signal.Message, Peer: from.Self(), Data: []byte("hello")}, Await(tb, to, signal.Message))
	}
}
