package transport

import (
	"errors"
	"slices"
)

const (
	// maxGone is how many peers a channel remembers to have closed their end.
	maxGone = 1024
	// closeNotices is how many times each peer is told that a channel has closed.
	closeNotices = 3
)

// channel is one Conn of a Splitter, whose lock guards it.
type channel struct {
	splitter *Splitter
	number   uint32
	inbox    inbox
	gone     []Peer // those who have closed their end, in the order in which they did
	peers    []Peer
	closed   bool
}

var (
	_ BrowserReporter = (*channel)(nil)
	_ SequencerFinder = (*channel)(nil)
)

func (c *channel) lock() *Splitter {
	c.splitter.mu.Lock()
	return c.splitter
}

func (c *channel) open() bool { return !c.closed && !c.splitter.closed }

func (c *channel) Self() Peer {
	s := c.lock()
	defer s.mu.Unlock()
	return s.conn.Self()
}

func (c *channel) Peers() []Peer {
	s := c.lock()
	defer s.mu.Unlock()
	if !c.open() {
		return nil
	}
	for range maxWaiting { // a notice that a peer has closed its end may wait
		if !s.sort() {
			break
		}
	}
	c.peers = append(c.peers[:0], s.conn.Peers()...)
	c.peers = slices.DeleteFunc(c.peers, c.isGone)
	return c.peers
}

func (c *channel) Send(to Peer, data []byte) error {
	s := c.lock()
	defer s.mu.Unlock()
	if !c.open() {
		return ErrClosed
	}
	var err error
	switch {
	case len(data) > MaxPacket:
		err = c.refuse(ErrTooLarge)
	case c.isGone(to):
		err = c.refuse(ErrUnreachable)
	default:
		err = s.send(to, c.number, data)
	}
	s.closed = errors.Is(err, ErrClosed)
	return err
}

// refuse returns why, unless the Conn under the channel is closed. A packet for
// nobody finds that out.
func (c *channel) refuse(why error) error {
	if err := c.splitter.conn.Send(0, nil); errors.Is(err, ErrClosed) {
		return err
	}
	return why
}

func (c *channel) Receive() (Packet, bool) {
	s := c.lock()
	defer s.mu.Unlock()
	if !c.open() {
		return Packet{}, false
	}
	// The bound keeps a flood on another channel from holding up this one's caller.
	for sorted := 0; c.inbox.empty() && sorted < maxWaiting; sorted++ {
		if !s.sort() {
			break
		}
	}
	return c.inbox.take()
}

func (c *channel) InBrowser(peer Peer) bool {
	s := c.lock()
	defer s.mu.Unlock()
	reporter, knows := s.conn.(BrowserReporter)
	return knows && reporter.InBrowser(peer)
}

func (c *channel) AskForSequencer() {
	s := c.lock()
	defer s.mu.Unlock()
	if s.server.finder != nil && c.open() {
		s.server.asker = c
		s.server.finder.AskForSequencer()
	}
}

func (c *channel) Sequencer() (Peer, error) {
	s := c.lock()
	defer s.mu.Unlock()
	if s.server.asker != c {
		return 0, nil
	}
	return s.server.finder.Sequencer()
}

func (c *channel) Close() error {
	if last := c.leave(); last {
		return c.splitter.Close()
	}
	return nil
}

// leave closes the channel, and reports whether it was the last that was open.
func (c *channel) leave() (last bool) {
	s := c.lock()
	defer s.mu.Unlock()
	if !c.open() {
		return false
	}
	c.closed, c.inbox = true, inbox{}
	delete(s.channels, c.number)
	for _, peer := range slices.Clone(s.conn.Peers()) {
		if s.server.has(peer) {
			continue
		}
		for range closeNotices {
			_ = s.conn.Send(peer, s.header(c.number, partClosed)) // a peer that misses it finds this one silent
		}
	}
	return len(s.channels) == 0
}

// isGone reports whether a peer of the Conn is none of this channel's.
func (c *channel) isGone(peer Peer) bool {
	server := &c.splitter.server
	return slices.Contains(c.gone, peer) || server.asker != c && server.has(peer)
}

// forget notes that a peer has closed its end.
func (c *channel) forget(peer Peer) {
	if !c.isGone(peer) {
		c.gone = append(c.gone[max(0, len(c.gone)+1-maxGone):], peer)
	}
}
