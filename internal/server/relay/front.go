//go:build !js

package relay

import (
	"context"
	"errors"
	"hash/maphash"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/pion/stun/v4"
	"golang.org/x/time/rate"

	"github.com/instep-netcode/instep/internal/server/connlimit"
)

const (
	requestRate   = 200 // STUN and TURN requests a second from one address
	requestBurst  = 2000
	firstTimeout  = 10 * time.Second // for a stream's first bytes, and for each write
	streamTimeout = 11 * time.Minute // just over the life of a relay that is not refreshed
)

// readDatagram fails only if conn is closed or past its deadline. pion gives up
// a socket at its first error, and on Windows a long datagram is one.
func readDatagram(conn *net.UDPConn, data []byte) (int, netip.AddrPort, error) {
	for {
		n, addr, err := conn.ReadFromUDPAddrPort(data)
		if err == nil || errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
			return n, netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port()), err
		}
	}
}

// udpFront is the socket that clients send to. Anyone can forge a request's
// source, so it limits the answers that one address is sent. Addresses share a
// fixed number of limiters, so that forged ones cost no memory.
type udpFront struct {
	*net.UDPConn
	seed     maphash.Seed
	limiters [4096]*rate.Limiter
}

func newUDPFront(conn *net.UDPConn) *udpFront {
	f := &udpFront{UDPConn: conn, seed: maphash.MakeSeed()}
	for i := range f.limiters {
		f.limiters[i] = rate.NewLimiter(requestRate, requestBurst)
	}
	return f
}

func (f *udpFront) ReadFrom(data []byte) (int, net.Addr, error) {
	for {
		n, addr, err := readDatagram(f.UDPConn, data)
		if err != nil {
			return 0, nil, err
		}
		if f.accepts(data[:n], addr.Addr(), time.Now()) {
			return n, net.UDPAddrFromAddrPort(addr), nil
		}
	}
}

func (f *udpFront) accepts(datagram []byte, from netip.Addr, now time.Time) bool {
	// Both class bits of a STUN request are zero (RFC 8489, section 5).
	if !stun.IsMessage(datagram) || datagram[0]&0xc1 != 0 || datagram[1]&0x10 != 0 {
		return true
	}
	slot := maphash.Comparable(f.seed, connlimit.Block(from)) % uint64(len(f.limiters))
	return f.limiters[slot].AllowN(now, 1)
}

// streamFront gives TCP and TLS connections the deadlines that pion does not,
// and closes them when ctx is done.
type streamFront struct {
	net.Listener
	ctx context.Context
}

func (f streamFront) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(firstTimeout))
	return &stream{conn, context.AfterFunc(f.ctx, func() { _ = conn.Close() })}, nil
}

type stream struct {
	net.Conn
	forget func() bool
}

func (s *stream) Read(data []byte) (int, error) {
	n, err := s.Conn.Read(data)
	_ = s.SetReadDeadline(time.Now().Add(streamTimeout))
	return n, err
}

func (s *stream) Write(data []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(firstTimeout))
	n, err := s.Conn.Write(data)
	if err != nil {
		_ = s.Close() // half a frame may have gone out
	}
	return n, err
}

func (s *stream) Close() error {
	s.forget()
	return s.Conn.Close()
}
