package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// maxBacklog is the bytes of news that a client may leave unacknowledged.
const maxBacklog = 1 << 20

// guest is a client, as its host knows it.
type guest struct {
	node.Address
	who    roster.Identity
	seats  []instep.Player // none for a spectator
	joined bool            // it founded the match, or a Step has seen it in its seats
	off    hosted.Features

	heard, told time.Duration
	met         bool // it has sent a Command
	interrupted bool
	link        clocksync.Link

	buffer   buffer
	rewinder rewinder

	news      stream.Stream
	writer    stream.Writer
	sender    stream.Sender
	snapshots snapshot.Sender
}

// viewpoint returns the seats whose secrets the client may know. A latecomer has
// none until Step has seen it join: what they hold before is the last holder's.
func (g *guest) viewpoint() []instep.Player {
	if !g.joined {
		return nil
	}
	return g.seats
}

func byPeer(g *guest, peer transport.Peer) int { return cmp.Compare(g.Peer, peer) }

func (h *Host) guest(peer transport.Peer) *guest {
	if i, found := slices.BinarySearchFunc(h.guests, peer, byPeer); found {
		return h.guests[i]
	}
	return nil
}

func (h *Host) takeFrom(g *guest, kind wire.Kind, body []byte) bool {
	switch kind {
	case wire.KindCommand:
		return h.takeCommand(g, body)
	case wire.KindWant:
		g.snapshots.Serve(body, h.Pulse.Now, h.Buf, func(chunk []byte) { h.Post(&g.Address, chunk) })
		return true
	}
	return kind == wire.KindJoin // it has yet to hear that it is in
}

func (h *Host) takeCommand(g *guest, body []byte) bool {
	c := &h.command
	if !c.Parse(body) || c.News > g.news.Len() {
		return false
	}
	g.heard, g.met = h.Pulse.Now, true
	c.Take(&g.link, &h.Pulse)
	g.buffer.receive(c.Inputs)
	g.sender.Ack(c.News)
	g.news.Release(c.News)
	g.snapshots.Ack(c.Snapshot, h.Pulse.Now)
	if c.Echo >= g.rewinder.echoed {
		g.off = c.Off
	}
	// Only inputs that the host holds count: a mere claim would buy a rewind.
	g.rewinder.echo(&h.Node, c.Echo, min(c.Inputs.Horizon, g.buffer.stream.Horizon()))
	return true
}

// watchGuests drops the clients that have gone, and reports those that are silent.
func (h *Host) watchGuests() {
	for i := len(h.guests) - 1; i >= 0; i-- {
		g := h.guests[i]
		silence := h.Pulse.Now - g.heard
		switch c := h.Lobby.Contact(g.Peer); {
		case g.buffer.stream.Closed() && (h.status != hosted.Running || len(g.seats) == 0 || silence >= h.Timeout):
			h.drop(g, instep.Quit)
		case g.buffer.stream.Closed(): // its last inputs are being played
		case silence >= h.Timeout || g.news.Len()-g.sender.Acked > maxBacklog || c != nil && c.Nonce != 0 && c.Nonce != g.Nonce:
			h.drop(g, instep.TimedOut)
		case len(g.seats) == 0 || h.status == hosted.Over || g.interrupted == (silence >= node.InterruptAfter):
		case g.interrupted:
			g.interrupted = false
			h.emit(instep.Resumed{Peer: g.Peer, Players: slices.Clone(g.seats)})
		default:
			g.interrupted = true
			h.emit(instep.Interrupted{Peer: g.Peer, Players: slices.Clone(g.seats), Remaining: h.Timeout - silence})
		}
	}
}

// drop removes a client. Its seats are Leaving on the next tick.
func (h *Host) drop(g *guest, why instep.LeaveReason) {
	h.Logger.Info("a client leaves", "peer", g.Peer, "reason", why)
	h.guests = slices.DeleteFunc(h.guests, func(other *guest) bool { return other == g })
	h.retired[g.Peer] = g.Nonce
	g.snapshots.Close()
	h.vacate(g, why)

	var bye hosted.Bye
	if why == instep.Kicked || why == instep.Faulty {
		bye.Refusal = roster.Banned
		h.banned.Add(g.who)
		if c := h.Lobby.Contact(g.Peer); c != nil {
			c.Refuse(roster.Banned)
		}
	}
	if why != instep.Quit {
		h.dismiss(&g.Address, bye, node.Goodbyes)
	}
}

// greet sends the hellos that are due. A client that is heard needs none.
func (h *Host) greet() {
	for _, c := range h.Lobby.Contacts {
		g := h.guest(c.Peer)
		if (g == nil || !g.met || h.Pulse.Now-g.heard >= node.QuietAfter) && c.Due(h.Pulse.Now, false) {
			h.Greet(c)
		}
	}
}
