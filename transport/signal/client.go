package signal

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// queueLength bounds the events, and the messages to send.
const queueLength = 1024

// Config holds what a room may ask of those who join it. All is optional.
type Config struct {
	// Password must be the one that the room's first peer gave.
	Password string
	// Token is for servers that require one, such as from "instep token".
	Token string
	// Capacity is the most peers in the room, if this client is its first. The
	// default is the server's limit.
	Capacity int
	// Allow is what the server's sequencer lets every player in the room do, if this client is
	// its first. It has no effect in a quick match, or in a room that a token names.
	Allow transport.Powers
	// Topology says which peers this one sees. The default is Mesh.
	Topology Topology
	// JoinOnly makes Dial fail with ErrNoRoom if nobody is in the room, where it would
	// open it. A room with a code is always joined so.
	JoinOnly bool
}

// Client is one peer's place in a room. It is safe for concurrent use.
type Client struct {
	self     transport.Peer
	topology Topology
	redialer redialer
	lister   *lister // nil if this client cannot list its room
	events   chan Event
	ctx      context.Context // done once closed
	cancel   context.CancelFunc
	done     chan struct{} // closed when run returns
	err      error         // why it returned
	ticket   string        // used only by run

	mu    sync.Mutex
	link  *link // nil while offline
	peers []transport.Peer
	ice   []roomwire.ICEServer

	sequencer sequencer // guarded by mu
}

// Dial joins the room at a URL such as ws://localhost:7800/rooms/friday, and
// opens the room if it is empty. A [Directory] gives the URLs of rooms with codes.
// The context bounds only the joining.
func Dial(ctx context.Context, room string, cfg Config) (*Client, error) {
	address, err := parseAddress(room)
	if err != nil {
		return nil, err
	}
	if cfg.Topology > StarClient {
		return nil, fmt.Errorf("signal: Config.Topology is %d; use Mesh, StarHost or StarClient", cfg.Topology)
	}
	hello := roomwire.Message{Password: cfg.Password, Token: cfg.Token, Capacity: cfg.Capacity, Allow: cfg.Allow, Role: roomwire.Roles[cfg.Topology], JoinOnly: cfg.JoinOnly}
	coded := address.Query().Has(roomwire.CodeParameter)
	if coded || cfg.JoinOnly {
		hello.Version = roomwire.DirectoryVersion
	}
	l, err := connect(ctx, address.String(), hello)
	if err != nil {
		return nil, err
	}
	c := &Client{
		redialer: redialer{url: address.String()},
		topology: Topology(max(0, slices.Index(roomwire.Roles[:], l.welcome.Role))),
		self:     l.welcome.Peer,
		events:   make(chan Event, queueLength),
		done:     make(chan struct{}),
	}
	if coded && c.topology != StarClient {
		c.lister = &lister{gameVersion: l.welcome.GameVersion}
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	go c.run(l, c.attach(l))
	if cfg.Topology != Mesh && c.topology != cfg.Topology {
		_ = c.Close()
		return nil, &refusal{roomwire.BadRole, "the server is too old to keep a star's clients apart; update it, or use a mesh"}
	}
	return c, nil
}

// Self returns this peer's number, which never changes. Numbers come from the
// server's clock, so they are large and have gaps.
func (c *Client) Self() transport.Peer { return c.self }

// Topology returns the place that the server gave this peer, which never changes.
func (c *Client) Topology() Topology { return c.topology }

// Peers returns the others that it sees in the room, as last heard, in ascending order. It
// may be ahead of the events that Receive has returned.
func (c *Client) Peers() []transport.Peer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.peers)
}

// ICEServers returns the STUN and TURN servers that the server offers. Their
// credentials expire and are renewed, so call it for each new connection.
func (c *Client) ICEServers() []ICEServer {
	c.mu.Lock()
	defer c.mu.Unlock()
	var servers []ICEServer
	for _, s := range c.ice {
		s.URLs = slices.Clone(s.URLs)
		servers = append(servers, ICEServer(s))
	}
	return servers
}

// Send queues at most MaxMessage bytes for one peer. It does not block or keep
// data, and returns ErrOffline if the message cannot be queued now.
//
// Messages arrive in order and at most once. Some may be lost when either side
// reconnects, or when the receiver is far behind.
func (c *Client) Send(to transport.Peer, data []byte) error {
	if len(data) > MaxMessage {
		return fmt.Errorf("signal: a message of %d bytes is over the limit of %d", len(data), MaxMessage)
	}
	if c.ctx.Err() != nil {
		return ErrClosed
	}
	if l := c.current(); l == nil || !l.send(roomwire.Message{Type: roomwire.Signal, Peer: to, Data: data}) {
		return ErrOffline
	}
	return nil
}

