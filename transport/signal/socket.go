//go:build !js

package signal

import (
	"context"
	"net"
	"net/http/httptrace"
	"net/netip"

	"github.com/coder/websocket"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// socket is a WebSocket that carries text.
type socket struct {
	conn   *websocket.Conn
	remote netip.AddrPort // of the connection underneath, which may be to a proxy
	source netip.Addr     // from which the system reached that when the socket opened
}

func dialSocket(ctx context.Context, url string) (*socket, error) {
	s := new(socket)
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		s.remote, _ = netip.ParseAddrPort(info.Conn.RemoteAddr().String()) // any other kind never moves
	}}
	conn, _, err := websocket.Dial(httptrace.WithClientTrace(ctx, trace), url, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(roomwire.MaxFrame)
	s.conn, s.source = conn, sourceFor(s.remote)
	return s, nil
}

// moved reports whether the server is now reached from another address. With no
// route at all it is false, since the same network may come back.
func (s *socket) moved() bool {
	source := sourceFor(s.remote)
	return source.IsValid() && s.source.IsValid() && source != s.source
}

// sourceFor returns the address from which the system would reach another machine,
// or the zero Addr. Connecting a UDP socket asks for the route, and sends nothing.
func sourceFor(remote netip.AddrPort) netip.Addr {
	if !remote.IsValid() || remote.Addr().IsLoopback() {
		return netip.Addr{}
	}
	probe, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(remote))
	if err != nil {
		return netip.Addr{}
	}
	defer probe.Close()
	local, _ := probe.LocalAddr().(*net.UDPAddr)
	return local.AddrPort().Addr()
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, frame, err := s.conn.Read(ctx)
	return frame, err
}

func (s *socket) write(ctx context.Context, frame []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, frame)
}

func (s *socket) close() { _ = s.conn.CloseNow() }
