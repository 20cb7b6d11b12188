package netns

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// Family says which versions of IP a line carries.
type Family uint8

// The families. The default is IPv4.
const (
	IPv4 Family = iota
	IPv6
	DualStack
)

// Line describes the connection of a server or a home to the internet.
type Line struct {
	// Delay is added in each direction, so 75 ms makes a round trip of 150 ms.
	Delay  time.Duration
	Family Family
}

// Internet routes between its lines, and silently drops what is for any other
// address. Only the test's goroutine may call its methods.
type Internet struct {
	tb     testing.TB
	core   *Host
	serial byte // the last number given to a line or an address
}

// New returns an internet with nothing on it, which lasts until the test ends.
func New(tb testing.TB) *Internet {
	tb.Helper()
	for _, tool := range []string{"ip", "nft", "nsenter"} {
		testenv.Tool(tb, tool)
	}
	core := newHost(tb)
	core.Sh(forwarding + `
		ip route add blackhole default
		ip -6 route add blackhole default`)
	return &Internet{tb: tb, core: core}
}

const forwarding = `
	echo 1 > /proc/sys/net/ipv4/ip_forward
	echo 1 > /proc/sys/net/ipv6/conf/all/forwarding`

// Server returns a new host with public addresses on its interface "wan", and no
// firewall. The first one has 198.51.100.1 or 2001:db8:1::1, or both.
func (n *Internet) Server(line Line) *Host {
	n.tb.Helper()
	h := newHost(n.tb)
	h.number = n.nextNumber()
	connect(n.tb, n.core, h.lineName(), h, "wan", line.Delay)
	if line.Family != IPv6 {
		h.IPv4 = n.route4(h, h.number)
		h.Sh("ip route add default dev wan")
	}
	if line.Family != IPv4 {
		h.IPv6 = netip.MustParseAddr(fmt.Sprintf("2001:db8:%d::1", h.number))
		n.core.Sh("ip -6 route add 2001:db8:%d::/48 dev %s", h.number, h.lineName())
		h.Sh("ip address add %s/128 dev wan; ip -6 route add default dev wan", h.IPv6)
	}
	return h
}

// AddAddress gives a server one more public IPv4 address, as a floating address
// does. Packets leave from the first one unless a socket chooses.
func (n *Internet) AddAddress(server *Host) netip.Addr {
	n.tb.Helper()
	return n.route4(server, n.nextNumber())
}

func (n *Internet) route4(h *Host, number byte) netip.Addr {
	addr := netip.AddrFrom4([4]byte{198, 51, 100, number})
	n.core.Sh("ip route add %s/32 dev %s", addr, h.lineName())
	h.Sh("ip address add %s/32 dev wan", addr)
	return addr
}

func (n *Internet) nextNumber() byte {
	require.Less(n.tb, n.serial, byte(254), "the internet has run out of addresses")
	n.serial++
	return n.serial
}