// current returns the link, or nil while offline.
func (c *Client) current() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link
}

// NetworkChanged reports whether this machine is on another network than when it
// connected to the server, as far as the system tells. It sends nothing.
func (c *Client) NetworkChanged() bool {
	l := c.current()
	return l != nil && l.socket.moved()
}

// CheckConnection makes the client find out now whether its connection is dead, which
// otherwise takes half a minute. It reconnects at once if [Client.NetworkChanged] is
// true, and otherwise if the server does not answer within a few round trips. A client
// that is offline tries more often.
//
// It does not block, and may be called several times a second. Package rtc calls it
// when it hears no peer.
func (c *Client) CheckConnection() {
	if l := c.current(); l != nil {
		l.check()
	} else {
		c.redialer.hurry()
	}
}

// Receive waits for the next event. The first ones are an Arrived for each peer
// that was in the room already. Call it steadily: a client with over a thousand
// events waiting stops reading, and the server then takes it for dead.
//
// Apart from the context's, an error is final: ErrClosed, or ErrRefused if the
// server will not have the client back.
func (c *Client) Receive(ctx context.Context) (Event, error) {
	select {
	case event, ok := <-c.events:
		if !ok {
			return Event{}, c.err
		}
		return event, nil
	case <-ctx.Done():
		return Event{}, ctx.Err()
	}
}

// Close leaves the room, after a brief attempt to deliver what was sent.
func (c *Client) Close() error {
	c.cancel()
	<-c.done
	return nil
}

// run serves one link after another, each beginning with the news in missed.
func (c *Client) run(l *link, missed []Event) {
	defer close(c.done)
	defer close(c.events)
	for {
		err := c.serve(l, missed)
		c.mu.Lock()
		c.link = nil
		c.mu.Unlock()
		if c.err = final(c.ctx, err); c.err != nil {
			return
		}
		c.emit(Event{Kind: Offline})
		if l, c.err = c.redialer.redial(c.ctx, c.ticket, l); c.err != nil {
			return
		}
		missed = append([]Event{{Kind: Online}}, c.attach(l)...)
	}
}

// attach makes l the link, and returns how the room has changed since the last.
func (c *Client) attach(l *link) (missed []Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	present := slices.Compact(slices.Sorted(slices.Values(l.welcome.Peers)))
	for _, peer := range c.peers {
		if !slices.Contains(present, peer) {
			missed = append(missed, Event{Kind: Away, Peer: peer})
		}
	}
	for _, peer := range present {
		if !slices.Contains(c.peers, peer) {
			missed = append(missed, Event{Kind: Arrived, Peer: peer})
		}
	}
	if c.lister != nil {
		c.lister.attach(l)
	}
	c.link, c.peers, c.ice, c.ticket = l, present, l.welcome.ICE, l.welcome.Ticket
	return missed
}

// serve turns the messages of l into events until it fails.
func (c *Client) serve(l *link, missed []Event) error {
	defer l.close()
	defer context.AfterFunc(c.ctx, l.leave)()
	for _, event := range missed {
		c.emit(event)
	}
	for {
		m, err := l.receive()
		if err != nil {
			return err
		}
		if event, ok := c.apply(m); ok {
			c.emit(event)
		}
	}
}

// apply notes what m says, and returns the event for it if there is one.
func (c *Client) apply(m roomwire.Message) (Event, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, present := slices.BinarySearch(c.peers, m.Peer)
	switch {
	case m.Type == roomwire.Renew:
		c.ice, c.ticket = m.ICE, m.Ticket
	case m.Type == roomwire.Sequencer:
		return c.sequencer.hear(m)
	case m.Type == roomwire.Signal && (present || m.Peer != 0 && m.Peer == c.sequencer.peer):
		return Event{Kind: Message, Peer: m.Peer, Data: m.Data}, true
	case m.Type == roomwire.Arrived && !present && len(c.peers) < roomwire.MaxPeers:
		c.peers = slices.Insert(c.peers, i, m.Peer)
		return Event{Kind: Arrived, Peer: m.Peer}, true
	case m.Type == roomwire.Away && present:
		c.peers = slices.Delete(c.peers, i, i+1)
		return Event{Kind: Away, Peer: m.Peer}, true
	case m.Type == roomwire.Left && present:
		c.peers = slices.Delete(c.peers, i, i+1)
		return Event{Kind: Left, Peer: m.Peer}, true
	}
	return Event{}, false
}

func (c *Client) emit(event Event) {
	select {
	case c.events <- event:
	case <-c.ctx.Done():
	}
}
