package client

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

// stay is one admission to the match. A client that is dropped begins another.
type stay struct {
	// From the welcome.
	seats    []instep.Player
	seed     uint64
	delay    time.Duration
	dilation pace.Dilation
	welcomed bool

	latest hosted.Update // without its News
	link   clocksync.Link
	owes   bool // the host should hear from this peer now
	sent   time.Duration

	news      stream.Stream
	cursor    stream.Cursor
	snapshots snapshot.Receiver
	reported  int  // bytes of a fetch that the game's loop knows of
	loaded    bool // a snapshot has been shown
	last      []seat
	predicted bool // the timeline holds the pending inputs, run on the newest snapshot

	inputs  stream.Stream
	writer  stream.Writer
	sender  stream.Sender
	history [hosted.History][]byte // input n, for all seats, is at n % History
	taken   instep.Tick            // inputs that the newest snapshot has used up
	hold    int                    // ticks to sit out
	resumed instep.Tick            // the first input after the last hold
}

// pending returns how many inputs the newest snapshot has not used.
func (s *stay) pending() instep.Tick { return s.inputs.Horizon() - s.taken }

// handle reports whether a packet was sound and had any business here.
func (c *Client) handle(packet transport.Packet) bool {
	body, ok := wire.Open(packet.Data, c.host.In)
	if !ok || packet.From != c.host.Peer || c.host.Peer == 0 || c.Err != nil {
		return false
	}
	kind, r := wire.KindOf(packet.Data), wire.NewReader(body)
	switch s := c.stay; {
	case kind == wire.KindBye:
		return c.takeBye(body)
	case kind == wire.KindUpdate:
		return c.takeUpdate(&r)
	case s == nil:
		return false
	case kind == wire.KindNews:
		segment := r.Segment()
		s.news.Receive(&segment, s.cursor.Offset)
		return r.OK()
	case kind == wire.KindPart:
		return c.takePart(&r)
	default:
		return kind == wire.KindChunk && s.snapshots.Chunk(body, c.Pulse.Now)
	}
}

func (c *Client) takeUpdate(r *wire.Reader) bool {
	u := &c.update
	if !u.Parse(r) {
		return false
	}
	if c.stay == nil {
		c.stay = &stay{}
		c.stay.writer = stream.NewWriter(&c.stay.inputs)
	}
	s := c.stay
	if u.Inputs > s.inputs.Len() {
		return false
	}
	u.Take(&s.link, &c.Pulse)
	s.news.Receive(&u.News, s.cursor.Offset)
	if u.Serial > s.latest.Serial {
		c.heard, s.owes = c.Pulse.Now, true
		s.sender.Ack(u.Inputs)
		s.inputs.Release(u.Inputs)
		c.playhead.hear(&c.Node, u.Tick, u.Status == hosted.Running && s.latest.Status == hosted.Running)
		s.latest, s.latest.News = *u, wire.Segment{}
		s.easeOff()
	}
	return r.Len() == 0 || c.takePart(r)
}

func (c *Client) takePart(r *wire.Reader) bool {
	part, ok := snapshot.ReadPart(r)
	if ok {
		c.stay.snapshots.Receive(part, c.Pulse.Now)
	}
	return ok
}

// report sends what the host is due.
func (c *Client) report() {
	s := c.stay
	if s.owes || c.Pulse.Now-s.sent >= hosted.Heartbeat {
		c.sendCommand()
	}
	fetch := s.snapshots.Fetch
	if fetch == nil {
		return
	}
	if packet := fetch.Want(c.Buf, c.Pulse.Now); packet != nil {
		c.Post(&c.host, packet)
	}
	const progressSteps = 50
	if received, total := fetch.Progress(); !s.loaded && received > s.reported && received-s.reported >= total/progressSteps {
		s.reported = received
		c.Queue.Push(instep.Loading{Received: received, Total: total})
	}
}

func (c *Client) sendCommand() {
	s, m := c.stay, &c.command
	s.owes, s.sent = false, c.Pulse.Now
	*m = hosted.Command{Off: c.Off, Echo: s.latest.Serial, News: s.news.Len(), Snapshot: s.snapshots.Latest()}
	for range s.sender.Burst(&s.inputs) {
		m.HasReport = s.link.Send(&m.Report, &c.Pulse)
		s.sender.Next(&m.Inputs, &s.inputs)
		c.Post(&c.host, m.Append(c.Buf))
	}
}
