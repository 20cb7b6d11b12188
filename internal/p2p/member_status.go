package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// This file is what a member says of itself: to the room, and to the game's loop.

// Greet sends the hellos that are due. Members that hear each other need none.
func (m *member) Greet() {
	described := false
	for _, c := range m.Room.Contacts {
		l := m.linkTo(c.Peer)
		if l != nil && l.heardNow() && !l.track.Stream.Closed() || !c.Due(m.Now(), l != nil) {
			continue
		}
		if !described {
			m.describe()
			described = true
		}
		if l != nil && l.track.Nonce == c.Nonce {
			m.Hello.Pass = m.pass
		}
		m.SayHello(c)
		m.Hello.Pass = 0
	}
}

// describe brings what this member's hellos say up to date.
func (m *member) describe() {
	h := &m.Hello
	h.Phase = hello.Playing
	if m.ending() {
		h.Phase = hello.Ending
	}
	h.Match, h.Seed, h.Proof = m.id, m.Seed(), m.pass.Proof(m.Self)
	h.Tick, h.Steady = m.ledger.Confirmed(), m.steady()
	h.Members = h.Members[:0]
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
