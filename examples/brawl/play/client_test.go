//go:build !js

package play

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport/signal"
)

// town is clients of a real server on loopback.
type town struct {
	t       *testing.T
	server  *httptest.Server
	clients []*Client
}

func newTown(t *testing.T) *town {
	rooms := signal.NewServer(signal.ServerConfig{})
	w := &town{t: t, server: httptest.NewServer(rooms)}
	t.Cleanup(w.server.Close)
	t.Cleanup(func() { _ = rooms.Close() })
	return w
}

func (w *town) client(name string, seats int) *Client {
	c := NewClient("ws"+strings.TrimPrefix(w.server.URL, "http"), botPlayer(name, seats))
	w.clients = append(w.clients, c)
	w.t.Cleanup(c.Close)
	return c
}

func (w *town) until(done func() bool) {
	w.t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		require.Less(w.t, time.Since(start), 3*time.Minute)
		for _, c := range w.clients {
			c.Update(time.Now())
		}
	}
}

func idle(c *Client) func() bool { return func() bool { return c.Busy == "" } }

func TestARoomIsFoundInTheListAndEnteredByItsCode(t *testing.T) {
	w := newTown(t)
	ann, bob := w.client("Ann", 2), w.client("Bob", 1)
	ann.Host()
	w.until(func() bool {
		if bob.Busy == "" && (len(bob.Rooms) == 0 || bob.Rooms[0].Players < 2) {
			bob.List()
		}
		return bob.Busy == ""
	})
	assert.Equal(t, "Ann on ferry", bob.Rooms[0].Title)
	assert.Equal(t, 6, bob.Rooms[0].Free)

	bob.Join(" " + strings.ToLower(bob.Rooms[0].Code))
	w.until(idle(bob))
	require.NoError(t, bob.Problem)
	w.until(func() bool { return bob.Room.Taken() == 3 })
	require.NoError(t, bob.Room.Lobby.Say("hi"))
	w.until(func() bool { return strings.Join(ann.Room.Chat, "|") == "Bob is here|Bob: hi" })
}

func TestAQuickMatchStartsByItself(t *testing.T) {
	w := newTown(t)
	ann, bob := w.client("Ann", 4), w.client("Bob", 4)
	ann.QuickMatch()
	bob.QuickMatch()
	w.until(func() bool { return ann.Match() != nil && ann.Match().Session.Confirmed() > 10 })
	assert.Len(t, ann.Match().Session.Local(), 4)
	assert.Equal(t, ann.Code, bob.Code)
}

func TestAnOfflineMatchGoesOnFromWhereItWasPaused(t *testing.T) {
	c, now := NewClient("", botPlayer("Ann", 2)), time.Unix(0, 0)
	run := func(refreshes int) float64 {
		for range refreshes {
			now = now.Add(time.Second / 60)
			c.Update(now)
		}
		return float64(c.Match().Session.Tick())
	}
	c.PlayOffline()
	before := run(60)
	c.Pause(true)
	assert.InDelta(t, before, run(600), 1)
	c.Pause(false)
	assert.InDelta(t, before+10, run(10), 2)
}

func TestProblemsAreToldInAPlayersWords(t *testing.T) {
	w := newTown(t)
	ann := w.client("Ann", 1)
	ann.PlayOffline()
	assert.Contains(t, Explain(ann.Problem), "It takes two")

	for _, code := range []string{"KQ7-M4X", "", "no code at all"} {
		ann.Problem = nil
		ann.Join(code)
		w.until(idle(ann))
		assert.Contains(t, Explain(ann.Problem), "no room with that code")
	}

	w.server.Close()
	ann.Host()
	w.until(idle(ann))
	assert.Equal(t, noServer, Explain(ann.Problem))
	assert.Nil(t, ann.Room)
}
