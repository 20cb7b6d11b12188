//go:build !js

// Package relay is the STUN and TURN server, through which players behind
// strict NATs reach each other. It adds to pion/turn what a server on the
// internet needs: short-lived credentials, a rule on where packets may go,
// quotas and timeouts.
package relay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

// Realm is the name that the server gives in its challenges.
const Realm = "instep"

// Config configures a Server.
type Config struct {
	Listen     string     // host:port, for both UDP and TCP
	PublicIP   netip.Addr // where players reach this machine; found if it is obvious
	PublicIPv6 netip.Addr // where those on IPv6 do, if PublicIP is IPv4; likewise found
	Secret     []byte     // as given to Credentials

	// Secure are listeners whose connections have TLS, for networks that let
	// nothing else out. Closing one ends its relays.
	Secure []net.Listener

	// Sequencers is the one other port of this machine that relays reach, if it is set.
	Sequencers Neighbour

	Ports       PortRange      // for the relays; any if zero
	Allow, Deny []netip.Prefix // exceptions to relaying to public addresses only
	Quotas      Quotas         // DefaultQuotas for any field that is zero
}

// Neighbour is a UDP port of this machine.
type Neighbour struct {
	Public netip.AddrPort // where players see it
	Bound  netip.Addr     // where it listens
}

// DefaultQuotas fit a few 16-player matches for each address.
var DefaultQuotas = Quotas{
	Peer:    Quota{Relays: 128, Rate: 1 << 20},
	Address: Quota{Relays: 512, Rate: 4 << 20},
	Server:  Quota{Relays: 10_000, Rate: 64 << 20},
}

func (q Quota) or(fallback Quota) Quota {
	return Quota{cmp.Or(q.Relays, fallback.Relays), cmp.Or(q.Rate, fallback.Rate)}
}

// Connections returns the limits of each listener. A connection carries one relay.
func (q Quotas) Connections() connlimit.Limits {
	return connlimit.Limits{Total: q.Server.or(DefaultQuotas.Server).Relays, PerAddress: q.Address.or(DefaultQuotas.Address).Relays}
}

// PortRange includes both its ends.
type PortRange struct{ First, Last uint16 }

// UnmarshalText parses a range such as 49152-65535.
func (r *PortRange) UnmarshalText(text []byte) error {
	from, to, _ := strings.Cut(string(text), "-")
	first, err1 := strconv.ParseUint(from, 10, 16)
	last, err2 := strconv.ParseUint(to, 10, 16)
	if err1 != nil || err2 != nil || first == 0 || first > last {
		return fmt.Errorf("%q is not a range of ports such as 49152-65535", text)
	}
	*r = PortRange{uint16(first), uint16(last)}
	return nil
}

// Server answers STUN and TURN.
type Server struct {
	Addr netip.AddrPort // where players reach it over UDP and TCP
	IPv6 netip.Addr     // another address with the same port, or zero

	allocator *allocator
	listeners []io.Closer
	cancel    context.CancelFunc
}

// Start opens the ports and serves until Close.
func Start(cfg Config) (_ *Server, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{cancel: cancel}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	udp, tcp, err := listenBoth(cfg.Listen)
	if err != nil {
		return nil, err
	}
	s.listeners = []io.Closer{udp, tcp}
	bound := connlimit.AddrPort(udp.LocalAddr())
	a, err := newAllocator(cfg, bound.Addr())
	if err != nil {
		return nil, err
	}
	s.allocator, s.Addr = a, netip.AddrPortFrom(a.public, bound.Port())
	if a.public.Is4() {
		s.IPv6, err = publicIPv6(cfg.PublicIPv6, bound.Addr(), interfaceAddrs())
		if err != nil {
			return nil, err
		}
	}
	if err := udppath.ReportArrivals(udp); err != nil {
		return nil, err
	}

	limits := cfg.Quotas.Connections()
	streams := []net.Listener{connlimit.Listen(tcp, limits)}
	for _, l := range cfg.Secure {
		s.listeners = append(s.listeners, l)
		streams = append(streams, connlimit.Listen(l, limits))
	}

	amend := amender(unchanged)
	if a.public.Is4() {
		amend = ignoreFamily(cfg.Secret)
	}
	server := turn.ServerConfig{
		Realm:               Realm,
		InboundMTU:          maxDatagram,
		StrictAddressFamily: a.public.Is4(), // so that a client on IPv6 gets an IPv4 relay
		// Strangers can make pion log at any level, and at any rate.
		LoggerFactory: &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled},
		AuthHandler: func(request *turn.RequestAttributes) (string, []byte, bool) {
			return authenticate(cfg.Secret, request, time.Now())
		},
		QuotaHandler:      a.admit,
		EventHandler:      a.events(),
		PacketConnConfigs: []turn.PacketConnConfig{{PacketConn: newUDPFront(udp, amend), RelayAddressGenerator: a}},
	}
	for _, l := range streams {
		server.ListenerConfigs = append(server.ListenerConfigs, turn.ListenerConfig{Listener: streamFront{l, ctx, amend}, RelayAddressGenerator: a})
	}
	if _, err := turn.NewServer(server); err != nil { // it stops when its listeners close
		return nil, err
	}
	return s, nil
}

// listenBoth opens one port number for UDP and TCP.
func listenBoth(address string) (*net.UDPConn, net.Listener, error) {
	for try := 0; ; try++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, nil, err
		}
		udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(connlimit.AddrPort(tcp.Addr())))
		if err == nil {
			return udp, tcp, nil
		}
		_ = tcp.Close()
		if try == portTries || !strings.HasSuffix(address, ":0") {
			return nil, nil, err
		}
	}
}

// Stats are a Server's counts.
type Stats struct {
	Relays    int    // open now
	Bytes     uint64 // relayed
	OverRate  uint64 // packets dropped for a quota
	Forbidden uint64 // packets dropped for their address
	OverQuota uint64 // relays refused
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	a, c := s.allocator, &s.allocator.counters
	a.mu.RLock()
	defer a.mu.RUnlock()
	return Stats{len(a.sockets), c.bytes.Load(), c.overRate.Load(), c.forbidden.Load(), c.overQuota.Load()}
}

// Drain refuses new relays, and waits until the last has closed or ctx is done.
func (s *Server) Drain(ctx context.Context) {
	s.allocator.mu.Lock()
	s.allocator.draining = true
	s.allocator.mu.Unlock()
	for ctx.Err() == nil && s.Stats().Relays > 0 {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// Close ends every relay.
func (s *Server) Close() {
	s.cancel()
	for _, l := range s.listeners {
		_ = l.Close()
	}
}
