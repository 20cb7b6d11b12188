//go:build !js

package lobby_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/sequencer/service"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// TestFromACodeToARematchOverWebRTC runs the example's App on the wall clock, on loopback.
func TestFromACodeToARematchOverWebRTC(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays in real time")
	}
	t.Run("between equal peers", func(t *testing.T) { playFromACodeToARematch(t, false) })
	t.Run("with the server's sequencer", func(t *testing.T) { playFromACodeToARematch(t, true) })
}

func playFromACodeToARematch(t *testing.T, sequenced bool) {
	sequencers, err := service.Start(service.Config{})
	require.NoError(t, err)
	defer sequencers.Close()
	rooms := signal.NewServer(signal.ServerConfig{Sequencers: sequencers})
	server := httptest.NewServer(rooms)
	defer server.Close()
	defer rooms.Close()
	directory := signal.Directory{Server: "ws" + strings.TrimPrefix(server.URL, "http"), Game: "race"}
	created, err := directory.Create(t.Context())
	require.NoError(t, err)

	var apps []*App
	var conns []*rtc.Conn
	for _, name := range []string{"Ann", "Bob", "Cat"} {
		found, err := directory.Find(t.Context(), strings.ToLower(created.Code))
		require.NoError(t, err)
		conn, err := rtc.Join(t.Context(), found.URL, rtc.Config{Scope: rtc.ScopeLoopback})
		require.NoError(t, err)
		defer conn.Close()
		app := new(App)
		match := instep.Match{MaxPlayers: 4, Sequenced: sequenced}
		app.room, err = lobby.New(conn, lobby.Config[Profile, Settings]{Match: match, Profile: Profile{name}})
		require.NoError(t, err)
		apps, conns = append(apps, app), append(conns, conn)
	}
	ann, bob, cat := apps[0], apps[1], apps[2]
	until := func(what string, holds func(*App) bool) {
		roomtest.Until(t, what, func() bool {
			everywhere := true
			for _, app := range apps {
				require.NoError(t, app.update(time.Now()))
				everywhere = everywhere && holds(app)
			}
			return everywhere
		})
	}
	race := func(owner *App, goal int32) {
		until("all know the owner", func(a *App) bool { return a.room.Owner() == owner.room.Self() && len(a.room.Members()) == len(apps) })
		require.NoError(t, owner.room.SetSettings(Settings{Goal: goal}))
		until("all have the settings", func(a *App) bool { return a.room.Settings().Goal == goal })
		for _, app := range apps {
			app.room.SetReady(true)
		}
		until("the owner can start", func(*App) bool { return owner.room.CanStart() == nil && everyoneReady(owner.room.Members()) })
		lines := len(owner.screen)
		require.NoError(t, owner.room.Start())
		until("all are back", func(a *App) bool { return len(a.screen) > lines })
	}

	require.NoError(t, cat.room.Say("hello"))
	until("all have heard", func(a *App) bool { return len(a.screen) == 1 })
	race(ann, 40)
	require.NoError(t, conns[0].Close()) // with no goodbye from the lobby
	apps = apps[1:]
	race(bob, 20)
	require.Len(t, cat.screen, 3)
	assert.Equal(t, []string{"Cat: hello", "result: [40 40 40 0]"}, cat.screen[:2])
	assert.Equal(t, 2, strings.Count(cat.screen[2], "20"), "the two who are left race: %s", cat.screen[2])
	assert.Equal(t, cat.screen, bob.screen)
}

func everyoneReady(members []lobby.Member[Profile]) bool {
	for _, m := range members {
		if !m.Ready || m.Away {
			return false
		}
	}
	return true
}
