//go:build !js

package relay

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"

	"github.com/instep-netcode/instep/internal/server/connlimit"
)

const (
	maxDatagram = 1600
	maxBindings = 256 // permissions and channels of one relay, which pion does not bound
	portTries   = 64
)

var (
	errUnsupported = errors.New("only plain UDP relays of the server's address family are offered")
	errQuota       = errors.New("a quota of relays is used up")
)

// allocator opens the sockets of relays, and is the last word on what passes
// through them. TURN's own permissions are all granted, and decide nothing: they
// go by IP address alone, which cannot tell another relay here from any other
// service on this machine. A refusal would also hold up the client, since pion
// asks again in each round of checks, and checks nothing else meanwhile.
type allocator struct {
	bind     netip.Addr // where the sockets are opened
	public   netip.Addr // where players see them
	local    netip.Addr // where they reach each other, since a cloud's NAT may not loop back
	ports    PortRange
	policy   policy
	counters counters

	mu       sync.RWMutex
	ledger   ledger
	sockets  map[uint16]*socket
	draining bool
}

type counters struct{ bytes, overRate, forbidden, overQuota atomic.Uint64 }

func (*allocator) Validate() error { return nil }

func (*allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errUnsupported
}

func (*allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errUnsupported }

func (a *allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if request.UserID == "" || request.RequestedPort != 0 || (request.Network == "udp4") != a.public.Is4() {
		return nil, nil, errUnsupported
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.draining || !a.ledger.hasRoom(request.UserID) {
		return nil, nil, errQuota
	}
	conn, err := a.listen(request.Network)
	if err != nil {
		return nil, nil, err
	}
	s := &socket{UDPConn: conn, allocator: a, port: connlimit.AddrPort(conn.LocalAddr()).Port(), accounts: a.ledger.open(request.UserID)}
	a.sockets[s.port] = s
	return s, net.UDPAddrFromAddrPort(netip.AddrPortFrom(a.public, s.port)), nil
}

// listen opens a free port of the range. a.mu is held.
func (a *allocator) listen(network string) (conn *net.UDPConn, err error) {
	size := int(a.ports.Last-a.ports.First) + 1
	start := rand.N(size)
	err = errors.New("all are in use")
	for i, tries := 0, 0; i < size && tries < portTries; i++ {
		port := a.ports.First + uint16((start+i)%size)
		if a.sockets[port] != nil {
			continue
		}
		tries++
		if conn, err = net.ListenUDP(network, net.UDPAddrFromAddrPort(netip.AddrPortFrom(a.bind, port))); err == nil {
			return conn, nil
		}
	}
	return nil, fmt.Errorf("no relay port from %d to %d: %w", a.ports.First, a.ports.Last, err)
}

// admit lets pion refuse an allocation with TURN's own code for a spent quota.
func (a *allocator) admit(user, _ string, _ net.Addr) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	ok := !a.draining && a.ledger.hasRoom(user)
	if !ok {
		a.counters.overQuota.Add(1)
	}
	return ok
}

// route returns the address to use for a peer, if packets may pass. A relay of
// this server, which the caller knows at from, is given at to.
func (a *allocator) route(peer netip.AddrPort, from, to netip.Addr) (netip.AddrPort, bool) {
	if peer.Addr() == from && a.socket(peer.Port()) != nil {
		return netip.AddrPortFrom(to, peer.Port()), true
	}
	return peer, a.policy.permits(peer.Addr())
}

func (a *allocator) socket(port uint16) *socket {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.sockets[port]
}

// bound counts a relay's permissions and channels, and ends one with too many.
// It runs under pion's locks, so it leaves the cleaning up to pion's read loop.
func (a *allocator) bound(relay net.Addr, change int32) {
	if s := a.socket(connlimit.AddrPort(relay).Port()); s != nil && s.bindings.Add(change) > maxBindings {
		_ = s.SetReadDeadline(time.Now())
	}
}

func (a *allocator) events() turn.EventHandler {
	return turn.EventHandler{
		OnPermissionCreated: func(_, _ net.Addr, _, _, _ string, relay net.Addr, _ net.IP) { a.bound(relay, 1) },
		OnPermissionDeleted: func(_, _ net.Addr, _, _, _ string, relay net.Addr, _ net.IP) { a.bound(relay, -1) },
		OnChannelCreated:    func(_, _ net.Addr, _, _, _ string, relay, _ net.Addr, _ uint16) { a.bound(relay, 1) },
		OnChannelDeleted:    func(_, _ net.Addr, _, _, _ string, relay, _ net.Addr, _ uint16) { a.bound(relay, -1) },
	}
}

// socket is one relay's. It drops what the policy or a quota does not allow.
type socket struct {
	*net.UDPConn
	allocator *allocator
	port      uint16
	accounts  []*account
	bindings  atomic.Int32
}

func (s *socket) WriteTo(data []byte, addr net.Addr) (int, error) {
	a := s.allocator
	if to, ok := a.route(connlimit.AddrPort(addr), a.public, a.local); s.pass(ok, len(data)) {
		return s.WriteToUDPAddrPort(data, to)
	}
	return len(data), nil
}

func (s *socket) ReadFrom(data []byte) (int, net.Addr, error) {
	a := s.allocator
	for {
		n, addr, err := readDatagram(s.UDPConn, data)
		if err != nil {
			return 0, nil, err
		}
		if from, ok := a.route(addr, a.local, a.public); s.pass(ok, n) {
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
