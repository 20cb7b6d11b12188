package p2p

import (
	"errors"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/p2p/hashcheck"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// play runs the ticks that are due, as far as the inputs allow.
func (s *Session) play(due int) {
	if !s.begun() {
		return
	}
	s.notePause()
	if s.desyncs.busy() {
		s.tendDesyncs()
	}
	if s.feed != nil && !s.feed.Loaded {
		return
	}
	rerun, before := s.timeline.Rerun, s.timeline.Tick()
	goal := before + instep.Tick(s.pace(due))
	stalled := s.runTo(goal)
	if s.ended() {
		s.runEpilogue()
	}
	s.Clock.Owe(min(due, int(max(goal-s.timeline.Tick(), 0))))
	s.count(due > 0, s.timeline.Tick() > before, stalled, int(s.timeline.Rerun-rerun))

	if s.feed != nil && s.feed.Seats > 0 && s.feed.Loaded && !s.ending() {
		s.claimSeats()
	}
	if s.finish.final {
		s.conclude()
	}
}

// begun reports whether ticks may run. Those who start a match wait until they
// have timed their links, which starts them together and with the right delay.
func (s *Session) begun() bool {
	if s.shown || s.member == nil {
		return true
	}
	for _, l := range s.member.links {
		if l.counted() && !l.timing.Measured() {
			return false
		}
	}
	s.member.delay.Set(s.wantedDelay())
	s.show()
	return true
}

// runTo brings the game to a tick: on confirmed inputs while there are any, then
// on guesses. Ticks that have run already are checked against what is known now.
// It reports whether missing inputs stopped it short.
func (s *Session) runTo(goal instep.Tick) (stalled bool) {
	tick, guessing := s.ledger.Confirmed(), false
	for ; tick < min(goal, s.timeline.Over()) && !s.halted(); tick++ {
		if s.member != nil {
			s.sampleThrough(tick + instep.Tick(s.member.delay.Ticks))
		}
		if s.err != nil {
			break
		}
		if !guessing && s.ledger.Ready() {
			s.confirm()
			continue
		}
		if !guessing && s.ledger.Stands(s.timeline.Tick()) {
			tick, guessing = s.timeline.Tick()-1, true
			continue
		}
		guessing = true
		stalled = s.member == nil || tick-s.ledger.Confirmed() >= instep.Tick(s.policy.Window)
		if stalled {
			break
		}
		var pauses bool
		s.row, pauses = s.ledger.Guess(s.row, tick)
		s.timeline.Run(tick, s.row)
		if pauses {
			goal = tick + 1
		}
	}
	s.timeline.Cut(tick)
	return stalled
}

func (s *Session) sampleThrough(tick instep.Tick) {
	for s.member.track.Stream.Horizon() <= tick && s.err == nil {
		s.write(true)
	}
}

// runEpilogue confirms empty ticks after the last one of the game, until the
// hashes of that tick have been compared. Thus a desync in the last second, even
// one about whether the game has ended, is caught like any other.
func (s *Session) runEpilogue() {
	for s.ended() && s.err == nil {
		s.ledger.Pause.Lift(s.ledger.Pause.At)
		if s.halted() {
			return
		}
		for s.member != nil && s.member.track.Stream.Horizon() < s.ledger.Confirmed()+hashcheck.Window/2 {
			s.write(false)
		}
		if !s.ledger.Ready() {
			return
		}
		s.confirm()
	}
}

// ended reports whether the tick that called End is confirmed.
func (s *Session) ended() bool { return s.ledger.Confirmed() >= s.timeline.Over() }

// ending reports whether the match will take no more players.
func (s *Session) ending() bool { return s.finish.final || s.ended() }

// halted reports whether no tick may be confirmed, whatever inputs come.
func (s *Session) halted() bool {
	return s.finish.final || s.desyncs.repair != nil || s.ledger.Pause.On()
}

// confirm makes the next tick final, and acts on what it brings.
func (s *Session) confirm() {
	tick := s.ledger.Confirmed()
	inGame := tick < s.timeline.Over()
	s.row = s.ledger.Confirm(s.row)
	s.timeline.Run(tick, s.row)
	for _, change := range s.ledger.Changes {
		s.applyChange(change, tick, inGame)
	}
	s.Counts.Hash = s.timeline.Confirm()
	if inGame && s.shown {
		s.recorder.Step(s.row, s.Counts.Hash, s.timeline.Settled())
	}
	if inGame && s.ledger.Pause.At == tick+1 && !s.ended() {
		s.beginPause()
	}

	digest, complete := s.ledger.Check.Record(s.marked(s.Counts.Hash, tick), s.ledger.Roster.Stamp)
	if complete && s.member != nil && tick >= s.member.track.From {
		s.member.digests = append(s.member.digests, digest)
	}
	if s.ledger.Check.Due() {
		s.judge()
	}
}

// marked sets the hash after a tick of a game that has ended apart from that of
// one that is in the same state but goes on.
func (s *Session) marked(hash uint64, tick instep.Tick) uint64 {
	const ended = 0x656e646564
	if tick+1 >= s.timeline.Over() {
		return hash ^ ended
	}
	return hash
}

func (s *Session) applyChange(c ledger.Change, tick instep.Tick, inGame bool) {
	switch t := c.Track; c.Kind {
	case ledger.Admitted:
		if s.member != nil {
			s.addLink(t, tick+1)
		}
	case ledger.Joined, ledger.Left:
		for _, p := range t.Players {
			if inGame && c.Kind == ledger.Joined {
				s.emit(instep.Joined{Tick: tick, Player: p, Peer: t.Peer})
			} else if inGame {
				s.emit(instep.Left{Tick: tick, Player: p, Peer: t.Peer, Reason: c.Why})
			}
		}
	case ledger.Removed:
		s.interrupted &^= t.Seats
		switch {
		case s.member == nil:
		case t != s.member.track:
			s.removeLink(t)
		case c.Why == instep.Kicked:
			s.fail(instep.ErrKicked)
		default:
			s.fail(errUndecodable)
		}
	}
}

var errUndecodable = errors.New("instep: an input of this peer does not decode; make the input's UnmarshalBinary accept all that its MarshalBinary writes")

func (s *Session) beginPause() {
	pause := &s.ledger.Pause
	if s.shown {
		s.paused = pause.At
		s.emit(instep.Paused{Tick: pause.At, By: pause.By})
		s.recorder.Flush(s.timeline.Settled())
	}
	if m := s.member; m != nil {
		if m.unpauseAsked {
			pause.Lift(pause.At)
		}
		m.pauseAsked, m.unpauseAsked = false, false
	}
	s.notePause()
}

// notePause tells the game's loop when the pause that it knows of is over.
func (s *Session) notePause() {
	if pause := &s.ledger.Pause; s.paused != 0 && s.shown && (!pause.On() || pause.At != s.paused) {
		s.emit(instep.Unpaused{Tick: s.paused})
		s.paused = 0
	}
}

// load replaces the state at the confirmed tick.
func (s *Session) load(value state.Value, over instep.Tick) {
	s.timeline.Load(s.ledger.Confirmed(), value, over)
	s.Counts.Hash = value.Hash()
}

// show tells the game's loop that its struct now holds the match.
func (s *Session) show() {
	s.shown, s.timeline.Muted = true, false
	tick := s.ledger.Confirmed()
	s.recorder.Begin(s.header(), tick, s.timeline.Settled())
	if s.started {
		s.emit(instep.Resynced{Tick: tick, Local: slices.Clone(s.Local())})
	} else {
		s.started, s.first = true, state.Value{}
		s.emit(instep.Started{Tick: tick, Seed: s.seed, Local: slices.Clone(s.Local())})
	}
	s.notePause()
	if s.ledger.Pause.On() && s.paused == 0 {
		s.beginPause()
	}
}

// hide stops telling the game's loop of ticks, until the state is one to show again.
func (s *Session) hide() {
	s.timeline.Cut(s.timeline.Confirmed())
	s.shown, s.timeline.Muted, s.interrupted = false, true, 0
}

func (s *Session) header() replay.Header {
	m := &s.match
	return replay.Header{
		Version: m.Version, Mode: s.policy.Mode.String(), TickRate: m.TickRate, Players: m.Players, MaxPlayers: m.MaxPlayers,
		Seed: s.seed, State: s.game.State().Schema(), Input: s.game.InputSchema(), Meta: m.RecordMeta, EveryHash: m.RecordEveryHash,
	}
}
