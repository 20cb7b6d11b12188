package netns

import (
	"fmt"
	"net/netip"
)

// NAT is the way in which a router chooses public IPv4 ports. Either kind lets in
// only replies, and so does the router's IPv6 firewall.
type NAT uint8

const (
	// Ordinary keeps a socket's port for every destination, so STUN is enough.
	Ordinary NAT = iota
	// Strict shows each destination another port, so two of them need TURN.
	Strict
)

// HomeConfig describes a home's network.
type HomeConfig struct {
	Line
	NAT NAT
}

// Home is a machine on a private network, behind a router of its own.
type Home struct {
	*Host
	// Router has the home's public IPv4 address, and the interfaces "wan" and "lan".
	Router *Host

	internet *Internet
	spares   int
}

// Home returns a new home. Its machine's interface is "eth0".
func (n *Internet) Home(cfg HomeConfig) *Home {
	n.tb.Helper()
	h := &Home{Host: newHost(n.tb), internet: n}
	h.plugIn(h.newRouter(cfg))
	return h
}

// Move takes the machine to another network, as from Wi-Fi to a phone's hotspot:
// it loses its addresses and gets new ones, and nobody else is told.
func (h *Home) Move(cfg HomeConfig) {
	h.tb.Helper()
	router := h.newRouter(cfg)
	h.Sh("ip link delete eth0")
	h.plugIn(router)
}

// Renumber gives the router another public IPv4 address, as a provider does when a
// line reconnects. The machine sees no change, but its connections are dead.
func (h *Home) Renumber() {
	h.tb.Helper()
	// Masquerading forgets its connections when their address goes. The route would
	// go with the last address, so the new one comes first.
	old := h.Router.IPv4
	h.Router.IPv4 = h.internet.AddAddress(h.Router)
	h.Router.Sh("ip address delete %s/32 dev wan", old)
}

// AddSpareAddress gives the machine one more interface, whose private address
// leads nowhere, as that of a container bridge or an idle VPN does.
func (h *Home) AddSpareAddress() netip.Addr {
	h.tb.Helper()
	h.spares++
	addr := netip.AddrFrom4([4]byte{10, h.Router.number, byte(h.spares), 1})
	h.Sh(`
		ip link add spare%[1]d type veth peer name unused%[1]d
		ip address add %[2]s/24 dev spare%[1]d
		ip link set unused%[1]d up
		ip link set spare%[1]d up`, h.spares, addr)
	return addr
}

func (h *Home) newRouter(cfg HomeConfig) *Host {
	masquerade := "masquerade"
	if cfg.NAT == Strict {
		masquerade += " fully-random"
	}
	router := h.internet.Server(cfg.Line)
	router.Sh(forwarding+`
		nft 'table inet home {
			chain out     { type nat hook postrouting priority srcnat; oifname wan meta nfproto ipv4 %s; }
			chain in      { type filter hook input priority filter; iifname wan drop; }
			chain through { type filter hook forward priority filter; iifname wan ct state new drop; }
		}'`, masquerade)
	return router
}

func (h *Home) plugIn(router *Host) {
	h.Router, h.IPv4, h.IPv6 = router, netip.Addr{}, netip.Addr{}
	router.Sh("ip link add lan type veth peer name eth0 netns %s; ip link set lan up", h.path())
	h.Sh("ip link set eth0 up")
	if router.IPv4.IsValid() {
		h.IPv4 = h.joinLAN(fmt.Sprintf("192.168.%d.", router.number), 24)
	}
	if router.IPv6.IsValid() {
		h.IPv6 = h.joinLAN(fmt.Sprintf("2001:db8:%d:1::", router.number), 64)
	}
}

// joinLAN gives the router the first address of a network, and the machine the second.
func (h *Home) joinLAN(network string, bits int) netip.Addr {
	h.Router.Sh("ip address add %s1/%d dev lan", network, bits)
	h.Sh("ip address add %[1]s2/%[2]d dev eth0; ip route add default via %[1]s1", network, bits)
	return netip.MustParseAddr(network + "2")
}
