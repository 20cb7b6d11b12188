//go:build !js

package icepath

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
)

const (
	// maxHeld is the most datagrams that wait for the permission to reach one address.
	maxHeld = 8
	// lingerTime is how long a relay that is no longer wanted is still waited for.
	lingerTime = 2 * time.Second
)

// relay is an address on a TURN server, as a socket of the agent.
//
// The server must permit each address before it relays there. pion's client asks
// for that in the middle of a write, which would stop the agent for a round trip,
// and again at each check of an address that is refused. So a relay asks in the
// background, and takes a refusal as final.
type relay struct {
	net.PacketConn // the allocation
	line           *line
	client         *turn.Client
	claim          func([]byte) bool
	carried        atomic.Bool // something besides ICE's checks has come in
	closing        sync.Once

	mu      sync.Mutex
	permits map[netip.Addr]*permit
}

// permit is the server's answer about one address. With neither flag it is awaited.
type permit struct {
	granted, refused bool
	held             []held
}

type held struct {
	datagram []byte
	to       net.Addr
}

// newRelay asks for a relay over cfg.Conn, which is l. It closes l if it fails.
func newRelay(ctx context.Context, l *line, cfg *turn.ClientConfig, claim func([]byte) bool) (*relay, error) {
	client, err := turn.NewClient(cfg)
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	// The client's own loop would end at the first message that it dislikes.
	go l.read(func(message []byte, from net.Addr) { _, _ = client.HandleInbound(message, from) })
	// A request on its way takes effect even if nobody waits for it, and only with
	// the answer can the relay be given back.
	lingering, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lingerTime, stop) })()
	allocation, err := client.AllocateWithContext(lingering)
	if err != nil {
		client.Close()
		return nil, errors.Join(err, l.Close())
	}
	return &relay{PacketConn: allocation, line: l, client: client, claim: claim, permits: map[netip.Addr]*permit{}}, nil
}

func (r *relay) address() netip.AddrPort { return addrPortOf(r.LocalAddr()) }

func addrPortOf(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	both := udp.AddrPort()
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}

func (r *relay) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, from, err := r.PacketConn.ReadFrom(buffer)
		if err != nil || stun.IsMessage(buffer[:n]) {
			return n, from, err
		}
		r.carried.Store(true)
		if !r.claim(buffer[:n]) {
			return n, from, nil
		}
	}
}

func (r *relay) WriteTo(datagram []byte, to net.Addr) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	addr := addrPortOf(to).Addr()
	switch p := r.permits[addr]; {
	case p == nil:
		r.permits[addr] = new(permit)
		go r.ask(bytes.Clone(datagram), to)
	case p.granted:
		return r.PacketConn.WriteTo(datagram, to)
	case !p.refused && len(p.held) < maxHeld:
		p.held = append(p.held, held{bytes.Clone(datagram), to})
	}
	return len(datagram), nil
}

// ask sends the first datagram to an address, and waits for the permission.
func (r *relay) ask(datagram []byte, to net.Addr) {
	_, err := r.PacketConn.WriteTo(datagram, to)
	r.mu.Lock()
	defer r.mu.Unlock()
	addr := addrPortOf(to).Addr()
	p := r.permits[addr]
	switch {
	case err == nil:
		p.granted = true
		for _, h := range p.held {
			_, _ = r.PacketConn.WriteTo(h.datagram, h.to)
		}
	case refusalCode(err) != 0:
		p.refused = true
	default:
		delete(r.permits, addr) // no answer came, so the next write asks again
	}
	p.held = nil
}

// refusalCode returns the error code with which a server answered, or 0 if err is
// no answer.
func refusalCode(err error) stun.ErrorCode {
	if refusal, ok := errors.AsType[*stun.TurnError](err); ok {
		return refusal.ErrorCodeAttr.Code
	}
	return 0
}

// Close gives the relay back, without waiting for the server's answer.
func (r *relay) Close() error {
	r.closing.Do(func() {
		_ = r.PacketConn.Close()
		r.client.Close()
		_ = r.line.Close()
	})
	return nil
}
