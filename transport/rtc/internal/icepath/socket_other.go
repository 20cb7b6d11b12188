//go:build !unix && !js

package icepath

import (
	"net"
	"net/netip"
)

// systemSocket reads and writes as package net does.
type systemSocket struct{ conn *net.UDPConn }

func newSystemSocket(conn *net.UDPConn) Socket { return systemSocket{conn} }

func (s systemSocket) ReadFromAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	return s.conn.ReadFromUDPAddrPort(buffer)
}

func (s systemSocket) WriteToAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	return s.conn.WriteToUDPAddrPort(datagram, to)
}
