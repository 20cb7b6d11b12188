package client

import (
	"errors"
	"time"

	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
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
	sentAt  time.Duration  // when it was last sent a command
	command hosted.Command // the message that is being built, kept to save an allocation
	sender  stream.Sender
}

func newClient(v *visitor) *client {
	c := &client{visit: &visit{visitor: v}}
	c.predictor.init(c.visit, &c.timing)
	c.reconciler = reconciler{driver: v.Driver, peer: v.Peer, visit: c.visit, predictor: &c.predictor}
	return c
}

func (c *client) Handle(packet transport.Packet) bool {
	body, sound := c.open(packet)
	if !sound {
		return false
	}
	if wire.KindOf(packet.Data) != wire.KindUpdate {
		c.heard = c.Now() // an update counts only if it is the newest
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
		return c.reconciler.snapshots.Chunk(packet.From, body, c.Now())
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

func (c *client) Tend() {
	if c.reconciler.reconcile() { // first, as a snapshot may end the match, and so the need for a host
		c.owes = true
	}
	if !c.Ended() && !c.Failed() && c.checkHost() {
		c.tellSilence()
	}
}

// OwesHello greets only the host, and only while that is not heard.
func (c *client) OwesHello(other *hello.Contact) bool {
	return other.Peer == c.host.Peer && !c.Ended() && c.Now()-c.heard >= session.QuietAfter && other.Due(c.Now(), hello.Seeking)
}

func (c *client) Simulate(due int) {
	adopted := c.reconciler.reconcile()
	sampled := c.Shown() && !c.Failed() && c.predictor.play(due)
	c.owes = c.owes || adopted || sampled
	c.playhead.advance(c.Peer, c.latest.Status == hosted.Running, c.delay)
}

// Send gives the host a command whenever there is something new, if the budget allows.
func (c *client) Send() {
	path, waited := c.Budget.Path(c.host.Peer), c.Now()-c.sentAt
	beat := hosted.Heartbeat
	if !c.Shown() { // many may be loading at once, and have nothing to say
		beat = hosted.SlowestHeartbeat
	}
	if (c.owes && !path.Silent() || waited >= beat) && path.Allows(budget.Input, waited) {
		c.sendNext(path)
	}
	for c.sender.More(&c.command.Inputs, &c.predictor.inputs, path) {
		c.sendCommand(budget.Repair)
	}
	c.reconciler.fetch()
}

// sendNext sends the regular command.
func (c *client) sendNext(path *budget.Path) {
	c.owes, c.sentAt = false, c.Now()
	if c.sender.Next(&c.command.Inputs, &c.predictor.inputs, path) {
		c.sendCommand(budget.Repair)
	} else {
		c.sendCommand(budget.Input)
	}
}

// sendCommand completes the command around its inputs, and sends it.
func (c *client) sendCommand(purpose budget.Purpose) {
	m := &c.command
	m.Off, m.Echo, m.News, m.Snapshot = c.Off, c.latest.Serial, c.reconciler.news.Len(), c.reconciler.snapshots.Latest()
	m.HasReport = c.timing.Send(&m.Report, &c.Pulse)
	c.Post(&c.host, purpose, m.Append(c.Buf))
}

// Leave closes the stream of inputs. A client that has lost its host does not,
// and so keeps its claim on its seats.
func (c *client) Leave(why error) {
	if errors.Is(why, hosted.ErrHostLost) {
		return
	}
	c.predictor.inputs.Close(wire.Quit)
	for range session.Goodbyes {
		c.sendNext(c.Budget.Path(c.host.Peer))
	}
}
