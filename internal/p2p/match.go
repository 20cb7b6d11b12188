package p2p

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
)

// match is what a peer holds of a match, as a member or as a follower. It passes
// from one of those roles to the other. It is the part of a [session.Rows] that
// both have in common.
type match struct {
	*Peer
	id      wire.Nonce  // the nonce of the leader that started it
	pass    roster.Pass // known only to those who have held a seat
	ledger  *ledger.Ledger
	referee referee
	finish  finish
	hold    hold
	stopAt  instep.Tick // the tick that a hold lets no member run
}

// unknownMatch returns a match with no name and no members yet.
func unknownMatch(p *Peer) *match {
	m := &match{Peer: p, stopAt: roster.Never, ledger: ledger.Found(p.rules, ledger.Opening{}, nil)}
	m.referee = newReferee(m)
	return m
}

func (m *match) Halted() bool {
	return m.finish.final || m.referee.repairing() || m.ledger.Pause.On() || m.ledger.Confirmed() >= m.stopAt
}

func (m *match) Ready() bool                 { return m.ledger.Ready() }
func (m *match) NextRow(buf sim.Row) sim.Row { return m.ledger.NextRow(buf) }

func (m *match) Seating() []replay.SavedSeat { return m.ledger.Seating() }

func (m *match) Alpha() float64 {
	if !m.Shown() || m.Halted() || m.Timeline.Tick() >= m.Timeline.Over() {
		return 1
	}
	return m.Clock.Alpha()
}

// gameOver reports whether the tick that called End is confirmed.
func (m *match) gameOver() bool { return m.ledger.Confirmed() >= m.Timeline.Over() }

// ending reports whether the match will take no more players.
func (m *match) ending() bool { return m.finish.final || m.gameOver() }

// ownTrack returns this peer's track in the ledger, or nil.
func (m *match) ownTrack() *ledger.Track {
	me := m.applicant()
	for _, t := range m.ledger.Tracks {
		if t.Identity == me.Identity && len(t.Players) == m.Config.Local {
			return t
		}
	}
	return nil
}

// hasPlayed reports whether a contact has held a seat in this match.
func (m *match) hasPlayed(c *hello.Contact) bool {
	return c.Status.Match == m.id && c.Status.Proof == m.pass.Proof(c.Peer)
}

// runDue runs the ticks that are due. pace steers the clock, and says how many to try for.
func (m *match) runDue(rows session.Rows, guessing session.Guessing, due int, pace func(due int) int) {
	ticks := 0
	if m.Halted() || m.gameOver() {
		m.Clock.Factor = 1
	} else {
		ticks = pace(due)
	}
	m.Play(rows, guessing, due, ticks)
	m.runEpilogue(rows)
}

// runEpilogue confirms empty ticks after the last one of the game, until the
// hashes of that tick have been compared. Thus a desync in the last second, even
// one about whether the game has ended, is caught like any other.
func (m *match) runEpilogue(rows session.Rows) {
	for m.gameOver() && !m.Failed() {
		m.ledger.Pause.Lift(m.ledger.Pause.At)
		if m.Halted() {
			return
		}
		rows.Sample(m.ledger.Confirmed())
		if !m.Ready() {
			return
		}
		m.Confirm(rows)
	}
}

// readyTicks returns how many ticks could be confirmed from the one that is next to run.
func (m *match) readyTicks() int { return int(min(m.ledger.Horizon()-m.Timeline.Tick(), 1<<20)) }

// hurry returns how many ticks a latecomer tries for, on its way to the present.
func (m *match) hurry(due int) int { return max(due, min(m.readyTicks(), m.Workload.CatchUp(due))) }

// elapsedTicks returns the time since the last update, in ticks.
func (m *match) elapsedTicks() float64 { return float64(m.Clock.Elapsed()) / float64(m.Pulse.Tick) }

// recordHash adds the hash after a confirmed tick to its window. If that completes
// the window, it returns the digest.
func (m *match) recordHash(tick instep.Tick, hash uint64) (digest stream.Digest, complete bool) {
	return m.ledger.Check.Record(m.marked(hash, tick), m.ledger.Roster.Stamp)
}

// marked returns the hash after a tick as a window holds it.
func (m *match) marked(hash uint64, tick instep.Tick) uint64 {
	return hashcheck.Marked(hash, tick, m.Timeline.Over())
}
