package rtc

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// Conn is this machine's place in a room. As with any [transport.Conn], one
// goroutine at a time sends and receives; any may call Links, Failures, SignalErr,
// SetListing, Unlist and Close.
type Conn struct {
	mesh  *mesh
	peers []transport.Peer
	leave func()
}

var (
	_ transport.Conn            = (*Conn)(nil)
	_ transport.BrowserReporter = (*Conn)(nil)
)

// Join enters the room at a URL such as ws://localhost:7800/rooms/friday, and
// links with the peers that are there already. Later ones are linked as they
// arrive. The context bounds only the joining. A [signal.Directory] finds a room by
// its code, from a list or by quick match.
//
// It fails if the room has peers and none can be reached, with a [LinkError] for
// each. Once one is linked it waits two seconds at most for the rest, and goes on
// trying in the background.
//
// In a browser Join and Close wait for the event loop, so a js.Func must call
// them in a new goroutine.
func Join(ctx context.Context, room string, cfg Config) (*Conn, error) {
	return join(ctx, room, cfg, newStack)
}

func join(ctx context.Context, room string, cfg Config, newStack func(Config) (*stack, error)) (*Conn, error) {
	cfg, err := cfg.resolve(room)
	if err != nil {
		return nil, err
	}
	stack, err := newStack(cfg)
	if err != nil {
		return nil, fmt.Errorf("rtc: cannot start WebRTC: %w", err)
	}
	client, err := signal.Dial(ctx, room, signal.Config{Password: cfg.Password, Token: cfg.Token, Capacity: cfg.Capacity, Allow: cfg.Allow, Topology: cfg.Topology, JoinOnly: cfg.JoinOnly})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSignal, err)
	}
	m := newMesh(cfg, stack, client)
	if err := m.enter(ctx); err != nil {
		m.leave()
		return nil, err
	}

	life, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for m.step(life) == nil {
		}
		m.leave()
	})
	return &Conn{mesh: m, leave: func() { stop(); running.Wait() }}, nil
}

// Self implements [transport.Conn]. Peer numbers are large, and have gaps.
func (c *Conn) Self() transport.Peer { return c.mesh.client.Self() }

// Peers implements [transport.Conn]. A peer drops out after about five seconds of
// silence, and comes back under the same number when its link is repaired.
func (c *Conn) Peers() []transport.Peer {
	c.peers = append(c.peers[:0], c.mesh.view.Load().peers...)
	return c.peers
}

// Send implements [transport.Conn].
func (c *Conn) Send(to transport.Peer, data []byte) error {
	v := c.mesh.view.Load()
	i, connected := slices.BinarySearch(v.peers, to)
	switch {
	case v.closed:
		return transport.ErrClosed
	case len(data) > transport.MaxPacket:
		return transport.ErrTooLarge
	case !connected:
		return transport.ErrUnreachable
	}
	v.pipes[i].send(data)
	return nil
}

// Receive implements [transport.Conn]. Packets wait while nobody calls it, as in
// a hidden tab; when too many do, the oldest are dropped.
func (c *Conn) Receive() (transport.Packet, bool) { return c.mesh.inbox.take() }

// InBrowser implements [transport.BrowserReporter]. A peer that was built with the
// first release does not say, and counts as native.
func (c *Conn) InBrowser(peer transport.Peer) bool {
	if peer == c.Self() {
		return inBrowser
	}
	return slices.Contains(c.mesh.view.Load().browsers, peer)
}

// Links describes each other peer that is in the room or still linked, in
// ascending order.
func (c *Conn) Links() []Link { return slices.Clone(c.mesh.view.Load().links) }

// Failures yields why links could not be made, each failure once, oldest first. It
// is how a host learns of a guest who tried to join and has left again. A peer that
// keeps failing for one cause is reported once, and the latest 64 are kept.
func (c *Conn) Failures() iter.Seq[*LinkError] { return c.mesh.failures.drain }

// SignalErr returns nil while the signalling server is connected. Without it the
// links that work go on, but none is made or replaced. An error that wraps
// [signal.ErrOffline] passes when the server is back; any other is final.
func (c *Conn) SignalErr() error { return c.mesh.view.Load().signalErr }

// SetListing makes a room with a code public, or changes what its listing says. See
// [signal.Client.SetListing].
func (c *Conn) SetListing(listing signal.Listing) error { return c.mesh.client.SetListing(listing) }

// Unlist takes back this peer's listing.
func (c *Conn) Unlist() { c.mesh.client.Unlist() }

// Close implements [transport.Conn]. It returns within two seconds, in which it
// delivers what was sent.
func (c *Conn) Close() error {
	c.leave()
	return nil
}
