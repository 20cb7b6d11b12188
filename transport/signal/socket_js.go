package signal

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const maxBuffered = 1 << 20

// socket is the browser's WebSocket. It is used directly because the libraries
// that wrap it link net/http, which adds megabytes to a game's download.
type socket struct {
	ws       js.Value
	handlers map[string]js.Func
	frames   chan []byte // closed when no more will come
	ended    bool
}

// The browser does not say why, so that pages cannot probe the network.
var errSocketClosed = errors.New("the WebSocket closed; the browser's console may say why")

func dialSocket(ctx context.Context, url string) (*socket, error) {
	ws, err := newWebSocket(url)
	if err != nil {
		return nil, err
	}
	s := &socket{ws: ws, handlers: map[string]js.Func{}, frames: make(chan []byte, queueLength)}
	s.on("onopen", func(js.Value) { s.push(nil) })
	s.on("onclose", func(js.Value) { s.close() })
	s.on("onerror", func(js.Value) { s.close() })
	s.on("onmessage", func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeString {
			s.push([]byte(data.String()))
		}
	})
	if _, err := s.read(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// newWebSocket catches what the constructor throws, as it does for a ws:// URL
// on an https:// page.
func newWebSocket(url string) (ws js.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	return js.Global().Get("WebSocket").New(url), nil
}

func (s *socket) on(property string, handle func(event js.Value)) {
	s.handlers[property] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.ws.Set(property, s.handlers[property])
}

// push must not block the browser's event loop, so it gives up on a backlog.
func (s *socket) push(frame []byte) {
	if len(frame) > roomwire.MaxFrame || len(s.frames) == cap(s.frames) {
		s.close()
		return
	}
	s.frames <- frame
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	select {
	case frame, ok := <-s.frames:
		if !ok {
			return nil, errSocketClosed
		}
		return frame, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *socket) write(_ context.Context, frame []byte) error {
	if s.ended || s.ws.Get("bufferedAmount").Int() > maxBuffered {
		s.close()
		return errSocketClosed
	}
	s.ws.Call("send", string(frame))
	return nil
}

// moved is false, since a browser does not tell a page its addresses.
func (s *socket) moved() bool { return false }

func (s *socket) close() {
	if s.ended {
		return
	}
	s.ended = true
	for property, handler := range s.handlers {
		s.ws.Set(property, js.Null())
		handler.Release()
	}
	close(s.frames)
	s.ws.Call("close")
}
