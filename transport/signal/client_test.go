//go:build !js

package signal_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// site serves one room from a Server that can be replaced.
type site struct {
	room    string
	current atomic.Pointer[signal.Server]
}

func serve(t *testing.T, cfg signal.ServerConfig) *site {
	s := &site{}
	s.start(cfg)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.current.Load().ServeHTTP(w, r) }))
	t.Cleanup(web.Close)
	t.Cleanup(s.stop)
	s.room = web.URL + "/mounted/here/rooms/friday"
	return s
}

func (s *site) start(cfg signal.ServerConfig) { s.current.Store(signal.NewServer(cfg)) }
func (s *site) stop()                         { _ = s.current.Load().Close() }

// impostor serves frames to every client, whatever it says.
func impostor(t *testing.T, frames ...string) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		for _, frame := range frames {
			_ = socket.Write(t.Context(), websocket.MessageText, []byte(frame))
		}
		for err == nil {
			_, _, err = socket.Read(t.Context())
		}
	}))
	t.Cleanup(web.Close)
	return web.URL + "/rooms/friday"
}

func TestPeersWhoJoinAtOnceAllLearnOfEachOtherOnce(t *testing.T) {
	s := serve(t, signal.ServerConfig{})
	clients := make([]*signal.Client, 16)
	var joining sync.WaitGroup
	for i := range clients {
		joining.Go(func() { clients[i], _ = signal.Dial(t.Context(), s.room, signal.Config{}) })
	}
	joining.Wait()
	for _, c := range clients {
		require.NotNil(t, c)
		defer c.Close()
		var arrived []transport.Peer
		for range len(clients) - 1 {
			arrived = append(arrived, roomtest.Await(t, c, signal.Arrived).Peer)
		}
		assert.Equal(t, c.Peers(), arrived)
		assert.IsIncreasing(t, arrived)
		assert.NotContains(t, arrived, c.Self())
	}
}

func TestMessagesArriveInOrderAndUnchangedBeforeTheGoodbye(t *testing.T) {
	s := serve(t, signal.ServerConfig{})
	a, b := roomtest.Join(t, s.room, signal.Config{}), roomtest.Join(t, s.room, signal.Config{})
	buffer := []byte{0, 0xff, '"'}
	for i := range 200 {
		buffer[0] = byte(i)
		require.NoError(t, b.Send(a.Self(), buffer))
	}
	require.NoError(t, b.Send(a.Self(), make([]byte, signal.MaxMessage)))
	require.ErrorContains(t, b.Send(a.Self(), make([]byte, signal.MaxMessage+1)), "16384")

	roomtest.Expect(t, a, signal.Arrived, b.Self())
	for i := range 200 {
		require.Equal(t, []byte{byte(i), 0xff, '"'}, roomtest.Next(t, a).Data)
	}
	assert.Len(t, roomtest.Next(t, a).Data, signal.MaxMessage)
	require.NoError(t, b.Close())
	roomtest.Expect(t, a, signal.Left, b.Self())
	assert.Empty(t, a.Peers())
}

func TestClientsOutliveARestartOfTheServer(t *testing.T) {
	cfg := signal.ServerConfig{Secret: []byte("kept across restarts")}
	s := serve(t, cfg)
	locked := signal.Config{Password: "swordfish"}
	a, b, gone := roomtest.Join(t, s.room, locked), roomtest.Join(t, s.room, locked), roomtest.Join(t, s.room, locked)

	s.stop()
	roomtest.Await(t, a, signal.Offline)
	assert.ErrorIs(t, a.Send(b.Self(), nil), signal.ErrOffline)
	require.NoError(t, gone.Close())
	cfg.ICEServers = func(room string, _ transport.Peer) []signal.ICEServer { return []signal.ICEServer{{Username: room}} }
	s.start(cfg)

	roomtest.Expect(t, a, signal.Online, 0)
	roomtest.Await(t, b, signal.Online)
	roomtest.Converse(t, a, b)
	assert.Equal(t, []transport.Peer{b.Self()}, a.Peers())
	assert.Equal(t, []signal.ICEServer{{Username: "friday"}}, a.ICEServers())
	assert.Greater(t, roomtest.Join(t, s.room, locked).Self(), gone.Self())
	_, err := signal.Dial(t.Context(), s.room, signal.Config{})
	assert.ErrorIs(t, err, signal.ErrPassword)
}

