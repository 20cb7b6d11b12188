//go:build !js

package relay

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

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
// service on this machine. A refusal would also hold up a client that uses pion's
// own gathering, which asks again in each round and checks nothing else meanwhile.
type allocator struct {
	bind   netip.Addr // where the sockets are opened
	public netip.Addr // where players see them
	local  netip.Addr // where they reach each other, since a cloud's NAT may not loop back
	ports  PortRange
	// Where players see the sequencers' port, and where the relays reach it.
	seen, reached netip.AddrPort

	policy   atomic.Pointer[policy]
	survey   rate.Sometimes // of this machine's addresses
	counters counters

	mu       sync.RWMutex
	ledger   ledger
	sockets  map[uint16]*socket
	draining bool
}

type counters struct{ bytes, overRate, forbidden, overQuota atomic.Uint64 }

func newAllocator(cfg Config, bound netip.Addr) (*allocator, error) {
	own := interfaceAddrs()
	public, err := publicAddr(cfg.PublicIP.Unmap(), bound, own)
	if err != nil {
		return nil, err
	}
	a := &allocator{
		bind:    bound,
		public:  public,
		local:   bound,
		ports:   cfg.Ports,
		survey:  rate.Sometimes{Interval: time.Second},
		sockets: map[uint16]*socket{},
		ledger: ledger{accounts: map[string]*account{}, quotas: Quotas{
			Peer:    cfg.Quotas.Peer.or(DefaultQuotas.Peer),
			Address: cfg.Quotas.Address.or(DefaultQuotas.Address),
			Server:  cfg.Quotas.Server.or(DefaultQuotas.Server),
		}},
	}
	a.policy.Store(&policy{allow: cfg.Allow, deny: cfg.Deny, public: public, own: own})
	if bound.IsUnspecified() {
		a.bind, a.local = netip.IPv6Unspecified(), netip.IPv6Loopback()
		if public.Is4() {
			a.bind, a.local = netip.IPv4Unspecified(), netip.AddrFrom4([4]byte{127, 0, 0, 1})
		}
	}
	if n := cfg.Sequencers; n.Public.IsValid() {
		a.seen, a.reached = n.Public, netip.AddrPortFrom(n.Bound, n.Public.Port())
		if n.Bound.IsUnspecified() {
			a.reached = netip.AddrPortFrom(a.local, n.Public.Port())
		}
	}
	return a, nil
}

func (*allocator) Validate() error { return nil }

func (*allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errUnsupported
}

func (*allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errUnsupported }

func (a *allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if request.UserID == "" || request.RequestedPort != 0 || (request.Network == "udp4") != a.public.Is4() {
		return nil, nil, errUnsupported
	}
	a.survey.Do(a.findOwnAddrs)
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

// findOwnAddrs catches up with addresses that came or went, as floating ones do.
func (a *allocator) findOwnAddrs() {
	current := *a.policy.Load()
	if own := interfaceAddrs(); own != nil {
		current.own = own
		a.policy.Store(&current)
	}
}

// chooseSource makes a new relay's packets leave from the public address, which
// need not be the machine's first. Behind a cloud's NAT no interface has it, but
// the address at which the relay's client arrived stands for it.
func (a *allocator) chooseSource(client, server, relay net.Addr) {
	source := pathOf(client).Local
	if !source.IsValid() {
		source = connlimit.AddrPort(server).Addr()
	}
	if slices.Contains(a.policy.Load().own, a.public) {
		source = a.public
	}
	s := a.socket(connlimit.AddrPort(relay).Port())
	if s != nil && a.bind.IsUnspecified() && source.IsGlobalUnicast() && source.Is4() == a.public.Is4() {
		s.source.Store(&source)
	}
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

// outward returns where a client's packet for a peer goes, if it may pass.
func (a *allocator) outward(peer netip.AddrPort) (netip.AddrPort, bool) {
	if peer.IsValid() && peer == a.seen {
		return a.reached, true
	}
	return a.route(peer, a.public, a.local)
}

// inward returns the address at which a client knows a packet's source, if it may pass.
func (a *allocator) inward(source netip.AddrPort) (netip.AddrPort, bool) {
	if source.IsValid() && source == a.reached {
		return a.seen, true
	}
	return a.route(source, a.local, a.public)
}

// route returns the address to use for a peer, if packets may pass. A relay of
// this server, which the caller knows at from, is given at to.
func (a *allocator) route(peer netip.AddrPort, from, to netip.Addr) (netip.AddrPort, bool) {
	if peer.Addr() == from && a.socket(peer.Port()) != nil {
		return netip.AddrPortFrom(to, peer.Port()), true
	}
	return peer, a.policy.Load().permits(peer.Addr())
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
		OnAllocationCreated: func(client, server net.Addr, _, _, _ string, relay net.Addr, _ int) {
			a.chooseSource(client, server, relay)
		},
		OnPermissionCreated: func(_, _ net.Addr, _, _, _ string, relay net.Addr, _ net.IP) { a.bound(relay, 1) },
		OnPermissionDeleted: func(_, _ net.Addr, _, _, _ string, relay net.Addr, _ net.IP) { a.bound(relay, -1) },
		OnChannelCreated:    func(_, _ net.Addr, _, _, _ string, relay, _ net.Addr, _ uint16) { a.bound(relay, 1) },
		OnChannelDeleted:    func(_, _ net.Addr, _, _, _ string, relay, _ net.Addr, _ uint16) { a.bound(relay, -1) },
	}
}
