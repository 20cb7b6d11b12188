package instep

import (
	"errors"
	"fmt"
	"strings"

	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// The errors of a session, for use with errors.Is.
var (
	ErrConfig        = errors.New("instep: bad setting")
	ErrClosed        = errors.New("instep: the session is closed")
	ErrFull          = errors.New("instep: the match has no room for this peer")
	ErrKicked        = errors.New("instep: this peer was kicked from the match")
	ErrLatency       = errors.New("instep: the round trip is above Match.MaxLatency")
	ErrTokenInUse    = errors.New("instep: a peer with the same Match.Token is still playing; give each peer its own")
	ErrAbandoned     = errors.New("instep: nobody who runs the match can be reached any more")
	ErrInputTooLarge = errors.New("instep: an input is larger than MaxInput; spread it over several ticks")
	ErrStateTooLarge = errors.New("instep: the state is larger than MaxState, so it cannot be sent")
)

// These errors say why a peer got no seat. errors.Is also matches each with [ErrFull].
var (
	// ErrSeatTaken says that the seats in Match.Seats are not free, or that the
	// seats of a saved game are kept for its own players.
	ErrSeatTaken = fmt.Errorf("%w: the seats that it could have are taken, or kept for others", ErrFull)
	// ErrLocked says that a player has called [Director.LockSeats].
	ErrLocked = fmt.Errorf("%w: its free seats are locked", ErrFull)
)

// MismatchError says that two peers cannot play together, and why. Both get it.
type MismatchError struct {
	Peer transport.Peer
	// Terms holds what differs, such as "Version" or "state schema", with this
	// peer's value as A and the other's as B.
	Terms []state.Difference
}

func (e *MismatchError) Error() string {
	terms := make([]string, len(e.Terms))
	for i, term := range e.Terms {
		terms[i] = fmt.Sprintf("%s (%s here, %s there)", term.Path, term.A, term.B)
	}
	return fmt.Sprintf("instep: peer %d differs in %s; run the same build with the same settings on both",
		e.Peer, strings.Join(terms, ", "))
}

// DesyncError says that a desync stopped the match.
type DesyncError struct {
	Desynced
}

func (e *DesyncError) Error() string { return "instep: " + e.String() }
