//go:build !js

package signal_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// The page's side of this is in browser_js_test.go.
func TestABrowserJoinsReconnectsUsesTheDirectoryAndIsToldOfRefusals(t *testing.T) {
	browsertest.Need(t)
	cfg := signal.ServerConfig{Secret: []byte("kept across restarts")}
	s, strict := serve(t, cfg), serve(t, signal.ServerConfig{Origins: []string{"https://game.test"}})
	native := roomtest.Join(t, s.room, signal.Config{Password: "swordfish"})
	menu := serve(t, signal.ServerConfig{}).directory()
	tab := browsertest.Start(t).Open(browsertest.CompileTests(t, ".").URL("-test.v", "-room="+s.room, "-strict="+strict.room, "-directory="+menu.Server))

	first := roomtest.Await(t, native, signal.Message)
	require.Equal(t, "before \x00\xff", string(first.Data))
	s.stop()
	s.start(cfg)
	second := roomtest.Await(t, native, signal.Message)
	require.Equal(t, signal.Event{Kind: signal.Message, Peer: first.Peer, Data: []byte("after")}, second)

	require.NoError(t, native.Send(first.Peer, make([]byte, signal.MaxMessage)))
	require.Equal(t, first.Peer, roomtest.Await(t, native, signal.Left).Peer)
	_, err := roomtest.Search(t, menu, signal.Search{})()
	require.NoError(t, err)
	require.Zero(t, tab.ExitCode())
	roomtest.Until(t, "the page reports all its tests", func() bool { return strings.Count(tab.Console(), "--- PASS") == 3 })
}
