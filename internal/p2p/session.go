// Package p2p runs a match between equal peers. Lockstep is this with no room
// to guess, and rollback is this with some.
//
// A session is in one of three roles. It gathers until it has a match. It
// follows one, fed by a sponsor, as a spectator or on its way to a seat. Or it
// is a member, and exchanges streams with the others. The mechanisms are the
// packages beside this one; the files here wire them to a Conn and a clock.
package p2p

import (
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/offline"
	"github.com/instep-netcode/instep/internal/session/record"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// MaxPrediction is the widest window that a Policy may ask for.
const MaxPrediction = 64

// Policy is what tells lockstep and rollback apart.
type Policy struct {
	Mode       terms.Mode
	Window     int // ticks that may run on guesses
	InputDelay int // or instep.AutoDelay
}

// Session is one peer's part in a match.
type Session struct {
	node.Node
	match  instep.Match
	policy Policy
	rules  ledger.Rules
	game   game.Game

	inputs   wire.Inputs // the packet of them that is being built or read
	envelope []byte      // likewise, of a packet to relay

	matchID wire.Nonce
	pass    roster.Pass
	seed    uint64
	ledger  *ledger.Ledger // nil while gathering
	member  *member        // at most one of member and feed is set
	feed    *feed
	sponsor sponsor

	timeline *timeline.Timeline
	first    state.Value // the state before any match, kept until one is shown
	row      game.Row
	desyncs  desyncs
	finish   finish

	recorder    record.Recorder
	started     bool         // Started has been emitted
	shown       bool         // the game's loop has been told of the state that it holds
	paused      instep.Tick  // the tick that waits, or 0, as the game's loop has been told
	interrupted roster.Seats // likewise
	stall       stall
	attempts    uint32 // at following
	err         error
}

// New returns a session that has yet to meet anyone. conn may be nil.
func New[I any](g instep.Game[I], input func(instep.Player) I, conn transport.Conn, match instep.Match, policy Policy) (*Session, error) {
	match, err := terms.Resolve(match, instep.MaxSeats, conn == nil)
	if err = errors.Join(err, checkDelay(policy.InputDelay)); err != nil {
		return nil, err
	}
	bound, err := game.Bind(g, input, &match)
	if err != nil {
		return nil, err
	}
	if conn == nil {
		conn = offline.Conn()
	}
	s := &Session{match: match, policy: policy, game: bound, first: bound.State().New()}
	s.Init(conn, policy.Mode, &match, bound)
	s.first.CopyFrom(bound.State())
	s.rules = ledger.Rules{
		Seats: match.MaxPlayers, Inputs: bound,
		Lead: s.Terms.Ticks(time.Second) + 8, Reserve: s.Terms.Ticks(match.Reserve),
	}
	s.Status.Seats, s.Status.Badge = uint8(match.Local), s.Secret.Badge()
	s.timeline = timeline.New(bound, match.DesyncHistory, &s.Queue)
	s.recorder = record.New(match.Record, &s.Queue)
	return s, nil
}

// Update exchanges packets and runs the ticks that are due.
func (s *Session) Update(now time.Time) error {
	if s.err != nil {
		return s.err
	}
	due := s.Advance(now)
	s.Receive(s.take)
	if s.ChoresDue() {
		s.chores()
	}
	if s.feed != nil && s.feed.snapshot != nil {
		s.fetchSnapshot()
	}
	if s.ledger != nil && s.err == nil {
		s.play(due)
	}
	if s.member != nil && s.err == nil {
		s.sendInputs()
		s.feedFollowers()
	}
	return s.err
}

// chores looks after who is there, and who should be.
func (s *Session) chores() {
	s.refuseMismatches()
	switch {
	case s.member != nil:
		s.watchMembers()
		s.adjustDelay()
		s.tendFollowers()
		s.mergeSides()
	case s.feed != nil:
		s.tendFeed()
	default:
		s.gather()
	}
	if s.err == nil {
		s.greet()
	}
}

// fail ends the session for good.
func (s *Session) fail(err error) {
	if s.err != nil {
		return
	}
	s.match.Logger.Info("session ends", "peer", s.Self, "reason", err)
	s.leave(wire.Quit)
	s.sayGoodbye(err)
	s.err = err
}

// Close leaves the match and completes the replay. The Conn stays open.
func (s *Session) Close() error {
	s.fail(instep.ErrClosed)
	if s.shown {
		s.recorder.Flush(s.timeline.Settled())
	}
	return s.recorder.Close()
}

// emit tells the game's loop of something that happened in the match that it is shown.
func (s *Session) emit(e instep.Event) {
	if s.shown {
		s.Queue.Push(e)
		s.recorder.Note(e)
	}
}

// Tick returns the next tick to run.
func (s *Session) Tick() instep.Tick { return min(s.timeline.Tick(), s.timeline.Over()) }

// Confirmed returns the tick below which every tick has run with final inputs.
func (s *Session) Confirmed() instep.Tick {
	if s.ledger == nil {
		return 0
	}
	return min(s.ledger.Confirmed(), s.timeline.Over())
}

// Local returns this machine's seats.
func (s *Session) Local() []instep.Player {
	if s.member == nil || !s.shown {
		return nil
	}
	return s.member.local
}

// Alpha returns how far now lies between the previous state and the current one.
func (s *Session) Alpha() float64 {
	if !s.shown || s.halted() || s.timeline.Tick() >= s.timeline.Over() {
		return 1
	}
	return s.Clock.Alpha()
}

// Previous returns the state one tick before the game's current one.
func (s *Session) Previous() state.Value { return s.timeline.Previous() }
