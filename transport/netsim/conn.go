package netsim

import "github.com/instep-netcode/instep/transport"

// Conn is one peer of a [Network].
type Conn struct {
	network *Network
	self    transport.Peer
	paths   []path // outward, by Peer-1
	up      line
	inbox   inbox
	peers   []transport.Peer
	sent    Traffic
	closed  bool
}

var _ transport.Conn = (*Conn)(nil)

// Traffic counts packets and the bytes in them.
type Traffic struct{ Packets, Bytes int64 }

func (t *Traffic) add(bytes int) {
	t.Packets++
	t.Bytes += int64(bytes)
}

// Sent returns all that Send has accepted, whether or not it arrived.
func (c *Conn) Sent() Traffic { return c.sent }

// Uplink returns the load on the line that carries what this peer sends.
func (c *Conn) Uplink() Load { return c.up.loadAt(c.network.elapsed) }

// Downlink returns the load on the line that carries what this peer receives.
func (c *Conn) Downlink() Load { return c.downlink().loadAt(c.network.elapsed) }

// downlink returns that line, once it has been offered all that has reached it.
func (c *Conn) downlink() *line {
	c.inbox.arrive(c.network.elapsed)
	return &c.inbox.down
}

// Self implements [transport.Conn].
func (c *Conn) Self() transport.Peer { return c.self }

// Peers implements [transport.Conn]. It lists the others that have not closed.
func (c *Conn) Peers() []transport.Peer {
	if c.closed {
		return nil
	}
	c.peers = c.peers[:0]
	for _, other := range c.network.conns {
		if other != c && !other.closed {
			c.peers = append(c.peers, other.self)
		}
	}
	return c.peers
}

// Send implements [transport.Conn].
func (c *Conn) Send(to transport.Peer, data []byte) error {
	n := c.network
	switch {
	case c.closed:
		return transport.ErrClosed
	case len(data) > transport.MaxPacket:
		return transport.ErrTooLarge
	case to == c.self || !n.joined(to) || n.conns[to-1].closed:
		return transport.ErrUnreachable
	}
	c.sent.add(len(data))
	_, leaves, ok := c.up.offer(n.elapsed, len(data))
	if p := &c.paths[to-1]; ok && !p.cut {
		for range p.copies(&n.rng, &p.losing) {
			n.conns[to-1].inbox.put(n.elapsed, leaves+p.delay(&n.rng), c.self, data)
		}
	}
	return nil
}

// Receive implements [transport.Conn].
func (c *Conn) Receive() (transport.Packet, bool) { return c.inbox.take(c.network.elapsed) }

// Close implements [transport.Conn]. The others lose the peer from Peers at
// once, and still receive what it had sent.
func (c *Conn) Close() error {
	c.closed, c.inbox = true, inbox{down: *c.downlink()}
	return nil
}
