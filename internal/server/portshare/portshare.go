//go:build !js

// Package portshare serves HTTPS and TURN over TLS on one port.
//
// TURN clients name no protocol in the handshake, and nor do some HTTP clients, so
// the two are told apart by the first byte after it. That of a STUN message is
// below 4 (RFC 7983), and that of an HTTP request is a letter.
package portshare

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

// Split sorts the connections of a listener that speaks TLS. It hangs up on a
// client that has said nothing within patience.
//
// Closing web closes the port. Accept on turn then blocks until that is closed
// too, because a TURN server ends its relays when its listener fails.
func Split(port net.Listener, patience time.Duration) (web, turn net.Listener) {
	w, t := newBranch(port.Addr()), newBranch(port.Addr())
	go func() {
		for {
			conn, err := port.Accept()
			if err != nil {
				w.cancel()
				return
			}
			go sort(conn, patience, w, t)
		}
	}()
	return trunk{w, port}, t
}

func sort(conn net.Conn, patience time.Duration, web, turn *branch) {
	keep := context.AfterFunc(web.ctx, func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	first := make([]byte, 1)
	_, err := io.ReadFull(conn, first)
	_ = conn.SetDeadline(time.Time{})
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis is an HTTPS server. Use https:// or wss://.\n")
	}
	switch {
	case !keep() || err != nil:
		_ = conn.Close()
	case first[0] < 4:
		turn.deliver(&peeked{conn, first})
	default:
		web.deliver(&peeked{conn, first})
	}
}

// peeked is a connection whose first bytes have been read already.
type peeked struct {
	net.Conn
	unread []byte
}

func (p *peeked) Read(data []byte) (int, error) {
	if len(p.unread) == 0 {
		return p.Conn.Read(data)
	}
	n := copy(data, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// branch is a listener for one protocol.
type branch struct {
	addr   net.Addr
	conns  chan net.Conn
	ctx    context.Context // done once it is closed
	cancel context.CancelFunc
}

func newBranch(addr net.Addr) *branch {
	ctx, cancel := context.WithCancel(context.Background())
	return &branch{addr, make(chan net.Conn), ctx, cancel}
}

func (b *branch) deliver(conn net.Conn) {
	select {
	case b.conns <- conn:
	case <-b.ctx.Done():
		_ = conn.Close()
	}
}

func (b *branch) Accept() (net.Conn, error) {
	select {
	case conn := <-b.conns:
		return conn, nil
	case <-b.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (b *branch) Addr() net.Addr { return b.addr }

func (b *branch) Close() error {
	b.cancel()
	return nil
}

// trunk is the branch that takes the port with it.
type trunk struct {
	*branch
	port net.Listener
}

func (t trunk) Close() error {
	t.cancel()
	return t.port.Close()
}
