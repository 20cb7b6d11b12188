package authority

import (
	"io"
	"iter"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/hosted/client"
	"github.com/instep-netcode/instep/internal/hosted/host"
	"github.com/instep-netcode/instep/internal/session/offline"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// ErrHostLost is what a client's Update returns once the host has closed its
// session, or been silent for Match.Timeout. It is an [instep.ErrAbandoned].
var ErrHostLost = hosted.ErrHostLost

// Session is one peer's part in a match: the host's, or a client's. It is an
// [instep.Session] with [instep.Controls].
type Session[I any] struct {
	peer *hosted.Peer
}

var _ interface {
	instep.Session
	instep.Controls
	instep.Director
	instep.Saver
} = (*Session[int])(nil)

// New returns a session that will host or join the match in conn's room. With a
// nil conn it hosts, and every seat is local.
//
// The game must be in its first state, the same on every peer. Update calls
// input once for each local seat and tick, and keeps no part of the result. With
// Match.Spectate it may be nil.
func New[I any](g instep.Game[I], input func(instep.Player) I, conn transport.Conn, cfg Config) (*Session[I], error) {
	match, settings, err := cfg.resolve(conn == nil)
	if err != nil {
		return nil, err
	}
	bound, err := sim.Bind(g, input, &match)
	if err != nil {
		return nil, err
	}
	if settings.View, err = viewOf(g); err != nil {
		return nil, err
	}
	if conn == nil {
		conn, cfg.Host = offline.Conn(), true
	}

	newPeer := client.New
	if cfg.Host {
		newPeer = host.New
	}
	peer, err := newPeer(bound, conn, match, settings)
	if err != nil {
		return nil, err
	}
	return &Session[I]{peer}, nil
}

// Update exchanges packets and runs the ticks that are due. Call it once per
// refresh. It never blocks, and an error is final.
func (s *Session[I]) Update(now time.Time) error { return s.peer.Update(now) }

// Events yields, once each and in order, what has happened since it was last drained.
func (s *Session[I]) Events() iter.Seq[instep.Event] {
	return func(yield func(instep.Event) bool) { s.peer.Events(yield) }
}

// Tick returns the next tick to run. On a client it is a prediction, and a
// snapshot may move it either way.
func (s *Session[I]) Tick() instep.Tick { return s.peer.Tick() }

// Confirmed returns the host's Tick: on a client, as of the newest snapshot.
func (s *Session[I]) Confirmed() instep.Tick { return s.peer.Confirmed() }

// Local returns this machine's seats, none before [instep.Started].
func (s *Session[I]) Local() []instep.Player { return s.peer.Role().Local() }

// Alpha returns how far now lies between Previous and the game's own struct.
func (s *Session[I]) Alpha() float64 { return s.peer.Role().Alpha() }

// Previous returns the state one tick before the game's own. On a client that
// does not predict, the game holds the newest snapshot and this is the one before.
func (s *Session[I]) Previous() state.Value { return s.peer.Role().Previous() }

// Stats returns the session's figures.
func (s *Session[I]) Stats() instep.Stats { return s.peer.Stats() }

// Close leaves the match, which on the host ends it for everyone, and completes
// the replay. It leaves the Conn open.
func (s *Session[I]) Close() error { return s.peer.Close() }

// Pause stops the match, and nobody times out meanwhile. A client cannot, but
// if it is Interrupted it then waits for its host beyond Match.Timeout.
func (s *Session[I]) Pause() { s.peer.Role().Pause() }

// Unpause ends a pause, or a client's wait.
func (s *Session[I]) Unpause() { s.peer.Role().Unpause() }

// Kick removes the client that holds a seat, and refuses its token and its
// Peer from then on. Only the host can.
func (s *Session[I]) Kick(p instep.Player) error { return s.peer.Role().Kick(p) }

// Token returns the secret to give as Match.Token after a restart, to get the
// same seats back.
func (s *Session[I]) Token() string { return s.peer.Config.Token }

// SetSpeed changes the speed of play on the same tick everywhere; see [instep.Director]. Only the host can.
func (s *Session[I]) SetSpeed(speed float64) error { return s.peer.SetSpeed(speed) }

// LockSeats keeps strangers out of the free seats; see [instep.Director]. Only the host can.
func (s *Session[I]) LockSeats() error { return s.peer.SetLocked(true) }

// UnlockSeats opens the free seats again. Only the host can.
func (s *Session[I]) UnlockSeats() error { return s.peer.SetLocked(false) }

// Save writes a saved game, for Match.Resume; see [instep.Saver]. Only the host can.
func (s *Session[I]) Save(w io.Writer) error { return s.peer.Save(w) }

// Rewound returns a seat's latest [instep.Frame.Lag] in the game's time, as far as this peer knows it.
func (s *Session[I]) Rewound(p instep.Player) time.Duration {
	return time.Duration(sim.LagStep.Float64() * float64(s.peer.Role().Rewound(p)) * float64(time.Second) / float64(s.peer.Config.TickRate))
}

// Guessed returns for how many ticks the host has had to guess the input of the
// client that holds a seat. On a client it is 0.
func (s *Session[I]) Guessed(p instep.Player) int64 { return s.peer.Role().Guessed(p) }

// Interpolated returns the two states to draw the other players between, and how
// far: from 0 to 1, or beyond while snapshots are overdue. W is the game's
// struct. The states are read-only, are valid until the next Update, and may
// lack the fields tagged instep:"-".
//
// Inside the input function it still returns what was drawn last. On the host it
// returns the last two ticks.
func Interpolated[W, I any](s *Session[I]) (from, to *W, alpha float64) {
	a, b, alpha := s.peer.Role().Interpolated()
	return a.Interface().(*W), b.Interface().(*W), alpha
}

// Feature is a technique that can be switched off, to see what it is worth.
type Feature uint8

const (
	// Prediction is a client's own. Without it, the game holds the newest snapshot.
	Prediction = Feature(hosted.Prediction)
	// Interpolation is a client's own. Without it, [Interpolated] returns the
	// newest snapshot twice, and the host rewinds by that much less.
	Interpolation = Feature(hosted.Interpolation)
	// LagCompensation is switched by the host for everyone, and by a client for
	// its own seats. Without it, [instep.Frame.Lag] is 0.
	LagCompensation = Feature(hosted.LagCompensation)
)

// SetEnabled switches a feature from the next Update on. All start switched on.
func (s *Session[I]) SetEnabled(f Feature, on bool) {
	const all = hosted.Prediction | hosted.Interpolation | hosted.LagCompensation
	s.peer.Off |= hosted.Features(f) & all
	if on {
		s.peer.Off &^= hosted.Features(f)
	}
}

// Enabled reports whether this peer has a feature switched on.
func (s *Session[I]) Enabled(f Feature) bool { return s.peer.Off&hosted.Features(f) == 0 }
