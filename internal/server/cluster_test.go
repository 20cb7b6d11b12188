//go:build !js

package server

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/natscluster"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

func startNATS(t *testing.T, port int, jetStream bool) *natsserver.Server {
	return startNATSWith(t, &natsserver.Options{Port: port, JetStream: jetStream})
}

func startNATSWith(t *testing.T, options *natsserver.Options) *natsserver.Server {
	options.Host, options.StoreDir, options.NoLog, options.NoSigs = "127.0.0.1", t.TempDir(), true, true
	s, err := natsserver.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	require.True(t, s.ReadyForConnections(roomtest.Patience))
	return s
}

// clustered returns the configuration of every node on a new NATS.
func clustered(t *testing.T) (Config, *natsserver.Server) {
	bus := startNATS(t, natsserver.RANDOM_PORT, true)
	return Config{Listen: anyPort, Secret: NewSecret(), NATS: natscluster.Config{URL: bus.ClientURL()}}, bus
}

func TestPeersOnDifferentNodesMeet(t *testing.T) {
	cfg, _ := clustered(t)
	east, west := start(t, cfg), start(t, cfg)
	locked := signal.Config{Password: "swordfish", Capacity: 2}
	a := roomtest.Join(t, east.room("friday"), locked)
	_, err := signal.Dial(t.Context(), west.room("friday"), signal.Config{})
	require.ErrorIs(t, err, signal.ErrPassword)

	b := roomtest.Join(t, west.room("friday"), locked)
	assert.Equal(t, []transport.Peer{a.Self()}, b.Peers())
	assert.Greater(t, b.Self(), a.Self())
	roomtest.Converse(t, a, b)
	require.NoError(t, b.Close())
	roomtest.Expect(t, a, signal.Left, b.Self())
}

func TestARushOnThreeNodesFillsARoomExactly(t *testing.T) {
	const capacity = 9
	cfg, _ := clustered(t)
	nodes := []node{start(t, cfg), start(t, cfg), start(t, cfg)}
	clients := make([]*signal.Client, 2*capacity)
	var rush sync.WaitGroup
	for i := range clients {
		rush.Go(func() {
			c, err := signal.Dial(t.Context(), nodes[i%3].room("friday"), signal.Config{Capacity: capacity})
			if err != nil {
				assert.ErrorIs(t, err, signal.ErrRoomFull)
				return
			}
			t.Cleanup(func() { _ = c.Close() })
			clients[i] = c
		})
	}
	rush.Wait()
	clients = slices.DeleteFunc(clients, func(c *signal.Client) bool { return c == nil })
	require.Len(t, clients, capacity)
	for _, c := range clients {
		var arrived []transport.Peer
		for range capacity - 1 {
			arrived = append(arrived, roomtest.Next(t, c).Peer)
		}
		assert.IsIncreasing(t, arrived)
		assert.NotContains(t, arrived, c.Self())
	}
}

func TestRoomNamesStayTextInSubjects(t *testing.T) {
	cfg, bus := clustered(t)
	east, west := start(t, cfg), start(t, cfg)
	spy, err := nats.Connect(bus.ClientURL())
	require.NoError(t, err)
	defer spy.Close()
	seen, err := spy.SubscribeSync("instep.rooms.>")
	require.NoError(t, err)
	require.NoError(t, spy.Flush())

	names := []string{"a.b", "a.*", ">", "a b", "a", "A", "..", "a//b", "a%2Fb", "a/b", "пятница 🎮", "$JS.API.INFO"}
	var pairs [][2]*signal.Client
	for _, name := range names {
		pairs = append(pairs, [2]*signal.Client{roomtest.Join(t, east.room(name), signal.Config{}), roomtest.Join(t, west.room(name), signal.Config{})})
	}
	for i, pair := range pairs {
		roomtest.Converse(t, pair[0], pair[1])
		assert.Equal(t, []transport.Peer{pair[1].Self()}, pair[0].Peers(), names[i])
	}
	for subjects := map[string]bool{}; len(subjects) < len(names); {
		m, err := seen.NextMsg(roomtest.Patience)
		require.NoError(t, err)
		require.Regexp(t, `^instep\.rooms\.[\w-]+$`, m.Subject)
		subjects[m.Subject] = true
	}
}

func TestTheMembersOfALostNodeAreMissedAndComeBackOnAnother(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	cfg, _ := clustered(t)
	cfg.Lease = 5 * time.Second
	east, west := start(t, cfg), start(t, cfg)
	a, b := roomtest.Join(t, east.room("friday"), signal.Config{}), roomtest.Join(t, west.room("friday"), signal.Config{})
	roomtest.Converse(t, a, b)

	west.cluster.Close() // so that it tells nobody, as in a crash
	west.stop()
	assert.Equal(t, b.Self(), roomtest.Await(t, a, signal.Away).Peer)

	cfg.Listen = west.address() // as a load balancer would
	start(t, cfg)
	roomtest.Await(t, b, signal.Online)
	roomtest.Converse(t, a, b)
}

