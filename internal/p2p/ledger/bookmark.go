package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// Bookmark is a ledger at its confirmed tick, as plain data.
type Bookmark struct {
	Tick    instep.Tick
	Roster  roster.Roster
	Check   hashcheck.Checker
	Pause   Pause
	Live    terms.Live
	Carry   Carry
	Doubt   hello.Doubt
	Cursors []stream.Cursor // by member
}

// Bookmark returns one that shares the ledger's memory, to be encoded at once.
func (l *Ledger) Bookmark() Bookmark {
	s := Bookmark{Tick: l.confirmed, Roster: l.Roster, Check: l.Check, Pause: l.Pause, Live: l.Live, Carry: l.Carry, Doubt: l.Doubt}
	for _, t := range l.Tracks {
		s.Cursors = append(s.Cursors, t.final.Cursor)
	}
	return s
}

// Restore returns the ledger of a bookmark from another peer, whose memory it
// takes over, or nil if the bookmark breaks the rules.
func Restore(rules Rules, s *Bookmark) *Ledger {
	if !sane(s.Tick) || s.Pause.By < 0 || int(s.Pause.By) >= rules.Seats || len(s.Cursors) != len(s.Roster.Members) ||
		!s.Live.Speed.Sound() || uint32(s.Carry.Seats)>>rules.Seats != 0 || !s.Roster.Sound(rules.Seats) || !s.Check.Sound(&s.Roster, s.Tick) {
		return nil
	}
	l := &Ledger{Roster: s.Roster, Check: s.Check, Pause: s.Pause, Live: s.Live, Carry: s.Carry, Doubt: s.Doubt, rules: rules, confirmed: s.Tick}
	for i, m := range s.Roster.Members {
		t, cursor := newTrack(m, rules.Inputs), s.Cursors[i]
		if m.From >= s.Tick && cursor.Position != t.final.Position {
			return nil // nothing can have been read of a stream that has yet to begin
		}
		t.final.Cursor = cursor
		t.Stream = stream.New(cursor.Position, max(s.Tick, m.From))
		if !sane(m.From) || !sane(cursor.Offset) || !sane(cursor.Tick) || m.From < s.Tick && !t.final.split(rules.Inputs) {
			return nil
		}
		l.Tracks = append(l.Tracks, t)
	}
	l.index()
	l.past.begin(l)
	return l
}

// sane reports whether a tick or an offset is one that a match can reach.
func sane[N ~int64](n N) bool { return 0 <= n && n < 1<<50 }
