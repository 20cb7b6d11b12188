package netsim

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// Wrapped is a real connection made worse. See [Wrap].
type Wrapped struct {
	conn  transport.Conn
	start time.Time

	mu     sync.Mutex // for SetLink and Close, which any goroutine may call
	link   faults
	rng    rand.PCG
	losing map[transport.Peer]struct{} // the senders whose last packet was dropped
	inbox  inbox
	up     line
	outbox inbox // the packets in the uplink's queue, each filed under its receiver
	peers  []transport.Peer
	closed bool
}

var (
	_ transport.Conn            = (*Wrapped)(nil)
	_ transport.BrowserReporter = (*Wrapped)(nil)
)

// Wrap adds the faults of link to the packets that conn receives, so both
// directions have them when both ends are wrapped. Only link.Up applies to the
// packets that it sends.
//
// It runs on the wall clock and starts no goroutine. A packet's delay counts from
// the Receive that first finds it, and one that has to queue for the uplink leaves
// in the first Send or Receive after its turn has come.
func Wrap(conn transport.Conn, seed uint64, link Link) *Wrapped {
	w := &Wrapped{conn: conn, rng: newRand(seed), start: time.Now(), losing: map[transport.Peer]struct{}{}}
	w.up.seed, w.inbox.down.seed = seed, seed
	w.SetLink(link)
	return w
}

// SetLink changes the faults and the lines from now on. Any goroutine may call it
// at any time.
func (w *Wrapped) SetLink(link Link) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.link = link.faults()
	w.up.set(link.Up)
	w.inbox.arrive(time.Since(w.start))
	w.inbox.down.set(link.Down)
}

// Self implements [transport.Conn].
func (w *Wrapped) Self() transport.Peer { return w.conn.Self() }

// Peers implements [transport.Conn].
func (w *Wrapped) Peers() []transport.Peer {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peers = append(w.peers[:0], w.conn.Peers()...) // a copy, because Send asks as well
	return w.peers
}

// InBrowser implements [transport.BrowserReporter]. It gives the wrapped
// connection's answer, or false if that cannot tell.
func (w *Wrapped) InBrowser(peer transport.Peer) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	reporter, knows := w.conn.(transport.BrowserReporter)
	return knows && reporter.InBrowser(peer)
}

// AskForSequencer implements [transport.SequencerFinder], as far as the wrapped connection does.
func (w *Wrapped) AskForSequencer() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if finder, can := w.conn.(transport.SequencerFinder); can {
		finder.AskForSequencer()
	}
}

// Sequencer implements [transport.SequencerFinder], as far as the wrapped connection does.
func (w *Wrapped) Sequencer() (transport.Peer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if finder, can := w.conn.(transport.SequencerFinder); can {
		return finder.Sequencer()
	}
	return 0, nil
}

// Send implements [transport.Conn].
func (w *Wrapped) Send(to transport.Peer, data []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return transport.ErrClosed
	}
	if len(data) > transport.MaxPacket {
		return transport.ErrTooLarge
	}
	now := time.Since(w.start)
	w.flush(now)
	begins, _, ok := w.up.offer(now, len(data))
	if ok && begins == now {
		return w.conn.Send(to, data)
	}
	if !slices.Contains(w.conn.Peers(), to) {
		return transport.ErrUnreachable
	}
	if ok {
		w.outbox.put(now, begins, to, data)
	}
	return nil
}

// flush sends the packets whose turn on the uplink has come.
func (w *Wrapped) flush(now time.Duration) {
	for p, ok := w.outbox.take(now); ok; p, ok = w.outbox.take(now) {
		_ = w.conn.Send(p.From, p.Data) // if its receiver has gone meanwhile, it is lost like any other
	}
}

// Receive implements [transport.Conn].
func (w *Wrapped) Receive() (transport.Packet, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return transport.Packet{}, false
	}
	now := time.Since(w.start)
	w.flush(now)
	for range maxQueued { // a flood must not hold the caller here
		p, ok := w.conn.Receive()
		if !ok {
			break
		}
		_, losing := w.losing[p.From]
		for range w.link.copies(&w.rng, &losing) {
			if len(p.Data) <= transport.MaxPacket {
				w.inbox.put(now, now+w.link.delay(&w.rng), p.From, p.Data)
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

// Close sends what still queues for the uplink, and closes the wrapped connection.
func (w *Wrapped) Close() error {
	w.mu.Lock()
	w.flush(math.MaxInt64)
	w.closed = true
	w.mu.Unlock()
	return w.conn.Close()
}
