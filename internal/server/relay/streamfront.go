//go:build !js

package relay

import (
	"context"
	"net"
	"time"

	"github.com/pion/turn/v5"
)

const (
	firstTimeout  = 10 * time.Second // for a stream's first message, and for each write
	streamTimeout = 11 * time.Minute // just over the life of a relay that is not refreshed
)

// streamFront gives TCP and TLS connections the deadlines that pion does not,
// and closes them when ctx is done.
type streamFront struct {
	net.Listener
	ctx   context.Context
	amend amender
}

func (f streamFront) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(firstTimeout))
	forget := context.AfterFunc(f.ctx, func() { _ = conn.Close() })
	return &stream{Conn: conn, messages: turn.NewSTUNConn(conn), amend: f.amend, forget: forget}, nil
}

// stream is one client's connection.
type stream struct {
	net.Conn
	messages *turn.STUNConn
	amend    amender
	forget   func() bool
}

// Read returns one whole message. pion's buffer has room for any that it accepts.
func (s *stream) Read(data []byte) (int, error) {
	n, _, err := s.messages.ReadFrom(data)
	if err != nil {
		return 0, err
	}
	_ = s.SetReadDeadline(time.Now().Add(streamTimeout))
	return copy(data, s.amend(data[:n])), nil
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
