//go:build !js

package relay

import (
	"net"
	"net/netip"
	"strings"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

// addrOf returns a path as a client's address for pion. That has to be a plain
// *net.UDPAddr, but pion ignores the zone and hands it back with every answer. So
// the local end travels there, and nothing has to be remembered for each client.
func addrOf(p udppath.Path) *net.UDPAddr {
	addr := net.UDPAddrFromAddrPort(p.Remote)
	if p.Local.IsValid() {
		addr.Zone += "@" + p.Local.String()
	}
	return addr
}

// pathOf undoes addrOf.
func pathOf(addr net.Addr) udppath.Path {
	p := udppath.Path{Remote: connlimit.AddrPort(addr)}
	if udp, ok := addr.(*net.UDPAddr); ok {
		zone, local, _ := strings.Cut(udp.Zone, "@")
		p.Remote = netip.AddrPortFrom(p.Remote.Addr().WithZone(zone), p.Remote.Port())
		p.Local, _ = netip.ParseAddr(local)
	}
	return p
}
