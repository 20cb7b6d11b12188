// Package connlimit bounds the TCP connections that a server holds, before any
// protocol has had a say.
package connlimit

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Block returns what limits count as one address: an IPv4 address, or the /64
// that one IPv6 customer holds.
func Block(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	block, _ := addr.Prefix(min(addr.BitLen(), 64))
	return block
}

// AddrPort returns a TCP or UDP address as a value, with IPv4 as IPv4.
func AddrPort(addr net.Addr) netip.AddrPort {
	a, ok := addr.(interface{ AddrPort() netip.AddrPort })
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(a.AddrPort().Addr().Unmap(), a.AddrPort().Port())
}

// Limits bounds the open connections of a Listener.
type Limits struct {
	Total      int
	PerAddress int
	Exempt     []netip.Prefix // from PerAddress, as reverse proxies must be
}

// Listen returns a listener that closes any connection beyond the limits. Its
// Accept outlasts passing faults, such as running out of file descriptors, and
// its Close leaves the accepted connections open.
func Listen(inner net.Listener, limits Limits) net.Listener {
	return &listener{Listener: inner, limits: limits, open: map[netip.Prefix]int{}}
}

type listener struct {
	net.Listener
	limits Limits

	mu    sync.Mutex
	total int
	open  map[netip.Prefix]int
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		inner, err := l.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		addr := AddrPort(inner.RemoteAddr()).Addr()
		if l.acquire(addr) {
			return &conn{Conn: inner, release: sync.OnceFunc(func() { l.release(addr) })}, nil
		}
		_ = inner.Close()
	}
}

func (l *listener) acquire(addr netip.Addr) bool {
	exempt := slices.ContainsFunc(l.limits.Exempt, func(p netip.Prefix) bool { return p.Contains(addr) })
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total >= l.limits.Total || !exempt && l.open[Block(addr)] >= l.limits.PerAddress {
		return false
	}
	l.total++
	l.open[Block(addr)]++
	return true
}

func (l *listener) release(addr netip.Addr) {
	block := Block(addr)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total--
	l.open[block]--
	if l.open[block] == 0 {
		delete(l.open, block)
	}
}

type conn struct {
	net.Conn
	release func()
}

func (c *conn) Close() error {
	c.release()
	return c.Conn.Close()
}
