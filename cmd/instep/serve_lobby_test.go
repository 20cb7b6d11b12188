//go:build !js

package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// guest is one member of a lobby whose matches are of a blender, through a sequencer.
type guest struct {
	*lobby.Lobby[uint8, uint8]
	session instep.Session // nil in the lobby
	enough  bool           // it wants the match to end
	ends    []instep.Ended
}

func newGuest(t *testing.T, room string) *guest {
	conn, err := rtc.Join(t.Context(), room, rtc.Config{Scope: rtc.ScopeLoopback})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	l, err := lobby.New(conn, lobby.Config[uint8, uint8]{Match: instep.Match{Sequenced: true, Timeout: time.Minute}})
	require.NoError(t, err)
	return &guest{Lobby: l}
}

func (g *guest) input(instep.Player) blenderInput { return blenderInput{Enough: g.enough} }

func (g *guest) playing() bool { return g.session != nil && g.session.Confirmed() > 10 }

func (g *guest) update(t *testing.T) {
	require.NoError(t, g.Update(time.Now()))
	for event := range g.Events() {
		switch e := event.(type) {
		case lobby.Started[uint8, uint8]:
			session, err := rollback.New(&blender{}, g.input, e.Conn, rollback.Config{Match: e.Match})
			require.NoError(t, err)
			g.session, g.enough = session, false
			g.Track(session)
		case lobby.Ended:
			require.Equal(t, lobby.Returned, e.Reason)
			require.NoError(t, g.session.Close())
			g.session = nil
		}
	}
	if g.session == nil {
		return
	}
	require.NoError(t, g.session.Update(time.Now()))
	for event := range g.session.Events() {
		if end, ended := event.(instep.Ended); ended {
			g.ends = append(g.ends, end)
			g.Return()
		}
	}
}

func TestALobbyPlaysAMatchAndARematchThroughTheServersSequencer(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays in real time")
	}
	t.Parallel()
	s := startServer(t)
	room, err := signal.Directory{Server: "ws://" + s.address(), Game: "blender"}.Create(t.Context())
	require.NoError(t, err)
	ann, bob := newGuest(t, room.URL), newGuest(t, room.URL)
	until := func(what string, holds func() bool) {
		roomtest.Until(t, what, func() bool {
			ann.update(t)
			bob.update(t)
			return holds()
		})
	}

	for match := range 2 {
		bob.SetReady(true)
		until("the owner can start", func() bool { return ann.CanStart() == nil })
		require.NoError(t, ann.Start())
		until("both are playing", func() bool { return ann.playing() && bob.playing() })
		if match == 1 {
			bob.Return()
			until("the one who quit can come back", func() bool { return bob.session == nil && bob.CanDropIn() == nil })
			require.NoError(t, bob.DropIn())
			until("it is back", bob.playing)
		}
		ann.enough, bob.enough = true, true
		until("both are in the lobby", func() bool { return ann.session == nil && bob.session == nil })
	}
	require.Len(t, ann.ends, 2)
	assert.Equal(t, ann.ends, bob.ends)
	assert.NotEqual(t, ann.ends[0].Hash, ann.ends[1].Hash, "each match has its own seed")
}
