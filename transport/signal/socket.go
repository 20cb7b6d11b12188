//go:build !js

package signal

import (
	"context"
	"net"
	"net/http/httptrace"

	"github.com/coder/websocket"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// socket is a WebSocket that carries text.
type socket struct {
	conn          *websocket.Conn
	local, remote *net.TCPAddr // of the connection underneath; nil if that is not TCP
}

func dialSocket(ctx context.Context, url string) (*socket, error) {
	s := new(socket)
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		s.local, _ = info.Conn.LocalAddr().(*net.TCPAddr)
		s.remote, _ = info.Conn.RemoteAddr().(*net.TCPAddr)
	}}
	conn, _, err := websocket.Dial(httptrace.WithClientTrace(ctx, trace), url, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(roomwire.MaxFrame)
	s.conn = conn
	return s, nil
}

// moved reports whether the server is now reached from another address. Connecting
// a UDP socket asks the system for the route, and sends nothing.
//
// With no route at all it is false: the same network may come back.
func (s *socket) moved() bool {
	if s.local == nil || s.remote == nil || s.remote.IP.IsLoopback() {
		return false
	}
	probe, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(s.remote.AddrPort()))
	if err != nil {
		return false
	}
	defer probe.Close()
	source, ok := probe.LocalAddr().(*net.UDPAddr)
	return ok && !source.IP.Equal(s.local.IP)
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, frame, err := s.conn.Read(ctx)
	return frame, err
}

func (s *socket) write(ctx context.Context, frame []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, frame)
}

func (s *socket) close() { _ = s.conn.CloseNow() }
