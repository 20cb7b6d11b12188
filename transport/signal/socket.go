//go:build !js

package signal

import (
	"context"

	"github.com/coder/websocket"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// socket is a WebSocket that carries text.
type socket struct{ conn *websocket.Conn }

func dialSocket(ctx context.Context, url string) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(roomwire.MaxFrame)
	return &socket{conn}, nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, frame, err := s.conn.Read(ctx)
	return frame, err
}

func (s *socket) write(ctx context.Context, frame []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, frame)
}

func (s *socket) close() { _ = s.conn.CloseNow() }
