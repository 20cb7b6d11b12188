package udppath

import (
	"cmp"
	"net"
	"net/netip"

	"golang.org/x/sys/unix"
)

// ControlSize holds what the kernel says of one datagram.
const ControlSize = 128

// ReportArrivals makes the kernel say at which address each datagram arrives.
func ReportArrivals(conn *net.UDPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var refused error
	err = raw.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1) // an IPv4 socket has no such option
	})
	return cmp.Or(err, refused)
}

// arrivedAt returns the address of this machine that a datagram was sent to, or zero.
func arrivedAt(control []byte) netip.Addr {
	for len(control) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return netip.Addr{}
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[4:])) // after the interface's index
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			return netip.AddrFrom16([16]byte(data)).Unmap()
		}
		control = rest
	}
	return netip.Addr{}
}

// leaveFrom returns the control message that gives a datagram this source. The
// zero address leaves the choice to the kernel.
func leaveFrom(source netip.Addr) []byte {
	switch {
	case source.Is4():
		return unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: source.As4()})
	case source.Is6():
		return unix.PktInfo6(&unix.Inet6Pktinfo{Addr: source.As16()})
	}
	return nil
}