func TestAClientGivesUpOnAServerWithAnotherSecret(t *testing.T) {
	s := serve(t, signal.ServerConfig{})
	a := roomtest.Join(t, s.room, signal.Config{})
	s.stop()
	s.start(signal.ServerConfig{})
	roomtest.Expect(t, a, signal.Offline, 0)
	_, err := a.Receive(t.Context())
	assert.ErrorIs(t, err, signal.ErrRefused)
	assert.ErrorContains(t, err, "secret has changed")
}

func TestAClientReconnectsWhenTheServerFallsSilent(t *testing.T) {
	testenv.Slow(t)
	a := roomtest.Join(t, impostor(t, `{"type":"welcome","peer":7,"idleMillis":1000}`), signal.Config{})
	roomtest.Expect(t, a, signal.Offline, 0)
	roomtest.Expect(t, a, signal.Online, 0)
}

func TestRefusalsCanBeToldApart(t *testing.T) {
	s := serve(t, signal.ServerConfig{Rooms: 1, Authorize: func(_, token string) error {
		return map[string]error{"": errors.New("ask\x1b[2J first")}[token]
	}})
	roomtest.Join(t, s.room, signal.Config{Token: "t", Password: "p", Capacity: 1})
	attempts := map[error]struct {
		room string
		cfg  signal.Config
	}{
		signal.ErrToken:    {s.room, signal.Config{Password: "p"}},
		signal.ErrPassword: {s.room, signal.Config{Token: "t"}},
		signal.ErrRoomFull: {s.room, signal.Config{Token: "t", Password: "p"}},
		signal.ErrBusy:     {s.room + "2", signal.Config{Token: "t"}},
	}
	for want, attempt := range attempts {
		_, err := signal.Dial(t.Context(), attempt.room, attempt.cfg)
		require.ErrorIs(t, err, signal.ErrRefused)
		assert.NotContains(t, err.Error(), "\x1b")
		for other := range attempts {
			assert.Equal(t, errors.Is(want, other), errors.Is(err, other), "%v as %v", err, other)
		}
	}
}

func TestDialSaysWhatIsWrong(t *testing.T) {
	room := serve(t, signal.ServerConfig{}).room
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	for url, want := range map[string]string{
		"friday":                           "write it like ws://",
		"localhost:7800/rooms/friday":      "write it like ws://",
		room + "#1":                        "%23",
		strings.TrimSuffix(room, "friday"): "follows /rooms/",
		plain.URL + "/rooms/friday":        "404",
		impostor(t, "<html>"):              "a signalling server?",
		impostor(t, `{"type":"welcome"}`):  "not a welcome",
	} {
		_, err := signal.Dial(t.Context(), url, signal.Config{})
		assert.ErrorContains(t, err, want, url)
	}
	_, err := signal.Dial(t.Context(), room, signal.Config{Password: strings.Repeat("x", 1<<15)})
	assert.ErrorContains(t, err, "too long")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = signal.Dial(ctx, room, signal.Config{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAClosedClientSaysSo(t *testing.T) {
	a := roomtest.Join(t, serve(t, signal.ServerConfig{}).room, signal.Config{})
	require.NoError(t, a.Close())
	_, err := a.Receive(t.Context())
	assert.ErrorIs(t, err, signal.ErrClosed)
	assert.ErrorIs(t, a.Send(1, nil), signal.ErrClosed)
	assert.NoError(t, a.Close())
}

func TestThePackageLinksLittle(t *testing.T) {
	for platform, unwanted := range map[string][]string{
		"GOOS=linux GOARCH=amd64": {"nats", "prometheus", "jwt", "kong", "pion"},
		"GOOS=js GOARCH=wasm":     {"net/http", "crypto/tls", "internal/server/hub", "websocket"},
	} {
		list := exec.Command("go", "list", "-deps", ".")
		list.Env = append(list.Environ(), strings.Fields(platform)...)
		deps, err := list.Output()
		require.NoError(t, err)
		require.Contains(t, string(deps), "roomwire")
		for _, name := range unwanted {
			assert.NotContains(t, string(deps), name, platform)
		}
	}
}
