package lobby

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/node"
	"github.com/instep-netcode/instep/transport"
)

// matchConn is the Conn of one match: a channel that no other match uses, less the
// peers that have no part in it. Closing it leaves the channel open, for a member that
// drops back in: a channel that is closed cannot be opened again.
type matchConn struct {
	channel transport.Conn
	closed  bool
	node    *node.Node
	heard   map[transport.Peer]bool          // the members that have sent on it
	kicks   map[transport.Peer]time.Duration // when each kick was first known
	peers   []transport.Peer
}

var (
	_ transport.BrowserReporter = (*matchConn)(nil)
	_ transport.SequencerFinder = (*matchConn)(nil)
)

// openMatch returns the Conn of the node's latest match. Its channel takes three bytes
// to name. The Number keeps it apart from the 31 matches before it, and the ID, all but
// always, from the rest and from one that the other side of a split has started.
func openMatch(split *transport.Splitter, n *node.Node) *matchConn {
	const numbers, ids = 1 << 5, 1<<14 - 1
	m := &n.Board.Match
	channel := uint32(1+m.ID%ids)*numbers + m.Number%numbers
	return &matchConn{channel: split.Open(channel), node: n, heard: map[transport.Peer]bool{}, kicks: map[transport.Peer]time.Duration{}}
}

// kicked reports whether a peer is cut off. One that was in the match is not at first,
// so that its session can say goodbye and spare the others its timeout.
func (c *matchConn) kicked(peer transport.Peer) bool {
	const farewell = 4 * time.Second
	if c.node.Board.Barred(peer, roster.Badge{}) != board.Kicked {
		return false
	}
	if _, known := c.kicks[peer]; c.heard[peer] && !known {
		c.kicks[peer] = c.node.Awake()
	}
	return !c.heard[peer] || c.node.Awake()-c.kicks[peer] > farewell
}

func (c *matchConn) Self() transport.Peer { return c.node.Self }

// Peers leaves out the members that wait in the lobby or are back there, whom a session
// would greet in vain. It keeps a peer that the lobby has lost, which the session may
// still hear.
func (c *matchConn) Peers() []transport.Peer {
	if c.closed {
		return nil
	}
	b := c.node.Board
	c.peers = slices.DeleteFunc(append(c.peers[:0], c.channel.Peers()...), func(peer transport.Peer) bool {
		m := b.Member(peer)
		if m == nil {
			return c.kicked(peer)
		}
		returned := m.Card.Match == b.Match.ID
		return !b.InMatch(m) && (returned || !c.heard[peer])
	})
	return c.peers
}

func (c *matchConn) Send(to transport.Peer, data []byte) error {
	if c.closed {
		return transport.ErrClosed
	}
	return c.channel.Send(to, data)
}

func (c *matchConn) Receive() (transport.Packet, bool) {
	for !c.closed {
		packet, ok := c.channel.Receive()
		switch {
		case !ok:
			return packet, false
		case c.node.Board.Member(packet.From) != nil:
			c.heard[packet.From] = true
		case c.kicked(packet.From):
			continue
		}
		return packet, true
	}
	return transport.Packet{}, false
}

func (c *matchConn) Close() error {
	c.closed = true
	return nil
}

// discard drops the packets that wait, which were for a session that is gone.
func (c *matchConn) discard() {
	const most = 4096 // so that a flood does not hold up the caller
	for range most {
		if _, ok := c.channel.Receive(); !ok {
			return
		}
	}
}

func (c *matchConn) InBrowser(peer transport.Peer) bool {
	return c.channel.(transport.BrowserReporter).InBrowser(peer)
}

func (c *matchConn) AskForSequencer() { c.channel.(transport.SequencerFinder).AskForSequencer() }

func (c *matchConn) Sequencer() (transport.Peer, error) {
	return c.channel.(transport.SequencerFinder).Sequencer()
}
