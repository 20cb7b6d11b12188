package sequencer

import (
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/transport"
)

// localConn is the Conn of a player in the sequencer's process.
type localConn struct {
	*junction
	queue packetQueue
}

func (c *localConn) Send(to transport.Peer, data []byte) error {
	if to != c.Self() {
		return c.conn.Send(to, data)
	}
	if len(data) > transport.MaxPacket {
		return transport.ErrTooLarge
	}
	c.forward(transport.Packet{From: to, Data: data})
	return nil
}

func (c *localConn) forward(packet transport.Packet) {
	if !c.closed {
		c.junction.queue.put(packet.From, packet.Data)
	}
}

func (c *localConn) Receive() (transport.Packet, bool) {
	for range maxQueued {
		if c.queue.waiting.Len() > 0 {
			break
		}
		packet, ok := c.pull(maxQueued)
		if !ok {
			break
		}
		c.forward(packet)
	}
	return c.queue.take()
}

// packetQueue holds copies of packets. When it is full it drops the oldest.
type packetQueue struct {
	waiting sequenced.Queue[transport.Packet]
	lent    []byte // the data of the packet that was taken last
}

func (q *packetQueue) put(from transport.Peer, data []byte) {
	q.waiting.Drop(q.waiting.Next() + 1 - maxQueued)
	slot := q.waiting.Add()
	slot.From, slot.Data = from, append(slot.Data[:0], data...)
}

func (q *packetQueue) take() (transport.Packet, bool) {
	slot := q.waiting.At(q.waiting.First())
	if slot == nil {
		return transport.Packet{}, false
	}
	q.lent, slot.Data = slot.Data, q.lent
	q.waiting.Drop(q.waiting.First() + 1)
	return transport.Packet{From: slot.From, Data: q.lent}, true
}
