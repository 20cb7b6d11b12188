//go:build !js

package oneport

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/transport"
)

const (
	attemptTime = 15 * time.Second // that a link may take to open
	stallTime   = 5 * time.Second  // of silence, after which a peer is unreachable
	deadTime    = 30 * time.Second // of silence, after which its link is closed
	lingerTime  = 2 * time.Second  // for which a link that was replaced still receives
)

// Message is the part of what package rtc sends through a room that a Conn has use for.
type Message struct {
	Kind       string   `json:"kind"`
	Attempt    uint32   `json:"attempt,omitempty"`
	SDP        string   `json:"sdp,omitempty"`
	Revision   int      `json:"revision,omitempty"`
	Browser    bool     `json:"browser,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
}

// Conn is the server's place in one room. One goroutine calls all its methods, and
// Tend before each round of sending and receiving.
type Conn struct {
	port    *Port
	self    transport.Peer
	most    int
	tell    func(to transport.Peer, data []byte)
	inbox   inbox
	guests  []*guest // by ascending peer
	peers   []transport.Peer
	closed  bool
	running sync.WaitGroup
}

// guest is a peer that has made an offer. It has at least one link.
type guest struct {
	peer          transport.Peer
	inBrowser     bool
	current, next *link
	reachable     bool
}

var (
	_ transport.Conn            = (*Conn)(nil)
	_ transport.BrowserReporter = (*Conn)(nil)
)

// Open returns a Conn that links with so many peers at most, and answers their
// offers through tell.
func (p *Port) Open(self transport.Peer, most int, tell func(to transport.Peer, data []byte)) *Conn {
	return &Conn{port: p, self: self, most: most, tell: tell}
}

func (c *Conn) find(peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(c.guests, peer, func(g *guest, p transport.Peer) int { return cmp.Compare(g.peer, p) })
}

// Signal takes what a peer has sent through the room, and answers it if it is an offer.
func (c *Conn) Signal(now time.Time, from transport.Peer, data []byte) {
	var m Message
	if json.Unmarshal(data, &m) != nil || m.Kind != "offer" || c.closed {
		return
	}
	offer, err := describe.Parse(m.SDP)
	if err != nil {
		c.port.cfg.Logger.Debug("skipping an offer to a sequencer", "peer", from, "error", err)
		return
	}
	i, known := c.find(from)
	var l *link
	if known || len(c.guests) < c.most {
		l = c.port.answer(from, offer, &c.inbox, &c.running)
	}
	if l == nil {
		c.port.counters.refused.Add(1)
		return
	}
	if !known {
		c.guests = slices.Insert(c.guests, i, &guest{peer: from})
	}
	g := c.guests[i]
	if g.next != nil {
		g.next.close()
	}
	g.next, g.inBrowser, l.silentSince = l, m.Browser, now
	c.say(from, Message{Kind: "answer", Attempt: m.Attempt, SDP: l.sdp(), Revision: 1})
	c.say(from, Message{Kind: "candidates", Attempt: m.Attempt, Candidates: c.port.candidates})
}

func (c *Conn) say(to transport.Peer, m Message) {
	data, _ := json.Marshal(m) // it has only strings and numbers
	c.tell(to, data)
}

// Tend takes up the links that have opened, and gives up those that have not or are dead.
func (c *Conn) Tend(now time.Time) {
	c.peers = c.peers[:0]
	c.guests = slices.DeleteFunc(c.guests, func(g *guest) bool {
		g.tend(now)
		if g.reachable {
			c.peers = append(c.peers, g.peer)
		}
		return g.current == nil && g.next == nil
	})
}

func (g *guest) tend(now time.Time) {
	switch l := g.next; {
	case l == nil:
	case l.open.Load():
		if g.current != nil {
			time.AfterFunc(lingerTime, g.current.close)
		}
		g.current, g.next, l.silentSince = l, nil, now
	case l.ended.Load() || now.Sub(l.silentSince) > attemptTime:
		l.close()
		g.next = nil
	}
	l := g.current
	if l == nil {
		return
	}
	if l.heard.Swap(false) {
		l.silentSince = now
	}
	ended, silence := l.ended.Load(), now.Sub(l.silentSince)
	g.reachable = !ended && silence < stallTime
	if ended || silence > deadTime {
		// A browser that hangs up still needs the end of its channels acknowledged.
		time.AfterFunc(lingerTime, l.close)
		g.current = nil
	}
}

// Guests returns how many peers have a link, or are making one.
func (c *Conn) Guests() int { return len(c.guests) }

// Self implements [transport.Conn].
func (c *Conn) Self() transport.Peer { return c.self }

// Peers implements [transport.Conn].
func (c *Conn) Peers() []transport.Peer { return c.peers }

// InBrowser implements [transport.BrowserReporter].
func (c *Conn) InBrowser(peer transport.Peer) bool {
	i, known := c.find(peer)
	return known && c.guests[i].reachable && c.guests[i].inBrowser
}

// Send implements [transport.Conn].
func (c *Conn) Send(to transport.Peer, data []byte) error {
	i, known := c.find(to)
	switch {
	case c.closed:
		return transport.ErrClosed
	case len(data) > transport.MaxPacket:
		return transport.ErrTooLarge
	case !known || !c.guests[i].reachable:
		return transport.ErrUnreachable
	}
	c.guests[i].current.carrier.Send(data)
	return nil
}

// Receive implements [transport.Conn].
func (c *Conn) Receive() (transport.Packet, bool) {
	if c.closed {
		return transport.Packet{}, false
	}
	return c.inbox.take()
}

// Close tells every peer, and waits until its link has ended.
func (c *Conn) Close() error {
	for _, g := range c.guests {
		for _, l := range []*link{g.current, g.next} {
			if l != nil {
				l.close()
			}
		}
	}
	c.closed, c.guests, c.peers = true, nil, nil
	c.running.Wait()
	return nil
}
