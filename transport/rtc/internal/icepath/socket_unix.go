//go:build unix

package icepath

import (
	"cmp"
	"net"
	"net/netip"
	"sync"
	"syscall"
)

// systemSocket drops a datagram for which the system has no room. Package net
// would wait for a slow uplink to drain, on the game's goroutine.
type systemSocket struct {
	conn *net.UDPConn
	raw  syscall.RawConn

	mu       sync.Mutex
	send     func(fd uintptr) // made once, so that a write allocates nothing
	datagram []byte
	to       netip.AddrPort
	sockaddr syscall.Sockaddr // the system's form of to
	err      error
}

func newSystemSocket(conn *net.UDPConn) Socket {
	s := &systemSocket{conn: conn}
	s.raw, _ = conn.SyscallConn() // it fails only for a nil conn
	s.send = func(fd uintptr) { s.err = syscall.Sendto(int(fd), s.datagram, 0, s.sockaddr) }
	return s
}

func (s *systemSocket) ReadFromAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	return s.conn.ReadFromUDPAddrPort(buffer)
}

func (s *systemSocket) WriteToAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if to != s.to {
		s.to, s.sockaddr = to, sockaddrOf(to)
	}
	s.datagram = datagram
	err := s.raw.Control(s.send)
	return len(datagram), cmp.Or(err, s.err)
}

func sockaddrOf(to netip.AddrPort) syscall.Sockaddr {
	addr := to.Addr().Unmap()
	if addr.Is4() {
		return &syscall.SockaddrInet4{Addr: addr.As4(), Port: int(to.Port())}
	}
	// A link-local address needs no zone here: the socket is bound to its interface.
	return &syscall.SockaddrInet6{Addr: addr.As16(), Port: int(to.Port())}
}
