//go:build !js

package oneport

import (
	"context"
	"crypto/rand"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/transport/v5/packetio"
	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/webrtc/carrier"
	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/transport"
)

const (
	headerCost = 28       // bytes of IP and UDP, so that an empty datagram is not free
	maxRecords = 64 << 10 // bytes that wait for DTLS
)

// link is one peer connection, and its carrier's listener.
type link struct {
	port    *Port
	peer    transport.Peer
	inbox   *inbox
	carrier *carrier.Carrier
	records *packetio.Buffer
	checker checker
	opened  []*route // guarded by port.mu
	in, out *rate.Limiter
	close   context.CancelFunc

	route       atomic.Pointer[route] // by which the peer last sent data, which is its choice of path
	heard       atomic.Bool           // since the Conn last looked
	open, ended atomic.Bool

	silentSince time.Time // only the Conn uses it
}

// answer returns a link that waits for the peer's checks, or nil if the port is full.
func (p *Port) answer(peer transport.Peer, offer describe.Description, to *inbox, running *sync.WaitGroup) *link {
	burst := max(p.cfg.Rate/2, 2*maxDatagram)
	l := &link{
		port:    p,
		peer:    peer,
		inbox:   to,
		records: packetio.NewBuffer(),
		in:      rate.NewLimiter(rate.Limit(p.cfg.Rate), burst),
		out:     rate.NewLimiter(rate.Limit(p.cfg.Rate), burst),
	}
	l.records.SetLimitSize(maxRecords)
	l.carrier = p.side.New(l)
	offer.Setup = describe.Client // so that the peer speaks first, and shows its path
	l.checker = checker{link: l, password: rand.Text(), remote: offer}
	if !p.add(l) {
		return nil
	}
	var life context.Context
	life, l.close = context.WithCancel(context.Background())
	running.Go(func() {
		defer p.remove(l)
		defer l.records.Close()
		defer l.Closed()
		if err := l.carrier.Run(life, path{l}, offer); err != nil && life.Err() == nil {
			p.cfg.Logger.Debug("a link to a sequencer has ended", "peer", peer, "error", err)
		}
	})
	return l
}

func (l *link) sdp() string {
	c := &l.checker
	return l.port.side.SDP(c.remote.Section, c.user, c.password, describe.Server)
}

func (l *link) Opened()  { l.open.Store(true) }
func (l *link) Heard()   { l.heard.Store(true) }
func (l *link) Closing() { l.ended.Store(true) }
func (l *link) Closed()  { l.ended.Store(true) }

func (l *link) Received(packet []byte) {
	l.Heard()
	if !l.inbox.put(l.peer, packet) {
		l.port.counters.overRate.Add(1)
	}
}

// take handles a datagram that is not STUN.
func (l *link) take(datagram []byte, by *route) {
	if !l.allows(l.in, datagram) {
		return
	}
	l.route.Store(by)
	if !l.carrier.Claim(datagram) {
		_, _ = l.records.Write(datagram, nil) // what does not fit is lost
	}
}

func (l *link) write(by *route, datagram []byte) {
	if by != nil && l.allows(l.out, datagram) {
		l.port.write(by.writer, datagram)
	}
}

func (l *link) allows(quota *rate.Limiter, datagram []byte) bool {
	allowed := quota.AllowN(time.Now(), headerCost+len(datagram))
	if !allowed {
		l.port.counters.overRate.Add(1)
	}
	return allowed
}

// path is a link as the net.PacketConn that DTLS runs on. It ignores addresses, since
// there is one peer.
type path struct{ link *link }

var noAddress = &net.UDPAddr{}

func (p path) ReadFrom(buffer []byte) (int, net.Addr, error) {
	n, _, err := p.link.records.Read(buffer, nil)
	return n, noAddress, err
}

func (p path) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	p.link.write(p.link.route.Load(), datagram)
	return len(datagram), nil
}

func (p path) Close() error                      { return p.link.records.Close() }
func (p path) LocalAddr() net.Addr               { return noAddress }
func (p path) SetDeadline(t time.Time) error     { return p.SetReadDeadline(t) }
func (p path) SetReadDeadline(t time.Time) error { return p.link.records.SetReadDeadline(t) }
func (p path) SetWriteDeadline(time.Time) error  { return nil }
