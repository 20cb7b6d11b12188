//go:build !js

package relay

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport"
)

var secret = []byte("the relay's secret")

func start(t *testing.T, cfg Config) *Server {
	cfg.Listen, cfg.Secret = "127.0.0.1:0", secret
	s, err := Start(cfg)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

type login struct{ username, password string }

func member(peer transport.Peer, address string) login {
	username, password := Credentials(secret, "friday", peer, connlimit.Block(ip(address)), time.Now().Add(time.Hour))
	return login{username, password}
}

func listenUDP(t *testing.T) net.PacketConn {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func dialTCP(t *testing.T, s *Server) net.PacketConn {
	conn, err := net.Dial("tcp", s.Addr.String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return turn.NewSTUNConn(conn)
}

func client(t *testing.T, s *Server, conn net.PacketConn, l login, changes ...func(*turn.ClientConfig)) *turn.Client {
	cfg := &turn.ClientConfig{
		STUNServerAddr: s.Addr.String(), TURNServerAddr: s.Addr.String(), Conn: conn, Username: l.username, Password: l.password,
		LoggerFactory: &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
	}
	for _, change := range changes {
		change(cfg)
	}
	c, err := turn.NewClient(cfg)
	require.NoError(t, err)
	require.NoError(t, c.Listen())
	t.Cleanup(c.Close)
	return c
}

func allocate(t *testing.T, s *Server, conn net.PacketConn, l login) net.PacketConn {
	relayed, err := client(t, s, conn, l).Allocate()
	require.NoError(t, err)
	t.Cleanup(func() { _ = relayed.Close() })
	return relayed
}

// exchange requires that a packet passes each way, with the right source.
func exchange(t *testing.T, a, b net.PacketConn) {
	for _, pair := range [][2]net.PacketConn{{a, b}, {b, a}} {
		from, to := pair[0], pair[1]
		_, err := to.WriteTo([]byte("opens the way back"), from.LocalAddr())
		require.NoError(t, err)
		_, err = from.WriteTo([]byte("a whole packet"), to.LocalAddr())
		require.NoError(t, err)
		require.NoError(t, to.SetReadDeadline(time.Now().Add(roomtest.Patience)))
		for buffer := make([]byte, maxDatagram); ; {
			n, source, err := to.ReadFrom(buffer)
			require.NoError(t, err)
			require.Equal(t, from.LocalAddr().String(), source.String())
			if string(buffer[:n]) == "a whole packet" {
				break
			}
		}
	}
}

func TestSTUNTellsAnyoneTheirAddressAfterAnyGarbage(t *testing.T) {
	s, conn := start(t, Config{}), listenUDP(t)
	garbage := rand.NewChaCha8([32]byte{})
	for size := 0; size < 4000; size += 97 {
		datagram := make([]byte, size)
		_, _ = garbage.Read(datagram)
		_, err := conn.WriteTo(datagram, net.UDPAddrFromAddrPort(s.Addr))
		require.NoError(t, err)
	}
	mapped, err := client(t, s, conn, login{}).SendBindingRequest()
	require.NoError(t, err)
	assert.Equal(t, conn.LocalAddr().String(), mapped.String())
}

func TestClientsOnUDPAndTCPReachEachOthersRelays(t *testing.T) {
	s := start(t, Config{Ports: PortRange{20_000, 29_999}})
	a, b := allocate(t, s, listenUDP(t), member(1, "192.0.2.1")), allocate(t, s, dialTCP(t, s), member(2, "192.0.2.2"))
	exchange(t, a, b)
	assert.InDelta(t, 25_000, connlimit.AddrPort(a.LocalAddr()).Port(), 5000)
	assert.Equal(t, 2, s.Stats().Relays)
	assert.Positive(t, s.Stats().Bytes)

	s.Close()
	roomtest.Until(t, "the relays are closed", func() bool { return s.Stats().Relays == 0 })
}

func TestAClientThatAsksForAnIPv6RelayReachesIPv4Ones(t *testing.T) {
	s := start(t, Config{})
	other := allocate(t, s, listenUDP(t), member(1, "192.0.2.1"))
	askForIPv6 := func(cfg *turn.ClientConfig) { cfg.RequestedAddressFamily = turn.RequestedAddressFamilyIPv6 }
	l := member(2, "2001:db8::2")
	for _, conn := range []net.PacketConn{listenUDP(t), dialTCP(t, s)} {
		_, err := client(t, s, conn, login{l.username, "guess"}, askForIPv6).Allocate()
		assert.ErrorContains(t, err, "401", "a forged request is not signed again")
	}
	for _, conn := range []net.PacketConn{listenUDP(t), dialTCP(t, s)} {
		relayed, err := client(t, s, conn, l, askForIPv6).Allocate()
		require.NoError(t, err)
		exchange(t, relayed, other)
		require.NoError(t, relayed.Close())
		require.NoError(t, other.Close())
		other = allocate(t, s, listenUDP(t), member(1, "192.0.2.1"))
	}
}

func TestAnAllowedNetworkIsRelayedToWithinTheRate(t *testing.T) {
	s := start(t, Config{Allow: []netip.Prefix{network("127.0.0.1/32")}, Quotas: Quotas{Peer: Quota{Rate: 2000}}})
	relayed, peer := allocate(t, s, listenUDP(t), member(1, "192.0.2.1")), listenUDP(t)
	exchange(t, relayed, peer)
	roomtest.Until(t, "packets are dropped", func() bool {
		_, err := relayed.WriteTo(make([]byte, 1000), peer.LocalAddr())
		return assert.NoError(t, err) && s.Stats().OverRate > 0
	})
}

func TestAPermissionForAForbiddenAddressIsGrantedButNoPacketPasses(t *testing.T) {
	s, service := start(t, Config{}), listenUDP(t)
	neighbour := listenUDP(t)
	for i, conn := range []net.PacketConn{listenUDP(t), dialTCP(t, s)} {
		c := client(t, s, conn, member(transport.Peer(i+1), "192.0.2.1"))
		relayed, err := c.Allocate()
		require.NoError(t, err)
		require.NoError(t, c.CreatePermission(&net.UDPAddr{IP: net.IP{10, 0, 0, 1}, Port: 9}))

		// The first packets go as indications, and the later ones on a channel.
		const packets = 20
		before := s.Stats().Forbidden
		for range packets {
			_, err = relayed.WriteTo([]byte("outwards"), service.LocalAddr())
			require.NoError(t, err)
			_, err = service.WriteTo([]byte("inwards"), relayed.LocalAddr())
			require.NoError(t, err)
			time.Sleep(time.Millisecond)
		}
		roomtest.Until(t, "all are dropped", func() bool { return s.Stats().Forbidden == before+2*packets })
	}
	assert.Zero(t, s.Stats().Bytes)

	_, err := neighbour.WriteTo([]byte("the first to arrive"), service.LocalAddr())
	require.NoError(t, err)
	buffer := make([]byte, maxDatagram)
	n, _, err := service.ReadFrom(buffer)
	require.NoError(t, err)
	assert.Equal(t, "the first to arrive", string(buffer[:n]))
}

func TestOnlyCurrentCredentialsOpenARelay(t *testing.T) {
	s, good := start(t, Config{}), member(1, "192.0.2.1")
	var expired, foreign login
	expired.username, expired.password = Credentials(secret, "friday", 1, netip.Prefix{}, time.Now().Add(-time.Minute))
	foreign.username, foreign.password = Credentials([]byte("another"), "friday", 1, netip.Prefix{}, time.Now().Add(time.Hour))
	for _, l := range []login{expired, foreign, {good.username, "guess"}, {"9" + good.username, good.password}, {"guest", "guest"}} {
		_, err := client(t, s, listenUDP(t), l).Allocate()
		assert.ErrorContains(t, err, "401", l.username)
	}
	_, err := client(t, s, dialTCP(t, s), good).AllocateTCP()
	assert.ErrorContains(t, err, "508", "relays carry UDP only")
	assert.Zero(t, s.Stats().Relays)
}

func TestQuotasOfRelaysRefuseUntilOneIsClosed(t *testing.T) {
	s := start(t, Config{Quotas: Quotas{Peer: Quota{Relays: 1}, Address: Quota{Relays: 2}, Server: Quota{Relays: 3}}})
	var last net.PacketConn
	for _, step := range [][2]login{
		{member(1, "192.0.2.1"), member(1, "192.0.2.9")},
		{member(2, "192.0.2.1"), member(3, "192.0.2.1")},
		{member(4, "192.0.2.2"), member(5, "192.0.2.3")},
	} {
		last = allocate(t, s, listenUDP(t), step[0])
		_, err := client(t, s, listenUDP(t), step[1]).Allocate()
		require.ErrorContains(t, err, "486")
	}
	require.NoError(t, last.Close())
	roomtest.Until(t, "the relay is closed", func() bool { return s.Stats().Relays == 2 })
	allocate(t, s, listenUDP(t), member(5, "192.0.2.3"))
}

func TestARelayWithTooManyBindingsIsClosed(t *testing.T) {
	s := start(t, Config{})
	a, b := allocate(t, s, listenUDP(t), member(1, "192.0.2.1")), allocate(t, s, listenUDP(t), member(2, "192.0.2.2"))
	exchange(t, a, b)
	s.allocator.bound(a.LocalAddr(), maxBindings) // on top of those that pion has reported
	roomtest.Until(t, "the relay is closed", func() bool { return s.Stats().Relays == 1 })
}

func TestDrainingKeepsRelaysInUseAndOpensNone(t *testing.T) {
	s := start(t, Config{})
	a, b := allocate(t, s, listenUDP(t), member(1, "192.0.2.1")), allocate(t, s, listenUDP(t), member(2, "192.0.2.2"))
	over, cancel := context.WithCancel(t.Context())
	cancel()
	s.Drain(over)
	exchange(t, a, b)
	_, err := client(t, s, listenUDP(t), member(3, "192.0.2.3")).Allocate()
	assert.Error(t, err)

	require.NoError(t, a.Close())
	require.NoError(t, b.Close())
	s.Drain(t.Context())
	assert.Zero(t, s.Stats().Relays)
}
