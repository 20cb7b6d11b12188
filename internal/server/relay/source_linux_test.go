package relay

import (
	"net"
	"net/netip"
	"os/exec"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// addAddress gives the tests' namespace one more address.
func addAddress(t *testing.T, address string) netip.Addr {
	browsertest.NeedIsolation(t)
	require.NoError(t, exec.Command("ip", "address", "add", address, "dev", "lo").Run())
	t.Cleanup(func() { assert.NoError(t, exec.Command("ip", "address", "delete", address, "dev", "lo").Run()) })
	return network(address).Addr()
}

func listenOn(t *testing.T, addr netip.Addr) *net.UDPConn {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, 0)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(roomtest.Patience)))
	return conn
}

func sourceOfNext(t *testing.T, conn *net.UDPConn) netip.AddrPort {
	_, source, err := conn.ReadFrom(make([]byte, maxDatagram))
	require.NoError(t, err)
	return connlimit.AddrPort(source)
}

// Left to itself, the kernel would send all of these from the receiver's own address.
func TestPacketsLeaveFromTheAddressThatPlayersKnow(t *testing.T) {
	for name, c := range map[string]struct{ public, arrival, want string }{
		"a second address":                {"192.0.2.7", "192.0.2.7", "192.0.2.7"},
		"reached by another":              {"192.0.2.7", "10.0.0.7", "192.0.2.7"},
		"reached by IPv6":                 {"192.0.2.7", "2001:db8::7", "192.0.2.7"},
		"a floating address behind a NAT": {"198.51.100.7", "10.0.0.7", "10.0.0.7"},
	} {
		t.Run(name, func(t *testing.T) {
			browsertest.NeedIsolation(t)
			s, err := Start(Config{Listen: ":0", PublicIP: ip(c.public), Secret: secret, Allow: []netip.Prefix{network("192.0.2.0/24")}})
			require.NoError(t, err)
			defer s.Close()
			// The addresses come after the start, as floating ones may.
			addAddress(t, "192.0.2.7/32")
			addAddress(t, "10.0.0.7/32")
			addAddress(t, "2001:db8::7/128")
			s.Addr = netip.AddrPortFrom(ip(c.arrival), s.Addr.Port())
			home := ip(browsertest.Address)
			if s.Addr.Addr().Is6() {
				home = addAddress(t, "2001:db8::2/128")
			}

			conn := listenOn(t, home)
			_, err = conn.WriteToUDPAddrPort(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw, s.Addr)
			require.NoError(t, err)
			assert.Equal(t, s.Addr, sourceOfNext(t, conn))

			for _, conn := range []net.PacketConn{conn, dialTCP(t, s)} {
				relayed, peer := allocate(t, s, conn, member(1, "192.0.2.1")), listenOn(t, ip(browsertest.Address))
				_, err = relayed.WriteTo([]byte("a whole packet"), peer.LocalAddr())
				require.NoError(t, err)
				assert.Equal(t, ip(c.want), sourceOfNext(t, peer).Addr())
			}
		})
	}
}
