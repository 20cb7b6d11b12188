//go:build !js

package server

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

// secureNode is a node with TLS, and what its clients need to trust it.
type secureNode struct {
	node
	trust *tls.Config
}

func startSecure(t *testing.T, cfg Config) secureNode {
	certFile, keyFile, roots := certify(t, t.TempDir(), 1)
	var err error
	cfg.TLS, err = TLSConfig(certFile, keyFile, slog.Default())
	require.NoError(t, err)
	cfg.Relay = &relay.Config{Listen: anyPort}
	return secureNode{start(t, cfg), &tls.Config{RootCAs: roots}}
}

// offer joins a room, and returns its TURN servers and the address of the one with TLS.
func (n secureNode) offer(t *testing.T) (offer roomwire.ICEServer, address string) {
	socket, _, err := websocket.Dial(t.Context(), n.room("friday"), &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: n.trust.Clone(), ForceAttemptHTTP2: true}},
	})
	require.NoError(t, err)
	defer func() { _ = socket.CloseNow() }()
	require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(`{"type":"hello","version":1}`)))
	_, frame, err := socket.Read(t.Context())
	require.NoError(t, err)
	welcome, err := roomwire.Decode(frame)
	require.NoError(t, err)
	offer = welcome.ICE[1]
	return offer, strings.TrimSuffix(strings.TrimPrefix(offer.URLs[2], "turns:"), "?transport=tcp")
}

func (n secureNode) allocate(t *testing.T, offer roomwire.ICEServer, address string) (*turn.Client, net.PacketConn) {
	conn, err := tls.Dial("tcp", address, n.trust)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	client, err := turn.NewClient(&turn.ClientConfig{TURNServerAddr: address, Conn: turn.NewSTUNConn(conn), Username: offer.Username, Password: offer.Credential})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	require.NoError(t, client.Listen())
	relayed, err := client.Allocate()
	require.NoError(t, err)
	t.Cleanup(func() { _ = relayed.Close() })
	return client, relayed
}

func TestTURNOverTLSHasItsOwnPortOrSharesThatOfTheRooms(t *testing.T) {
	for name, c := range map[string]struct {
		listen, turn string
		shared       bool
	}{
		"its own":            {"127.0.0.1:443", "127.0.0.1:5349", false},
		"the same":           {":443", ":443", true},
		"spelt otherwise":    {"0.0.0.0:443", ":443", true},
		"a second address":   {":443", "127.0.0.2:443", true},
		"an address of each": {"127.0.0.1:443", "127.0.0.2:443", true}, // by the name that the client dialled
	} {
		t.Run(name, func(t *testing.T) {
			browsertest.NeedIsolation(t)
			n := startSecure(t, Config{Listen: c.listen, TURNTLSListen: c.turn})
			n.URL = "wss://127.0.0.1:443"
			offer, address := n.offer(t)
			assert.Equal(t, c.shared, address == "127.0.0.1:443", address)
			n.allocate(t, offer, address)

			_, err := signal.Dial(t.Context(), n.room("friday"), signal.Config{})
			assert.ErrorContains(t, err, "certificate", "a client checks whom it talks to")
			status, page := get(t, "http://127.0.0.1:443/")
			assert.Equal(t, http.StatusBadRequest, status)
			assert.Contains(t, page, "HTTPS server")
		})
	}
}

func TestRelaysOnTheSharedPortLeaveRoomForClientsAndOutlastItInADrain(t *testing.T) {
	n := startSecure(t, Config{Listen: anyPort, TURNTLSListen: anyPort, Limits: hub.Limits{ClientsPerAddress: 2}})
	offer, address := n.offer(t)
	require.Equal(t, n.address(), address)
	var clients []*turn.Client
	var relays []net.PacketConn
	for range 5 {
		client, relayed := n.allocate(t, offer, address)
		clients, relays = append(clients, client), append(relays, relayed)
	}
	n.offer(t)
	silent, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer silent.Close()

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		n.Shutdown(roomtest.Patience)
	}()
	require.NoError(t, silent.SetDeadline(time.Now().Add(roomtest.Patience)))
	_, _ = io.Copy(io.Discard, silent) // until the port closes
	for i, client := range clients {
		assert.NoError(t, client.CreatePermission(relays[0].LocalAddr()))
		assert.NoError(t, relays[i].Close())
	}
	<-drained
}

func TestVisitorsAreOfferedTheRelayByItsNameOrInTheirFamily(t *testing.T) {
	offered := func(ice ICE, visitor string) string {
		s := &Server{cfg: Config{ICE: ice}, relay: &relay.Server{Addr: netip.MustParseAddrPort("192.0.2.1:3478"), IPv6: netip.MustParseAddr("2001:db8::1")}}
		return strings.Join(s.relayURLs(hub.Visitor{Address: netip.MustParsePrefix(visitor), Host: "balancer.test"}), " ")
	}
	const byIPv4 = "stun:192.0.2.1:3478 turn:192.0.2.1:3478?transport=udp turn:192.0.2.1:3478?transport=tcp"
	assert.Equal(t, byIPv4, offered(ICE{}, "192.0.2.9/32"))
	assert.Equal(t, byIPv4+" "+strings.ReplaceAll(byIPv4, "192.0.2.1", "[2001:db8::1]"), offered(ICE{}, "2001:db8:9::/64"))
	assert.Equal(t, strings.ReplaceAll(byIPv4, "192.0.2.1", "east.test"), offered(ICE{Host: "east.test"}, "2001:db8:9::/64"))
}
