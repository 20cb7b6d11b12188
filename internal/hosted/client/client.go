package client

import (
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

// client is the role of a player or spectator that the host has let in. One that
// is dropped becomes an applicant again.
type client struct {
	*visit
	reconciler reconciler // takes the host's word: snapshots and news
	predictor  predictor  // samples inputs, and runs them ahead of the newest snapshot

	timing  clocksync.Link
	owes    bool           // the host should hear from this peer now
	sentAt  time.Duration  // when it last did
	command hosted.Command // the one that is being built
	sender  stream.Sender
}

// visit is what the host has said of one admission to its match.
type visit struct {
	*visitor
	latest hosted.Update // without its News

	welcomed bool // the rest is known
	seats    []instep.Player
	delay    time.Duration // of interpolation
	dilation pace.Dilation
}

func newClient(v *visitor) *client {
	c := &client{visit: &visit{visitor: v}}
	c.predictor.init(c.visit, &c.timing)
	c.reconciler = reconciler{visit: c.visit, predictor: &c.predictor}
	return c
}

func (c *client) Handle(packet transport.Packet) bool {
	body, sound := c.open(packet)
	if !sound {
		return false
	}
	r := wire.NewReader(body)
	switch wire.KindOf(packet.Data) {
	case wire.KindBye:
		return c.takeBye(body)
	case wire.KindUpdate:
		return c.update.Parse(&r) && c.takeUpdate(&r)
	case wire.KindNews:
		segment := r.Segment()
		c.reconciler.takeNews(&segment)
		return r.OK()
	case wire.KindPart:
		return c.reconciler.takePart(&r)
	case wire.KindChunk:
		return c.reconciler.snapshots.Chunk(body, c.Now())
	}
	return false
}

func (c *client) takeBye(body []byte) bool {
	if hosted.ByeCodec.Decode(&c.bye, body) != nil {
		return false
	}
	if c.bye.Closed {
		c.reconciler.reconcile() // the last snapshot may have come just before
	}
	if !c.Ended() {
		c.dismissed()
	}
	return true
}

// takeUpdate acts on the update that has just been parsed. rest may hold a part of a snapshot.
func (c *client) takeUpdate(rest *wire.Reader) bool {
	u, inputs := &c.update, &c.predictor.inputs
	if u.Inputs > inputs.Len() {
		return false
	}
	u.Take(&c.timing, &c.Pulse)
	c.reconciler.takeNews(&u.News)
	if u.Serial > c.latest.Serial {
		c.heard, c.owes = c.Now(), true
		c.sender.Ack(u.Inputs)
		inputs.Release(u.Inputs)
		c.playhead.hear(c.Peer, u.Tick, u.Status == hosted.Running && c.latest.Status == hosted.Running)
		c.latest = *u
		c.latest.News = wire.Segment{}
		c.predictor.easeOff()
	}
	return rest.Len() == 0 || c.reconciler.takePart(rest)
}

func (c *client) Simulate(due int) {
	adopted := c.reconciler.reconcile()
	sampled := c.Shown() && !c.Failed() && c.predictor.play(due)
	c.owes = c.owes || adopted || sampled
}

func (c *client) Send() {
	if c.owes || c.Now()-c.sentAt >= hosted.Heartbeat {
		c.sendCommand()
	}
	c.reconciler.fetch()
	c.playhead.advance(c.Peer, c.latest.Status == hosted.Running, c.delay)
	if !c.tendDue {
		return
	}
	c.tendDue = false
	if !c.Ended() && c.checkHost() {
		c.tellSilence()
	}
	c.greet(!c.Ended() && c.Now()-c.heard >= session.QuietAfter)
}

func (c *client) sendCommand() {
	m, inputs := &c.command, &c.predictor.inputs
	c.owes, c.sentAt = false, c.Now()
	*m = hosted.Command{Off: c.Off, Echo: c.latest.Serial, News: c.reconciler.news.Len(), Snapshot: c.reconciler.snapshots.Latest()}
	for range c.sender.Burst(inputs) {
		m.HasReport = c.timing.Send(&m.Report, &c.Pulse)
		c.sender.Next(&m.Inputs, inputs)
		c.Post(&c.host, m.Append(c.Buf))
	}
}

// Leave closes the stream of inputs. A client that has lost its host does not,
// and so keeps its claim on its seats.
func (c *client) Leave(why error) {
	if errors.Is(why, hosted.ErrHostLost) {
		return
	}
	c.predictor.inputs.Close(wire.Quit)
	for range session.Goodbyes {
		c.sendCommand()
	}
}
