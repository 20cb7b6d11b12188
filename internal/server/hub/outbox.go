//go:build !js

package hub

import (
	"context"
	"errors"
	"sync"

	"github.com/coder/websocket"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// outbox writes to one socket, so that a slow reader makes nobody else wait. It
// has a goroutine only while there is something to write.
type outbox struct {
	socket *websocket.Conn
	closed chan struct{} // closed after the socket

	mu      sync.Mutex
	frames  [][]byte
	bytes   int
	writing bool
	cause   error // why it is ending; nothing is queued after that
}

var errBacklog = refuse(roomwire.TooSlow, "the client does not read what the server sends")

// offer queues frame if the queue then holds at most limit bytes.
func (o *outbox) offer(frame []byte, limit int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cause != nil || o.bytes+len(frame) > limit {
		return false
	}
	o.push(frame)
	return true
}

// send queues a frame that must not be skipped. It has room beyond what peers'
// messages may fill, so a flood of those gets nobody disconnected.
func (o *outbox) send(frame []byte) {
	if !o.offer(frame, 2*maxQueue) {
		o.end(errBacklog)
	}
}

// end closes the socket after what is queued, and after a last message if cause
// is a refusal. Only the first call counts, and it sets o.cause for good.
func (o *outbox) end(cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cause == nil {
		o.cause = cause
		if r, ok := errors.AsType[*refusal](cause); ok {
			o.push(roomwire.Message{Type: roomwire.Refused, Code: r.code, Reason: r.reason}.Encode())
		}
		o.wake()
	}
}

func (o *outbox) push(frame []byte) {
	o.frames = append(o.frames, frame)
	o.bytes += len(frame)
	o.wake()
}

func (o *outbox) wake() {
	if !o.writing {
		o.writing = true
		go o.drain()
	}
}

func (o *outbox) drain() {
	for written := 0; ; {
		o.mu.Lock()
		frames, ending := o.frames, o.cause != nil
		o.frames = nil
		o.bytes -= written
		o.writing = len(frames) > 0 || ending
		o.mu.Unlock()

		if len(frames) == 0 {
			if ending {
				_ = o.socket.Close(websocket.StatusNormalClosure, "")
				close(o.closed)
			}
			return
		}
		written = o.write(frames)
	}
}

// write returns how many bytes it has disposed of. A failure closes the socket,
// which its reader notices.
func (o *outbox) write(frames [][]byte) (bytes int) {
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	for _, frame := range frames {
		bytes += len(frame)
		if err := o.socket.Write(ctx, websocket.MessageText, frame); err != nil {
			if ctx.Err() != nil {
				o.end(errBacklog)
			}
			_ = o.socket.CloseNow()
		}
	}
	return bytes
}
