package lockstep

import (
	"cmp"
	"io"
	"iter"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/state"
)

// Session is one peer's part in a lockstep match. [instep.Session] and
// [instep.Controls] say more of its methods.
type Session[I any] struct {
	peer  *session.Driver
	delay session.Delayer
}

var _ interface {
	instep.Session
	instep.Controls
	instep.Director
	instep.Saver
} = (*Session[int])(nil)

// Update exchanges packets and runs the ticks that are due. It never blocks, and an error is final.
func (s *Session[I]) Update(now time.Time) error { return s.peer.Update(now) }

// Events yields, once each and in order, what has happened since it was last drained.
func (s *Session[I]) Events() iter.Seq[instep.Event] {
	return func(yield func(instep.Event) bool) { s.peer.Events(yield) }
}

// Tick returns the next tick to run.
func (s *Session[I]) Tick() instep.Tick { return s.peer.Tick() }

// Confirmed returns the tick below which every tick has run with final inputs.
func (s *Session[I]) Confirmed() instep.Tick { return s.peer.Confirmed() }

// Local returns this machine's seats, none before [instep.Started].
func (s *Session[I]) Local() []instep.Player { return s.peer.Source().Local() }

// Alpha returns how far now lies between Previous and the game's own struct.
func (s *Session[I]) Alpha() float64 { return s.peer.Source().Alpha() }

// Previous returns the state one tick before the game's own.
func (s *Session[I]) Previous() state.Value { return s.peer.Timeline.Previous() }

// Stats returns the session's figures.
func (s *Session[I]) Stats() instep.Stats { return s.peer.Stats() }

// Close leaves the match and completes the replay. It leaves the Conn open.
func (s *Session[I]) Close() error { return s.peer.Close() }

// Pause stops the match on the same tick everywhere.
func (s *Session[I]) Pause() { s.peer.Source().Pause() }

// Unpause ends a pause, whoever began it.
func (s *Session[I]) Unpause() { s.peer.Source().Unpause() }

// Kick removes the peer that holds a seat, and refuses its token and its Peer from then on.
func (s *Session[I]) Kick(p instep.Player) error { return s.peer.Source().Kick(p) }

// Token returns the secret to give as Match.Token after a restart, to get the same seats back.
func (s *Session[I]) Token() string { return s.peer.Config.Token }

// SetSpeed changes the speed of play on the same tick everywhere; see [instep.Director].
func (s *Session[I]) SetSpeed(speed float64) error { return s.peer.SetSpeed(speed) }

// LockSeats keeps strangers out of the free seats; see [instep.Director].
func (s *Session[I]) LockSeats() error { return s.peer.SetLocked(true) }

// UnlockSeats opens the free seats again.
func (s *Session[I]) UnlockSeats() error { return s.peer.SetLocked(false) }

// Save writes a saved game, for Match.Resume; see [instep.Saver].
func (s *Session[I]) Save(w io.Writer) error { return s.peer.Save(w) }

// SetInputDelay changes [Config.InputDelay] in mid-match. No input is lost or doubled.
func (s *Session[I]) SetInputDelay(ticks int) error {
	return s.delay.SetInputDelay(cmp.Or(ticks, instep.AutoDelay))
}
