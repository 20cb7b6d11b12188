package stream

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// Release frees the entries that end at or before an offset, for a stream that
// its owner does not read.
func (s *Stream) Release(offset int64) {
	at := s.base
	for at.Offset < offset {
		f := s.spanAt(at)
		if !f.whole || f.end > offset {
			break
		}
		at = Position{Offset: f.end, Tick: f.tick}
	}
	s.Trim(at)
}

// Upcoming returns the tick of the next entry, if all of it is held. The ticks
// before it bring nothing, and Read may skip them.
func (c *Cursor) Upcoming(s *Stream) (instep.Tick, bool) {
	f := s.spanAt(c.Position)
	return f.tick, f.whole
}

// Truncate forgets all that follows a position that a Cursor has been at, so that
// another writer's entries can follow instead.
func (s *Stream) Truncate(at Position) {
	s.log, s.horizon = s.log[:at.Offset-s.base.Offset], at.Tick+1
	s.ending, s.parked, s.stops = wire.Ongoing, nil, nil
}
