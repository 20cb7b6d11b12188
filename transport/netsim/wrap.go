package netsim

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// Wrapped is a real connection made worse. See [Wrap].
type Wrapped struct {
	conn   transport.Conn
	link   atomic.Pointer[faults]
	rng    rand.PCG
	start  time.Time
	losing map[transport.Peer]struct{} // the senders whose last packet was dropped
	inbox  inbox
	closed atomic.Bool
}

var _ transport.Conn = (*Wrapped)(nil)

// Wrap adds the faults of link to the packets that conn receives, so both
// directions have them when both ends are wrapped. It runs on the wall clock and
// starts no goroutine: a packet's delay counts from the Receive that first finds it.
func Wrap(conn transport.Conn, seed uint64, link Link) *Wrapped {
	w := &Wrapped{conn: conn, rng: newRand(seed), start: time.Now(), losing: map[transport.Peer]struct{}{}}
	w.SetLink(link)
	return w
}

// SetLink changes the faults from now on. Any goroutine may call it at any time.
func (w *Wrapped) SetLink(link Link) {
	f := link.faults()
	w.link.Store(&f)
}

// Self implements [transport.Conn].
func (w *Wrapped) Self() transport.Peer { return w.conn.Self() }

// Peers implements [transport.Conn].
func (w *Wrapped) Peers() []transport.Peer { return w.conn.Peers() }

// Send implements [transport.Conn].
func (w *Wrapped) Send(to transport.Peer, data []byte) error { return w.conn.Send(to, data) }

// Receive implements [transport.Conn].
func (w *Wrapped) Receive() (transport.Packet, bool) {
	if w.closed.Load() {
		return transport.Packet{}, false
	}
	now, link := time.Since(w.start), w.link.Load()
	for range maxQueued { // a flood must not hold the caller here
		p, ok := w.conn.Receive()
		if !ok {
			break
		}
		_, losing := w.losing[p.From]
		for range link.copies(&w.rng, &losing) {
			if len(p.Data) <= transport.MaxPacket {
				w.inbox.put(now, now+link.delay(&w.rng), p.From, p.Data)
			}
		}
		if losing {
			w.losing[p.From] = struct{}{}
		} else {
			delete(w.losing, p.From)
		}
	}
	return w.inbox.take(now)
}

// Close closes the wrapped connection.
func (w *Wrapped) Close() error {
	w.closed.Store(true)
	return w.conn.Close()
}
