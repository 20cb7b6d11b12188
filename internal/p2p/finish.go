package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
)

// finish is how far a peer is with ending its match. It stays until the others
// have all that they need to finish too, so the last packets may be lost like any others.
type finish struct {
	final    bool // the last verdict is in, and no more ticks are confirmed
	desynced bool // that verdict stopped the match
	closed   bool // this member needs nothing more, and has said so by closing its stream
	done     bool // nobody needs this peer any more

	closedAt, doneAt time.Duration
}

// silent reports whether a peer has been done for so long that it falls silent.
func (f *finish) silent(now time.Duration) bool { return f.done && now-f.doneAt >= time.Second }

// concluding reports whether all that is left to do is to see the others out.
func (m *match) concluding() bool {
	return !m.Failed() && m.finish.final && !m.finish.done && !m.referee.inquiring()
}

// tellOutcome tells the game's loop how the match has ended.
func (m *match) tellOutcome() {
	switch {
	case m.finish.desynced:
		m.Fail(&instep.DesyncError{Desynced: m.referee.last})
	case !m.Started():
		m.gatherAgain()
	default:
		if !m.Shown() {
			m.showMatch(nil)
		}
		m.RecordEnd()
		m.End()
	}
}
