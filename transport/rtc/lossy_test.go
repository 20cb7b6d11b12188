//go:build !js

package rtc

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/rtc/internal/icepath"
)

// lossyNet puts a link under pion: on its UDP sockets, in both directions, so
// that ICE, DTLS and SCTP all feel it.
type lossyNet struct {
	channels  bool // use data channels even with a native peer, as a browser does
	link      netsim.Link
	down      atomic.Bool
	only      func(datagram []byte) bool // if set, the rest are dropped
	moves     atomic.Int32               // adding one kills the present sockets, as a change of address does
	datagrams atomic.Int64

	mu  sync.Mutex
	rng *rand.Rand
}

func newLossyNet(link netsim.Link) *lossyNet {
	return &lossyNet{link: link, rng: rand.New(rand.NewPCG(1, 2))}
}

func (n *lossyNet) newStack(cfg Config) (*stack, error) {
	s, err := newStack(cfg)
	if err == nil {
		s.paths.Wrap, s.side.Datagrams = n.wrap, !n.channels
	}
	return s, err
}

func (n *lossyNet) join(tb testing.TB, room string, cfg Config) *Conn {
	c, err := join(context.Background(), room, cfg, n.newStack)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = c.Close() })
	return c
}

func (n *lossyNet) wrap(socket icepath.Socket) icepath.Socket {
	s := &lossySocket{socket: socket, net: n, born: n.moves.Load(), arrived: make(chan datagram, 1024), closed: make(chan struct{})}
	go s.pump()
	return s
}

type datagram struct {
	data []byte
	addr netip.AddrPort
}

type lossySocket struct {
	socket  icepath.Socket
	net     *lossyNet
	born    int32
	arrived chan datagram
	closed  chan struct{}
}

// carry calls deliver after the link's delay, or never.
func (s *lossySocket) carry(data []byte, deliver func(data []byte)) {
	n := s.net
	n.datagrams.Add(1)
	n.mu.Lock()
	lost := n.rng.Float64() < n.link.Loss
	delay := n.link.Delay - n.link.Jitter + time.Duration(n.rng.Int64N(int64(2*n.link.Jitter)+1))
	n.mu.Unlock()
	if lost || n.down.Load() || s.born != n.moves.Load() || n.only != nil && !n.only(data) {
		return
	}
	data = bytes.Clone(data)
	time.AfterFunc(delay, func() { deliver(data) })
}

func (s *lossySocket) WriteToAddrPort(data []byte, to netip.AddrPort) (int, error) {
	s.carry(data, func(data []byte) { _, _ = s.socket.WriteToAddrPort(data, to) })
	return len(data), nil
}

func (s *lossySocket) pump() {
	defer close(s.closed)
	for buffer := make([]byte, 2048); ; {
		size, from, err := s.socket.ReadFromAddrPort(buffer)
		if err != nil {
			return
		}
		s.carry(buffer[:size], func(data []byte) {
			select {
			case s.arrived <- datagram{data, from}:
			default:
			}
		})
	}
}

func (s *lossySocket) ReadFromAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	select {
	case d := <-s.arrived:
		return copy(buffer, d.data), d.addr, nil
	case <-s.closed:
		return 0, netip.AddrPort{}, net.ErrClosed
	}
}
