//go:build !js

// Package udppath lets a socket that listens on every address answer from the one
// that was asked, since a client's NAT drops anything else.
package udppath

import (
	"errors"
	"net"
	"net/netip"
	"os"
)

// Path is the two ends of a datagram's way.
type Path struct {
	Remote netip.AddrPort
	Local  netip.Addr // zero leaves the choice to the kernel
}

// Read fails only if conn is closed or past its deadline. pion gives up
// a socket at its first error, and on Windows a long datagram is one.
func Read(conn *net.UDPConn, data, control []byte) (int, Path, error) {
	for {
		n, controlled, _, from, err := conn.ReadMsgUDPAddrPort(data, control)
		if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, Path{}, err
		}
		if err == nil {
			return n, Path{netip.AddrPortFrom(from.Addr().Unmap(), from.Port()), arrivedAt(control[:controlled])}, nil
		}
	}
}

// Writer sends datagrams by one path, and allocates nothing.
type Writer struct {
	conn    *net.UDPConn
	remote  netip.AddrPort
	control []byte
}

// On returns the writer that sends by p from conn.
func (p Path) On(conn *net.UDPConn) Writer { return Writer{conn, p.Remote, leaveFrom(p.Local)} }

// Write sends one datagram.
func (w Writer) Write(data []byte) (int, error) {
	if w.control == nil {
		return w.conn.WriteToUDPAddrPort(data, w.remote)
	}
	n, _, err := w.conn.WriteMsgUDPAddrPort(data, w.control, w.remote)
	return n, err
}
