//go:build !js

package relay

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/instep-netcode/instep/internal/server/connlimit"
)

// path is the two ends of a datagram's way.
type path struct {
	remote netip.AddrPort
	local  netip.Addr // zero leaves the choice to the kernel
}

// addr returns the path as a client's address for pion. That has to be a plain
// *net.UDPAddr, but pion ignores the zone and hands it back with every answer. So
// the local end travels there, and nothing has to be remembered for each client.
func (p path) addr() *net.UDPAddr {
	addr := net.UDPAddrFromAddrPort(p.remote)
	if p.local.IsValid() {
		addr.Zone += "@" + p.local.String()
	}
	return addr
}

// pathOf undoes addr.
func pathOf(addr net.Addr) path {
	p := path{remote: connlimit.AddrPort(addr)}
	if udp, ok := addr.(*net.UDPAddr); ok {
		zone, local, _ := strings.Cut(udp.Zone, "@")
		p.remote = netip.AddrPortFrom(p.remote.Addr().WithZone(zone), p.remote.Port())
		p.local, _ = netip.ParseAddr(local)
	}
	return p
}

// readDatagram fails only if conn is closed or past its deadline. pion gives up
// a socket at its first error, and on Windows a long datagram is one.
func readDatagram(conn *net.UDPConn, data, control []byte) (int, path, error) {
	for {
		n, controlled, _, from, err := conn.ReadMsgUDPAddrPort(data, control)
		if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, path{}, err
		}
		if err == nil {
			return n, path{netip.AddrPortFrom(from.Addr().Unmap(), from.Port()), arrivedAt(control[:controlled])}, nil
		}
	}
}

func writeDatagram(conn *net.UDPConn, data []byte, p path) (int, error) {
	control := leaveFrom(p.local)
	if control == nil {
		return conn.WriteToUDPAddrPort(data, p.remote)
	}
	n, _, err := conn.WriteMsgUDPAddrPort(data, control, p.remote)
	return n, err
}
