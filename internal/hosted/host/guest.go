package host

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/snapshot"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// guest is a client, as its host knows it.
type guest struct {
	session.Address
	who    roster.Identity
	seats  []instep.Player // none for a spectator
	joined bool            // it founded the match, or a Step has seen it in its seats
	off    hosted.Features // those that it has switched off

	missed   bool          // the game's loop has had an update in which to act on its silence, or will never hear of it
	met      bool          // it has sent a Command
	heard    time.Duration // when it was last heard
	wantedAt time.Duration // when it last asked for chunks
	sentAt   time.Duration // when it was last sent an Update
	pushedAt time.Duration // when it was last sent a snapshot
	owed     bool          // it has yet to get the snapshot of the latest round
	timing   clocksync.Link
	buffer   buffer
	rewinder rewinder

	news      stream.Stream
	writer    stream.Writer
	sender    stream.Sender
	snapshots snapshot.Sender
}

func (g *guest) watches() bool { return len(g.seats) == 0 }

// replaceable reports whether a peer with the same token is taken for this client's new process.
func (g *guest) replaceable(now time.Duration) bool {
	return g.missed && now-g.heard >= session.InterruptAfter
}

// viewpoint returns the seats whose secrets the client may know. A latecomer has
// none until Step has seen it join: what they hold before is the last holder's.
func (g *guest) viewpoint() []instep.Player {
	if !g.joined {
		return nil
	}
	return g.seats
}

// take acts on a command of the client, and reports whether it was sound.
func (g *guest) take(c *hosted.Command, host *hosted.Peer) bool {
	if c.News > g.news.Len() {
		return false
	}
	g.heard, g.met = host.Now(), true
	c.Take(&g.timing, &host.Pulse)
	g.buffer.receive(c.Inputs)
	g.sender.Ack(c.News)
	g.news.Release(c.News)
	g.snapshots.Ack(c.Snapshot, host.Now())
	if c.Echo >= g.rewinder.echoed {
		g.off = c.Off
	}
	// Only inputs that the host holds count: a mere claim would buy a rewind.
	g.rewinder.echo(host, c.Echo, min(c.Inputs.Horizon, g.buffer.stream.Horizon()))
	return true
}

// advance takes the client's input for a tick from its buffer. If the client must
// leave instead, it says why.
func (g *guest) advance(tick instep.Tick, host *hosted.Peer) (why instep.LeaveReason, stays bool) {
	b := &g.buffer
	if g.watches() {
		return why, true
	}
	if b.stream.Closed() && b.depth() == 0 {
		return instep.Quit, false
	}
	b.advance(host.Game)
	if b.faulty {
		return instep.Faulty, false
	}
	if b.used > 0 {
		g.timing.Observe(float64(b.depth()), 1)
	}
	off := g.off | host.Off&hosted.LagCompensation
	g.rewinder.follow(g.rewinder.age(host, tick, b, off), host.MaxRewind.Seconds()*float64(host.Config.TickRate)) // in the game's time, as its history is
	return why, true
}