func TestRoomsOutliveARestartOfNATS(t *testing.T) {
	testenv.Slow(t)
	cfg, bus := clustered(t)
	east, west := start(t, cfg), start(t, cfg)
	locked := signal.Config{Password: "swordfish"}
	a, near, far := roomtest.Join(t, east.room("friday"), locked), roomtest.Join(t, east.room("friday"), locked), roomtest.Join(t, west.room("friday"), locked)
	healthIs := func(want int) {
		for _, n := range []node{east, west} {
			roomtest.Until(t, "health changes", func() bool { status, _ := get(t, n.URL+"/healthz"); return status == want })
		}
	}

	port := bus.Addr().(*net.TCPAddr).Port
	bus.Shutdown()
	healthIs(http.StatusServiceUnavailable)
	roomtest.Converse(t, a, near)
	_, err := signal.Dial(t.Context(), east.room("friday"), locked)
	require.ErrorIs(t, err, signal.ErrBusy)

	startNATS(t, port, true)
	healthIs(http.StatusOK)
	late := roomtest.Join(t, west.room("friday"), locked)
	assert.Greater(t, late.Self(), far.Self())
	roomtest.Converse(t, a, late)
	roomtest.Converse(t, near, far)
}

// logFile returns a logger, and a function that counts a text in what it has logged.
func logFile(t *testing.T) (*slog.Logger, func(text string) int) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return slog.New(slog.NewTextHandler(file, nil)), func(text string) int {
		logged, err := os.ReadFile(file.Name())
		require.NoError(t, err)
		return strings.Count(strings.ToLower(string(logged)), strings.ToLower(text))
	}
}

func TestANodeOutlastsRefusedLoginsAndSaysSoOnce(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	withPassword := func(port int, password string) *natsserver.Server {
		return startNATSWith(t, &natsserver.Options{Port: port, JetStream: true, Username: "instep", Password: password})
	}
	bus := withPassword(natsserver.RANDOM_PORT, "hunter2")
	address := bus.Addr().(*net.TCPAddr)
	logger, logged := logFile(t)
	n := start(t, Config{Logger: logger, NATS: natscluster.Config{URL: "nats://instep:hunter2@" + address.String()}})

	bus.Shutdown()
	bus = withPassword(address.Port, "a typing mistake")
	roomtest.Until(t, "four logins are refused", func() bool {
		closed, err := bus.Connz(&natsserver.ConnzOptions{State: natsserver.ConnClosed})
		return assert.NoError(t, err) && closed.NumConns >= 4
	})
	assert.Equal(t, 1, logged("authorization violation"))
	bus.Shutdown()

	withPassword(address.Port, "hunter2")
	roomtest.Until(t, "the node is back", func() bool { return logged("NATS is back") == 1 })
	roomtest.Join(t, n.room("friday"), signal.Config{})
	assert.Zero(t, logged("hunter2"))
}

func TestANodeComesBackFromAnErrorThatClosesItsConnectionForGood(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	cfg, bus := clustered(t)
	east := start(t, cfg)

	// The other node reaches NATS through a proxy, which can speak for NATS.
	proxy, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	defer proxy.Close()
	nodeEnds := make(chan net.Conn, 16)
	go func() {
		for near, err := proxy.Accept(); err == nil; near, err = proxy.Accept() {
			if far, err := net.Dial("tcp", bus.Addr().String()); err == nil {
				nodeEnds <- near
				go func() { _, _ = io.Copy(near, far) }()
				go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			}
		}
	}()
	logger, logged := logFile(t)
	cfg.Logger, cfg.NATS.URL = logger, "nats://"+proxy.Addr().String()
	west := start(t, cfg)
	a, b := roomtest.Join(t, east.room("friday"), signal.Config{}), roomtest.Join(t, west.room("friday"), signal.Config{})
	roomtest.Converse(t, a, b)

	_, err = io.WriteString(<-nodeEnds, "-ERR 'Maximum Payload Violation'\r\n")
	require.NoError(t, err)
	roomtest.Until(t, "the node is back", func() bool { return logged("NATS is back") == 1 })
	assert.Positive(t, logged("maximum payload violation"))
	late := roomtest.Join(t, west.room("friday"), signal.Config{})
	roomtest.Converse(t, a, late)
}

func TestAMisconfiguredClusterIsRefusedAtTheStart(t *testing.T) {
	cfg, _ := clustered(t)
	start(t, cfg)
	cfg.Secret = NewSecret()
	for url, want := range map[string]string{
		cfg.NATS.URL: "different secret",
		startNATS(t, natsserver.RANDOM_PORT, false).ClientURL(): "nats-server -js",
		"nats://user:hunter2/@127.0.0.1:x":                      "malformed",
	} {
		cfg.NATS.URL = url
		_, err := Start(t.Context(), cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
