package p2p

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/transport"
)

// This file is what a member says of itself: to the room, and to the game's loop.

// OwesHello leaves out members that hear each other, and spectators that have not asked.
func (m *member) OwesHello(c *hello.Contact) bool {
	l := m.linkTo(c.Peer)
	if l != nil && !l.arriving() {
		return (!l.heardNow() || l.track.Stream.Closed()) && c.Due(m.Now(), hello.Seeking)
	}
	if c.Status.Phase == hello.Following && c.Watches() {
		return c.Waiting() && c.Due(m.Now(), hello.Seeking)
	}
	return c.Due(m.Now(), c.Pace())
}

// Describe gives the pass only to a peer that is on the roster.
func (m *member) Describe(to *hello.Contact) {
	h := &m.Hello
	h.Phase = hello.Playing
	if m.ending() {
		h.Phase = hello.Ending
	}
	h.Match, h.Seed, h.Proof = m.id, m.Seed(), m.pass.Proof(m.Self)
	h.Save.Game = roster.GameOf(m.Seed())
	h.Locked, h.Doubt = m.Live.Locked, m.ledger.Doubt
	h.Tick, h.Steady = m.ledger.Confirmed(), m.steady()
	h.Pass, h.Members = 0, h.Members[:0]
	if l := m.linkTo(to.Peer); l != nil && l.track.Nonce == to.Nonce {
		h.Pass = m.pass
	}
	for _, t := range m.ledger.Tracks {
		l := m.linkTo(t.Peer)
		out := t.Stream.Closed() || l != nil && l.frozen()
		h.Members = append(h.Members, hello.Member{Identity: t.Identity, Seats: t.Seats, Out: out})
	}
}

func (m *member) Activity() instep.Phase {
	switch {
	case !m.Shown():
		return instep.PhaseGathering
	case m.referee.repairing():
		return instep.PhaseLoading
	}
	return instep.PhaseRunning
}

// Awaited returns the member whose inputs are furthest behind. Since all end up
// waiting for each other, one that is silent or owns up to a cause comes first.
func (m *member) Awaited() transport.Peer {
	suspicion := func(l *link) int {
		switch path := m.Budget.Path(l.Peer); {
		case l.track.Stream.Closed():
			return 0
		case path.Silent():
			return 4
		case path.Slow:
			return 3
		case path.Narrow:
			return 2
		}
		return 1
	}
	if len(m.links) == 0 {
		return 0
	}
	return slices.MaxFunc(m.links, func(a, b *link) int {
		return cmp.Or(cmp.Compare(suspicion(a), suspicion(b)), cmp.Compare(b.timing.Local, a.timing.Local))
	}).Peer
}

func (m *member) Local() []instep.Player {
	if !m.Shown() {
		return nil
	}
	return m.local
}

func (m *member) Measure(stats *instep.Stats) {
	stats.InputDelay, stats.TargetDepth = m.pacer.delay.Ticks, m.pacer.target
	for _, l := range m.links {
		if l.track.Stream.Closed() && !m.finish.final {
			continue
		}
		t := &l.timing
		if len(stats.Peers) == 0 || t.Remote < stats.Depth {
			stats.Depth = t.Remote
			if m.policy.Mode == terms.Rollback || m.policy.InputDelay != instep.AutoDelay {
				stats.TargetDepth = (t.Remote + t.Local) / 2
			}
		}
		peer := m.LinkStats(l.Peer, l.track.Players, t)
		peer.Relayed = l.met && l.heard-l.heardDirectly >= session.QuietAfter
		stats.Peers = append(stats.Peers, peer)
	}
}
