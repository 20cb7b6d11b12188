package client

import (
	"errors"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/state"
)

const (
	// grace is how long an earlier arrival that has not had its say holds up the
	// choice of a host, and how long a mismatch waits for the other side to see it.
	grace = time.Second
	// likeliest is how many of the earliest arrivals are greeted first. The host
	// is usually one, and then a crowd of clients need not greet each other.
	likeliest = 8
	// askEvery is the pace of asking to join.
	askEvery = 90 * time.Millisecond
)

// chores finds the host, gets in, and notices when it is gone.
func (c *Client) chores() {
	if c.host.Peer == 0 {
		c.choose()
	}
	if c.host.Peer != 0 && !c.ended {
		c.watchHost()
	}
	if c.Err != nil {
		return
	}
	now := c.Pulse.Now
	for i, other := range c.Lobby.Contacts {
		needed := c.host.Peer == 0 && (i < likeliest || now > grace/2) || other.Peer == c.host.Peer && !c.ended && (c.stay == nil || now-c.heard >= node.QuietAfter)
		if needed && other.Due(now, true) {
			c.Greet(other)
		}
	}
}

// choose settles on the earliest arrival that says it hosts. Once it has, no
// other peer is listened to.
func (c *Client) choose() {
	now := c.Pulse.Now
	var stranger *lobby.Contact // that is set up for another network model
	for _, other := range c.Lobby.Contacts {
		switch {
		case c.HostPeer != 0 && other.Peer != c.HostPeer:
		case other.Nonce == 0 && other.Present && now-other.Since < grace:
			return
		case other.Nonce == 0 || now-other.Heard > 2*grace:
		case other.Status.Phase == lobby.Playing && other.Differs != nil:
			c.disagree(other)
			return
		case other.Status.Phase == lobby.Playing:
			c.host, c.heard, c.asked = c.AddressOf(other.Peer, other.Nonce), now, now-askEvery
			return
		case other.Status.Phase == lobby.Gathering && slices.ContainsFunc(other.Differs, isMode):
			stranger = other
		}
	}
	if stranger != nil {
		c.disagree(stranger)
	}
}

func isMode(d state.Difference) bool { return d.Path == "mode" }

// disagree fails, once the other side knows why as well.
func (c *Client) disagree(other *lobby.Contact) {
	other.Refuse(roster.Mismatch)
	if other.Refusal == roster.Mismatch || c.Pulse.Now-other.Since > grace {
		c.fail(node.Mismatch(other))
	}
}

func (c *Client) watchHost() {
	now, host := c.Pulse.Now, c.Lobby.Contact(c.host.Peer)
	same := host != nil && host.Nonce == c.host.Nonce
	if same && c.stay == nil {
		c.heard = max(c.heard, host.Heard)
	}
	silence := now - c.heard
	switch {
	case silence >= c.Timeout || host != nil && host.Nonce != 0 && !same:
		c.lose()
	case same && c.stay == nil && !c.started && host.Status.Phase != lobby.Playing:
		c.lose()
	case same && host.Refusal.Err() != nil:
		c.fail(host.Refusal.Err())
	case c.stay == nil && now-c.asked >= askEvery:
		c.ask(host)
	}
	switch silent := silence >= node.InterruptAfter; {
	case !c.started || c.Err != nil || silent == c.interrupted:
	case silent:
		c.interrupted = true
		c.Queue.Push(instep.Interrupted{Peer: c.host.Peer, Remaining: c.Timeout - silence})
	default:
		c.interrupted = false
		c.Queue.Push(instep.Resumed{Peer: c.host.Peer})
	}
}

func (c *Client) ask(host *lobby.Contact) {
	if host == nil {
		return
	}
	switch within, known := host.Within(c.MaxLatency); {
	case within:
		c.asked, c.join = c.Pulse.Now, hosted.Join{Secret: c.Secret, Seats: c.Status.Seats, Returning: c.started}
		c.Send(c.host.Peer, wire.Pack(c.Buf, wire.KindJoin, c.host.Out, hosted.JoinCodec, &c.join))
	case known:
		c.fail(instep.ErrLatency)
	}
}

// lose gives up on the host. If the game's loop never heard of its match, there
// is no harm done, and the client looks for another.
func (c *Client) lose() {
	if c.started {
		c.fail(hosted.ErrHostLost)
		return
	}
	c.host, c.stay = node.Address{}, nil
	c.Renew()
}

// rejoin asks for a place anew, after the host has dropped this peer.
func (c *Client) rejoin() {
	c.stay, c.waiting, c.heard = nil, false, c.Pulse.Now
	c.Timeline.Cut(c.Timeline.Confirmed())
	c.Renew()
	c.host = c.AddressOf(c.host.Peer, c.host.Nonce)
}

func (c *Client) takeBye(body []byte) bool {
	if hosted.ByeCodec.Decode(&c.bye, body) != nil {
		return false
	}
	switch {
	case c.ended:
	case c.bye.Closed:
		if c.stay != nil {
			c.reconcile() // the last snapshot may have come just before
		}
		if !c.ended {
			c.lose()
		}
	case c.bye.Refusal.Err() != nil:
		c.fail(c.bye.Refusal.Err())
	default:
		c.rejoin()
	}
	return true
}

// sayGoodbye withdraws an application. After a mismatch it repeats the last
// hello instead, so that the other side names it too.
func (c *Client) sayGoodbye(why error) {
	peer := c.host.Peer
	if mismatch, ok := errors.AsType[*instep.MismatchError](why); ok {
		peer = mismatch.Peer
	} else {
		c.Status.Phase = lobby.Gone
	}
	if other := c.Lobby.Contact(peer); other != nil && c.stay == nil {
		for range node.Goodbyes {
			c.Greet(other)
		}
	}
}
