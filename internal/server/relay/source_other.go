//go:build !linux && !js

package relay

import (
	"net"
	"net/netip"
)

// On these systems the kernel chooses the source of each datagram, so a server on
// a second address has to listen on that address.

const controlSize = 0

func reportArrivals(*net.UDPConn) error { return nil }
func arrivedAt([]byte) netip.Addr       { return netip.Addr{} }
func leaveFrom(netip.Addr) []byte       { return nil }
