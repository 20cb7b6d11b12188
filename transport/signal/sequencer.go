package signal

import (
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// askInterval is the least time between two requests for a sequencer.
const askInterval = 500 * time.Millisecond

// sequencer is what a client has asked and been told about its room's.
type sequencer struct {
	peer    transport.Peer
	err     error
	asked   time.Time
	askedBy *link
}

var errOldSequencer = &refusal{roomwire.NoSequencer, "it is too old to run a sequencer; update it, or run one on a peer"}

// AskForSequencer asks the server to name the room's sequencer, and to start one if none
// is running. The answer is a Sequencer event. It does not block, and sends two requests
// a second at most, and none while offline.
func (c *Client) AskForSequencer() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s, l := &c.sequencer, c.link; {
	case l == nil:
	case !l.welcome.Sequences:
		s.err = errOldSequencer
	case l != s.askedBy || time.Since(s.asked) >= askInterval:
		s.asked, s.askedBy = time.Now(), l
		l.send(roomwire.Message{Type: roomwire.Sequencer})
	}
}

// Sequencer returns the sequencer that the server named last, or 0. It is not among Peers,
// but exchanges messages as they do. The error is why the latest request was refused.
func (c *Client) Sequencer() (transport.Peer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sequencer.peer, c.sequencer.err
}

// hear takes the server's answer.
func (s *sequencer) hear(m roomwire.Message) (Event, bool) {
	if m.Peer == 0 {
		s.err = refusalIn(m)
		return Event{}, false
	}
	s.peer, s.err = m.Peer, nil
	return Event{Kind: Sequencer, Peer: m.Peer}, true
}
