package cabinet

import "github.com/instep-netcode/instep"

// Saboteur causes a desync on purpose, by changing one peer's state between two
// updates. A rollback would undo that, so it strikes again until its change lies in
// a confirmed tick.
type Saboteur struct {
	corrupt func()
	struck  bool
	at      instep.Tick // the first tick to run on the changed state
	seen    instep.Tick // the session's tick at the last call of Work
}

// Arm has the next Work call corrupt.
func (s *Saboteur) Arm(corrupt func()) { *s = Saboteur{corrupt: corrupt} }

// Work must follow each Update.
func (s *Saboteur) Work(session instep.Session) {
	if s.corrupt == nil {
		return
	}
	rerun := instep.Tick(session.Stats().LastRollback)
	switch {
	case !s.struck || rerun > 0 && s.seen-rerun <= s.at:
		s.corrupt()
		s.struck, s.at = true, session.Tick()
	case session.Confirmed() > s.at:
		s.corrupt = nil
	}
	s.seen = session.Tick()
}
