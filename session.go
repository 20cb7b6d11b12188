package instep

import (
	"io"
	"iter"
	"time"

	"github.com/instep-netcode/instep/state"
)

// Session runs a game: live under any network model, or from a replay. A game's
// loop that is written against it serves them all.
//
// A session starts no goroutine, reads no clock and takes no lock. Call its
// methods from one goroutine, and leave the game's struct alone between calls.
type Session interface {
	// Update exchanges packets and runs the ticks that are due. Call it once per
	// refresh, at any rate. It never blocks. An error is final: every later call
	// returns it again.
	Update(now time.Time) error
	// Events yields, once each and in order, what has happened since it was last
	// drained.
	Events() iter.Seq[Event]
	// Tick returns the next tick to run.
	Tick() Tick
	// Confirmed returns the tick below which every tick has run with final inputs.
	Confirmed() Tick
	// Local returns this machine's seats, none before [Started]. Those who start
	// a match are seated in Peer order. The slice is read-only.
	Local() []Player
	// Alpha returns how far now lies between the previous state and the game's
	// current one, from 0 to 1, for drawing.
	Alpha() float64
	// Previous returns the state one tick before the game's current one. The
	// function [Previous] gives it its type.
	Previous() state.Value
	// Stats returns the session's figures.
	Stats() Stats
	// Close leaves the match and completes the replay. It leaves the Conn open,
	// so that a new session on it can play a rematch.
	Close() error
}

// Previous returns the state one tick before the game's current one, to draw
// between the two by Alpha. W is the game's struct. The value is read-only,
// valid until the next Update, and has none of the fields tagged instep:"-".
func Previous[W any](s Session) *W {
	return s.Previous().Interface().(*W)
}

// Controls is what can be done to a live match, under any network model. Between
// equal peers every seated player has a say; with a host, only the host has; with a
// sequencer, only those whom it allows.
type Controls interface {
	// Pause stops the match on the same tick everywhere; see [Paused]. Nobody times out
	// meanwhile, so a game that pauses on [Interrupted] waits as long as it likes.
	Pause()
	// Unpause ends a pause, whoever began it.
	Unpause()
	// Kick removes the peer that holds a seat and refuses its token from then on.
	// It does not wait for a peer that is silent.
	Kick(Player) error
	// Token returns the secret to give as Match.Token after a restart.
	Token() string
}

// Director changes the speed of a live match and locks its seats. The sessions of every
// network model implement it. Whoever may use [Controls] may use it too; any other peer
// gets an error, as all do before [Started]. A change takes effect a few ticks later,
// on the same tick for every peer.
type Director interface {
	// SetSpeed makes ticks run so many times as often, from [MinSpeed] to [MaxSpeed] in
	// steps of a thousandth. Frame.DT stays as it is. See [SpeedChanged].
	SetSpeed(speed float64) error
	// LockSeats refuses every peer that wants seats with [ErrLocked], unless its token
	// was the last to hold one. Spectators may still come. See [LockChanged].
	LockSeats() error
	// UnlockSeats opens the free seats again, whoever locked them.
	UnlockSeats() error
}

// Saver is a session that can save its match, to go on another day with [Match.Resume].
type Saver interface {
	// Save writes the confirmed state, its tick and seed, and whose seat is whose. The
	// match goes on. It fails before [Started], after the game's end, and on a host's client.
	Save(w io.Writer) error
}

// AutoDelay is the input delay that follows the measured latency, jitter and loss.
const AutoDelay = -1
