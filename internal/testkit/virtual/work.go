package virtual

import (
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// work is the refresh that a machine is in the middle of.
type work struct {
	busy         bool
	began, until time.Duration
	packets      []heldPacket // that were sent in it
	bytes        []byte       // of those, one after the other
}

type heldPacket struct {
	to   transport.Peer
	size int
}

// finish ends the refresh, and lets its packets leave.
func (w *work) finish(conn *netsim.Conn) {
	rest := w.bytes
	for _, p := range w.packets {
		_ = conn.Send(p.to, rest[:p.size]) // if either end has closed, it is lost like any other
		rest = rest[p.size:]
	}
	w.busy, w.packets, w.bytes = false, w.packets[:0], w.bytes[:0]
}

// Spend makes the refresh under way take d longer. A game calls it from Step, to
// be slow. The machine's next refresh comes after this one is over.
func (m *Machine) Spend(d time.Duration) {
	if m.work.busy {
		m.work.until += d
	}
}

// Spent returns how long the latest refresh has taken.
func (m *Machine) Spent() time.Duration { return m.work.until - m.work.began }

// SlowConn returns the machine's Conn for a session whose Steps call
// [Machine.Spend]. What is sent on it in a refresh leaves when that is over.
func (m *Machine) SlowConn() transport.Conn { return slowConn{m.Conn, &m.work} }

type slowConn struct {
	*netsim.Conn
	work *work
}

func (c slowConn) Send(to transport.Peer, data []byte) error {
	if !c.work.busy || len(data) > transport.MaxPacket {
		return c.Conn.Send(to, data)
	}
	c.work.packets = append(c.work.packets, heldPacket{to, len(data)})
	c.work.bytes = append(c.work.bytes, data...)
	return nil
}

func (c slowConn) Close() error {
	c.work.finish(c.Conn)
	return c.Conn.Close()
}
