package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/lobby"
)

// followerLinger is the longest that the end of a match waits for its spectators.
const followerLinger = 2 * time.Second

// finish is how far a session is with ending its match.
type finish struct {
	final    bool // the last verdict is in, and no more ticks are confirmed
	desynced bool // and it stopped the match
	closed   bool // this peer needs nothing more, and has said so by closing its stream
	done     bool // nobody needs this peer any more

	closedAt, doneAt time.Duration
}

// conclude stays until the others have all that they need to finish too. So the
// last packets may be lost like any others.
func (s *Session) conclude() {
	f, now := &s.finish, s.Pulse.Now
	if f.done || s.desyncs.inquiring() {
		return
	}
	if s.member != nil {
		if !f.closed {
			f.closed, f.closedAt = true, now
			s.member.track.Stream.Close(wire.Quit)
		}
		if slices.ContainsFunc(s.member.links, func(l *link) bool { return l.counted() && s.silence(l) < s.match.Timeout }) ||
			now-f.closedAt < followerLinger && s.followed() {
			return
		}
	}
	f.done, f.doneAt = true, now
	s.leave(wire.Quit)
	if s.feed != nil {
		s.ask()
	}

	switch {
	case f.desynced:
		s.fail(&instep.DesyncError{Desynced: s.desyncs.last})
	case !s.started:
		s.gatherAgain()
	default:
		if !s.shown {
			s.show()
		}
		s.recorder.End()
		s.recorder.Flush(s.timeline.Settled())
		s.emit(instep.Ended{Tick: s.timeline.Over() - 1, Hash: s.Counts.Hash})
	}
}

// followed reports whether a follower may still need this member: one of its own
// for the last ticks, or any for the evidence of a desync.
func (s *Session) followed() bool {
	return slices.ContainsFunc(s.sponsor.followers, func(f *follower) bool { return f.loaded && !f.done }) ||
		s.finish.desynced && slices.ContainsFunc(s.Lobby.Contacts, func(c *lobby.Contact) bool {
			return c.Status.Phase == lobby.Following && c.Fresh(s.Pulse.Now)
		})
}
