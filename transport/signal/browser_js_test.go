package signal_test

import (
	"context"
	"flag"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

var (
	room   = flag.String("room", "", "a room with one peer and a password")
	strict = flag.String("strict", "", "a room on a server that refuses this page's origin")
	menu   = flag.String("directory", "", "a server on which one player asks for a quick match")
)

func needServer(t *testing.T) {
	if *room == "" {
		t.Skip("browser_test.go runs this in a page")
	}
}

func TestPageIsToldOfRefusals(t *testing.T) {
	needServer(t)
	_, err := signal.Dial(t.Context(), *room, signal.Config{})
	assert.ErrorIs(t, err, signal.ErrPassword)
	_, err = signal.Dial(t.Context(), *strict, signal.Config{})
	assert.ErrorContains(t, err, "add that origin")

	closed, err := url.Parse(*room)
	require.NoError(t, err)
	closed.Host = "127.0.0.1:2" // nothing listens in the test's namespace
	_, err = signal.Dial(t.Context(), closed.String(), signal.Config{})
	assert.ErrorIs(t, err, signal.ErrOffline)
}

func TestPageOutlivesARestart(t *testing.T) {
	needServer(t)
	c := roomtest.Join(t, *room, signal.Config{Password: "swordfish"})
	native := roomtest.Await(t, c, signal.Arrived).Peer
	require.NoError(t, c.Send(native, []byte("before \x00\xff")))

	roomtest.Await(t, c, signal.Online)
	roomtest.Until(t, "the other is back", func() bool { return len(c.Peers()) == 1 })
	require.NoError(t, c.Send(native, []byte("after")))
	assert.Len(t, roomtest.Await(t, c, signal.Message).Data, signal.MaxMessage)
}

func TestPageUsesTheDirectory(t *testing.T) {
	needServer(t)
	d := signal.Directory{Server: *menu, Game: "duel", Version: "1.0"}
	created, host := roomtest.Create(t, d, signal.Config{Capacity: 2})
	require.NoError(t, host.SetListing(signal.Listing{Title: "From a page"}))
	roomtest.AwaitList(t, d, signal.Entry{Room: created, Title: "From a page", Players: 1, Free: 1})
	found, err := d.Find(t.Context(), strings.ToLower(created.Code))
	require.NoError(t, err)
	roomtest.Converse(t, host, roomtest.Join(t, found.URL, signal.Config{}))
	_, err = d.Find(t.Context(), "oops")
	assert.ErrorIs(t, err, signal.ErrNoRoom)

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = d.QuickMatch(ctx, signal.Search{Tags: []string{"nobody"}})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	match, err := roomtest.Search(t, d, signal.Search{})()
	require.NoError(t, err)
	assert.Equal(t, 2, match.Players)
}
