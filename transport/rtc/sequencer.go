package rtc

import (
	"fmt"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// answerTime is how long a sequencer that is known to run may take to answer an offer.
const answerTime = 3 * time.Second

var _ transport.SequencerFinder = (*Conn)(nil)

// AskForSequencer implements [transport.SequencerFinder]. A session with Match.Sequenced
// calls it by itself. The server's sequencer then becomes one of Peers, in any topology.
//
// A StarClient that has lost its host also takes the room's next one then, since that may
// run the sequencer.
func (c *Conn) AskForSequencer() {
	client := c.mesh.client
	// A sequencer mostly dies with its server, so the connection to that is in doubt too.
	if v := c.mesh.view.Load(); v.sequencer.inDoubt || v.signalErr != nil {
		client.CheckConnection()
	}
	client.AskForSequencer()
	c.mesh.asked.Store(true)
}

// Sequencer implements [transport.SequencerFinder]. An error wraps [ErrSignal] and that
// of package signal, such as [signal.ErrNoSequencer], or else a [LinkError].
func (c *Conn) Sequencer() (transport.Peer, error) {
	v := c.mesh.view.Load()
	if v.sequencer.connected {
		return v.sequencer.peer, nil
	}
	if _, err := c.mesh.client.Sequencer(); err != nil {
		return v.sequencer.peer, fmt.Errorf("%w: %w", ErrSignal, err)
	}
	if v.signalErr != nil {
		return v.sequencer.peer, v.signalErr
	}
	return v.sequencer.peer, v.sequencer.err
}

// sequencerView is the link to the server's sequencer at one moment.
type sequencerView struct {
	peer               transport.Peer // 0 if none has been named
	connected, inDoubt bool
	err                error
}

func viewSequencer(l *link) sequencerView {
	v := sequencerView{peer: l.peer, connected: l.state == Connected, inDoubt: l.inDoubt(time.Now())}
	if l.state == Failed {
		v.err = fmt.Errorf("the server's sequencer is out of reach; check that its UDP port is open: %w", l.err)
	}
	return v
}

// followNextHost links with a star's later host, if the earlier one is out of reach.
func (m *mesh) followNextHost() {
	former := m.links[m.host]
	if m.nextHost == 0 || former != nil && !former.inDoubt(time.Now()) {
		return
	}
	if former != nil {
		m.forget(former)
	}
	m.host, m.nextHost = m.nextHost, 0
	m.admit(m.host)
}

// followSequencer links with the one that the server has just named, and with no other.
func (m *mesh) followSequencer(now time.Time, peer transport.Peer) {
	for _, l := range m.links {
		if l.sequencer && l.peer != peer {
			m.forget(l)
		}
	}
	switch l := m.links[peer]; {
	case l == nil:
		m.links[peer] = &link{mesh: m, peer: peer, present: true, sequencer: true}
	case l.next != nil && !l.next.agreed && now.Sub(l.next.began) > answerTime:
		l.hurry(now, true) // the offer or the answer was lost
	}
}
