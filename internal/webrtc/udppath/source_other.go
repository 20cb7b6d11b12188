//go:build !linux && !js

package udppath

import (
	"net"
	"net/netip"
)

// On these systems the kernel chooses the source of each datagram, so a server on
// a second address has to listen on that address.

// ControlSize is the room that Read needs for what the kernel says of a datagram.
const ControlSize = 0

// ReportArrivals does nothing here.
func ReportArrivals(*net.UDPConn) error { return nil }

func arrivedAt([]byte) netip.Addr { return netip.Addr{} }
func leaveFrom(netip.Addr) []byte { return nil }
