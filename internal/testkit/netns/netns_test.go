package netns

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

func listen(t *testing.T, h *Host, addr netip.Addr) (socket *net.UDPConn) {
	h.Do(func() (err error) {
		socket, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, 0)))
		return err
	})
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func addressOf(socket *net.UDPConn) netip.AddrPort {
	return netip.MustParseAddrPort(socket.LocalAddr().String())
}

// pass sends a packet to an address, and returns the source that receiver sees.
func pass(t *testing.T, sender *net.UDPConn, to netip.AddrPort, receiver *net.UDPConn, wait time.Duration) netip.AddrPort {
	_, err := sender.WriteToUDPAddrPort([]byte("hello"), to)
	require.NoError(t, err)
	require.NoError(t, receiver.SetReadDeadline(time.Now().Add(wait)))
	_, source, _ := receiver.ReadFromUDPAddrPort(make([]byte, 16))
	return source
}

const (
	patiently = time.Minute
	briefly   = 200 * time.Millisecond
)

func TestALineDelaysBothWaysInBothFamilies(t *testing.T) {
	testenv.Slow(t)
	internet := New(t)
	server := internet.Server(Line{Family: DualStack})
	home := internet.Home(HomeConfig{Line: Line{Delay: 40 * time.Millisecond, Family: DualStack}})
	for _, pair := range [][2]netip.Addr{{home.IPv4, server.IPv4}, {home.IPv6, server.IPv6}, {home.IPv4, internet.AddAddress(server)}} {
		near, far := listen(t, home.Host, pair[0]), listen(t, server, pair[1])
		began := time.Now()
		source := pass(t, near, addressOf(far), far, patiently)
		assert.Equal(t, addressOf(far), pass(t, far, source, near, patiently))
		assert.GreaterOrEqual(t, time.Since(began), 80*time.Millisecond)
	}
}

func TestOnlyAStrictNATChangesPortsAndNeitherLetsStrangersIn(t *testing.T) {
	testenv.Slow(t)
	internet := New(t)
	server := internet.Server(Line{})
	for nat, wantOnePort := range map[NAT]bool{Ordinary: true, Strict: false} {
		home := internet.Home(HomeConfig{NAT: nat})
		near := listen(t, home.Host, home.IPv4)
		seen := map[netip.AddrPort]bool{}
		for range 3 {
			far := listen(t, server, server.IPv4)
			source := pass(t, near, addressOf(far), far, patiently)
			assert.Equal(t, home.Router.IPv4, source.Addr())
			assert.Zero(t, pass(t, listen(t, server, server.IPv4), source, near, briefly))
			seen[source] = true
		}
		assert.Equal(t, wantOnePort, len(seen) == 1)
	}
}

func TestAHomeMovesAndItsFirewallDrops(t *testing.T) {
	testenv.Slow(t)
	internet := New(t)
	server := internet.Server(Line{})
	far := listen(t, server, server.IPv4)
	home := internet.Home(HomeConfig{})
	spare := home.AddSpareAddress()
	before := home.Router.IPv4
	home.Move(HomeConfig{})
	assert.Contains(t, home.Sh("ip address"), spare.String())

	near := listen(t, home.Host, home.IPv4)
	home.Router.Drop("meta l4proto udp")
	assert.Zero(t, pass(t, near, addressOf(far), far, briefly))
	home.Router.DropNothing()
	assert.Equal(t, home.Router.IPv4, pass(t, near, addressOf(far), far, patiently).Addr())
	assert.NotEqual(t, before, home.Router.IPv4)
}
