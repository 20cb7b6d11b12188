//go:build !js

package rtc

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// lanRoomVar is set in a copy of the test binary that already has its own namespace.
const lanRoomVar = "INSTEP_LAN_ROOM"

func TestMain(m *testing.M) {
	if os.Getenv(lanRoomVar) != "" {
		os.Exit(m.Run())
	}
	browsertest.Main(m)
}

// server is a signalling server on loopback that can stop and start again.
type server struct {
	rooms   string // the URL of a room, less its name
	running atomic.Pointer[signal.Server]
	offer   atomic.Pointer[[]ICEServer]
}

func newServer(tb testing.TB) *server {
	s := new(server)
	s.offer.Store(new([]ICEServer))
	s.start("the first secret")
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.running.Load().ServeHTTP(w, r) }))
	tb.Cleanup(web.Close)
	tb.Cleanup(s.stop)
	s.rooms = strings.Replace(web.URL, "http", "ws", 1) + "/rooms/"
	return s
}

func (s *server) start(secret string) {
	s.running.Store(signal.NewServer(signal.ServerConfig{
		Secret:     []byte(secret),
		JoinRate:   1000,
		ICEServers: func(string, transport.Peer) []ICEServer { return *s.offer.Load() },
	}))
}

func (s *server) stop()        { _ = s.running.Load().Close() }
func (s *server) room() string { return s.rooms + "test" }

// dial joins the room as a peer that does no WebRTC by itself.
func (s *server) dial(tb testing.TB) *signal.Client {
	client, err := signal.Dial(context.Background(), s.room(), signal.Config{})
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

func awaitState(tb testing.TB, c *Conn, want LinkState) (link Link) {
	tb.Helper()
	until(tb, "a link is "+want.String(), func() bool {
		links := c.Links()
		i := slices.IndexFunc(links, func(l Link) bool { return l.State == want })
		if i >= 0 {
			link = links[i]
		}
		return i >= 0
	})
	return link
}

// exchange waits until a fresh packet has gone each way.
func exchange(tb testing.TB, a, b *Conn) {
	tb.Helper()
	for _, pair := range [][2]*Conn{{a, b}, {b, a}} {
		from, to, text := pair[0], pair[1], time.Now().String()
		until(tb, "a packet arrives", func() bool {
			_ = from.Send(to.Self(), []byte(text))
			return received(to, text)
		})
	}
}
