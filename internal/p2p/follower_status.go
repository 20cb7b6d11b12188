package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/transport"
)

// This file is what a follower says of itself: to the room, and to the game's loop.

// OwesHello keeps the other members' statuses fresh while this peer may need them.
// A spectator that is being fed needs none, and only keeps in touch with its feeder.
func (f *follower) OwesHello(c *hello.Contact) bool {
	switch {
	case f.feed.faltering() && !c.Watches():
		return f.owesHello(c, hello.Seeking)
	case !f.Config.Spectate || !f.Shown() || f.referee.inquiring() || c.Status.Phase == hello.Gathering:
		return f.owesHello(c, hello.Idle)
	case c.Peer == f.feed.feeder.Peer:
		return c.Due(f.Now(), hello.Rare)
	}
	return c.Asking() && c.Due(f.Now(), hello.Idle)
}

func (f *follower) Describe(*hello.Contact) {
	f.Hello.Phase, f.Hello.Match, f.Hello.Pass, f.Hello.Members = hello.Following, f.id, 0, nil
	f.Hello.Save, f.Hello.Steady = hello.Save{}, f.feed.loaded()
}

func (f *follower) Leave(why error) { f.SayGoodbye(why, f.Room.Contacts...) }

func (f *follower) Awaited() transport.Peer { return f.feed.feeder.Peer }

func (f *follower) Activity() instep.Phase {
	switch {
	case f.heldUpByPause():
		return instep.PhasePaused
	case !f.Shown() || f.referee.repairing():
		return instep.PhaseLoading
	}
	return instep.PhaseRunning
}

// heldUpByPause reports whether a pause keeps this peer from its seats.
func (f *follower) heldUpByPause() bool {
	return !f.Config.Spectate && f.feed.loaded() && f.waiting()
}

func (f *follower) Measure(stats *instep.Stats) {
	stats.Depth, stats.TargetDepth = f.playback.depth, f.watchDepth()
	feeder := instep.PeerStats{
		Peer: f.feed.feeder.Peer, LocalDepth: f.playback.depth, Interrupted: f.Now()-f.feed.heard >= session.InterruptAfter,
	}
	if c := f.Room.Contact(feeder.Peer); c != nil {
		feeder.RoundTrip = c.RoundTrip()
		for _, m := range c.Status.Members {
			if m.Nonce == f.feed.feeder.Nonce {
				feeder.Players = m.Seats.Players()
			}
		}
	}
	stats.Peers = []instep.PeerStats{feeder}
}

// Unpause asks the feeder to end a pause. It does so only for a peer that was a player when the pause began.
func (f *follower) Unpause() {
	if f.heldUpByPause() {
		f.feed.request.Unpause, f.feed.request.Release = f.ledger.Pause.At, f.hold.Count
	}
}

// Otherwise a follower has no seats, and no say.

func (*follower) Local() []instep.Player        { return nil }
func (*follower) Pause()                        {}
func (*follower) Kick(seat instep.Player) error { return errNoSeat(seat) }
