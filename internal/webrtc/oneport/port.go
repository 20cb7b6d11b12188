//go:build !js

// Package oneport is the server's end of WebRTC links: any number of them, for any
// number of rooms, on one UDP port.
//
// A server's address is known, so it needs little of ICE. It only answers offers, and
// ignores the addresses that they name: it sends only to where an authentic check has
// come from, and sends data only once that address has answered a check of its own.
// No client can aim it at another machine.
package oneport

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/webrtc/carrier"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

const (
	maxDatagram = 1600
	// socketBuffer is the bytes that the system is asked to hold in each direction.
	socketBuffer = 8 << 20
)

// Config configures a Port.
type Config struct {
	// Public are the addresses at which players reach the socket, the best first.
	Public []netip.Addr
	// Links is the most links of all Conns together, counting those being made.
	Links int
	// Rate is the most bytes a second on one link in each direction, headers included.
	Rate   int
	Logger *slog.Logger
}

// Port reads one socket, and passes each datagram to its link.
type Port struct {
	cfg        Config
	socket     *net.UDPConn
	side       *carrier.Side
	candidates []string
	running    sync.WaitGroup
	counters   counters

	mu     sync.RWMutex
	byUser map[string]*link // by this side's ICE user name
	byPath map[netip.AddrPort]*route
}

type counters struct{ received, sent, overRate, refused atomic.Uint64 }

// Stats is a Port's figures.
type Stats struct {
	Links          int
	Received, Sent uint64 // bytes of UDP payload
	OverRate       uint64 // datagrams dropped for Config.Rate, or for a full inbox
	Refused        uint64 // offers left unanswered for a limit on links
}

// Serve takes over a socket until Close.
func Serve(socket *net.UDPConn, cfg Config) (*Port, error) {
	side, err := carrier.NewSide(cfg.Logger)
	if err != nil {
		return nil, err
	}
	p := &Port{cfg: cfg, socket: socket, side: side, byUser: map[string]*link{}, byPath: map[netip.AddrPort]*route{}}
	bound := socket.LocalAddr().(*net.UDPAddr)
	if bound.IP.IsUnspecified() {
		if err := udppath.ReportArrivals(socket); err != nil {
			return nil, err
		}
	}
	_, _ = socket.SetReadBuffer(socketBuffer), socket.SetWriteBuffer(socketBuffer) // the system's limit will do
	for i, addr := range cfg.Public {
		const hostPriority = 126<<24 | 65535<<8 | 255 // RFC 8445, section 5.1.2.1
		p.candidates = append(p.candidates, fmt.Sprintf("candidate:%d 1 udp %d %v %d typ host", i+1, hostPriority-i<<8, addr, bound.Port))
	}
	p.running.Go(p.read)
	return p, nil
}

func (p *Port) read() {
	buffer, control := make([]byte, maxDatagram), make([]byte, udppath.ControlSize)
	for {
		n, from, err := udppath.Read(p.socket, buffer, control)
		if err != nil {
			return
		}
		p.counters.received.Add(uint64(n))
		if datagram := buffer[:n]; n > 0 && datagram[0] < 4 { // RFC 7983
			p.takeSTUN(datagram, from)
		} else if r := p.route(from.Remote); r != nil {
			r.link.take(datagram, r)
		}
	}
}

// route returns the proven route that begins at an address, or nil.
func (p *Port) route(remote netip.AddrPort) *route {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.byPath[remote]
}

// takeSTUN finds a check's link by its user name. An answer names no user, so this
// side's checks carry the link's name in their transaction ID.
func (p *Port) takeSTUN(datagram []byte, from udppath.Path) {
	m := &stun.Message{Raw: datagram}
	if m.Decode() != nil {
		return
	}
	switch m.Type {
	case stun.BindingRequest:
		var names stun.Username
		_ = names.GetFrom(m) // no link has an empty name
		user, _, _ := strings.Cut(names.String(), ":")
		if l := p.link(user); l != nil && l.checker.answer(m, from) {
			l.Heard()
		}
	case stun.BindingSuccess:
		if l := p.link(string(m.TransactionID[:userLength])); l != nil {
			l.checker.confirm(m, from)
		}
	}
}

func (p *Port) link(user string) *link {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.byUser[user]
}

// add gives l its name, unless the port is full.
func (p *Port) add(l *link) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.byUser) >= p.cfg.Links {
		return false
	}
	for l.checker.user == "" || p.byUser[l.checker.user] != nil {
		l.checker.user = newUser()
	}
	p.byUser[l.checker.user] = l
	return true
}

// open sends what comes by r to its link, unless that has been removed.
func (p *Port) open(r *route) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := &r.link.checker; p.byUser[c.user] == r.link {
		p.byPath[r.path.Remote] = r
		r.link.opened = append(r.link.opened, r)
	}
}

func (p *Port) remove(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byUser, l.checker.user)
	for _, r := range l.opened {
		if p.byPath[r.path.Remote] == r {
			delete(p.byPath, r.path.Remote)
		}
	}
}

func (p *Port) write(w udppath.Writer, datagram []byte) {
	n, _ := w.Write(datagram) // like any datagram, it may be lost
	p.counters.sent.Add(uint64(max(n, 0)))
}

// Stats returns the port's figures.
func (p *Port) Stats() Stats {
	p.mu.RLock()
	defer p.mu.RUnlock()
	c := &p.counters
	return Stats{Links: len(p.byUser), Received: c.received.Load(), Sent: c.sent.Load(), OverRate: c.overRate.Load(), Refused: c.refused.Load()}
}

// Close closes the socket. Close the Conns first, so that their peers are told.
func (p *Port) Close() {
	_ = p.socket.Close()
	p.running.Wait()
}
