//go:build !js

package relay

import (
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

// socket is one relay's. It drops what the policy or a quota does not allow.
type socket struct {
	*net.UDPConn
	allocator *allocator
	port      uint16
	accounts  []*account
	bindings  atomic.Int32
	source    atomic.Pointer[netip.Addr] // of packets to other machines, if not the kernel's choice
}

func (s *socket) WriteTo(data []byte, addr net.Addr) (int, error) {
	a := s.allocator
	to, permitted := a.outward(connlimit.AddrPort(addr))
	if !s.pass(permitted, len(data)) {
		return len(data), nil
	}
	p := udppath.Path{Remote: to}
	if source := s.source.Load(); source != nil && to.Addr() != a.local {
		p.Local = *source
	}
	return p.On(s.UDPConn).Write(data)
}

func (s *socket) ReadFrom(data []byte) (int, net.Addr, error) {
	a := s.allocator
	for {
		n, p, err := udppath.Read(s.UDPConn, data, nil)
		if err != nil {
			return 0, nil, err
		}
		from, permitted := a.inward(p.Remote)
		if s.pass(permitted, n) {
			return n, net.UDPAddrFromAddrPort(from), nil
		}
	}
}

// pass decides on a packet and counts it. Headers count, so that empty packets
// are not free.
func (s *socket) pass(permitted bool, bytes int) bool {
	const headers = 28
	c := &s.allocator.counters
	switch {
	case !permitted:
		c.forbidden.Add(1)
	case !spend(s.accounts, bytes+headers, time.Now()):
		c.overRate.Add(1)
	default:
		c.bytes.Add(uint64(bytes))
		return true
	}
	return false
}

func (s *socket) Close() error {
	a := s.allocator
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sockets[s.port] == s {
		delete(a.sockets, s.port)
		a.ledger.close(s.accounts)
	}
	return s.UDPConn.Close()
}
