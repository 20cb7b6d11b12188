package roster

import (
	"fmt"

	"github.com/instep-netcode/instep"
)

var errNoResume = fmt.Errorf("%w: this peer's Match.Resume was not accepted; give the file to the host, or set AcceptResume there; a sequencer must allow transport.MayResume", instep.ErrConfig)

var errOverLimit = fmt.Errorf("%w: MaxPlayers or TickRate is above the sequencer's limit", instep.ErrConfig)

// Refusal is why a peer is turned away.
type Refusal uint8

// The refusals.
const (
	Welcome    Refusal = iota
	Mismatch           // the terms differ; each side works out which
	Full               // no seats
	Busy               // this peer serves no more spectators, though another may
	Banned             // it was kicked
	TooFar             // its round trip is too long
	TokenInUse         // a member that is still heard has its badge
	TooLarge           // the state cannot be sent
	SeatTaken          // the seats that it names, or those of a saved game, are another's
	Locked             // the match takes no strangers
	NoResume           // a host takes no saved game from it
	OverLimit          // a sequencer takes no match with so many seats or ticks
	Over               // a sequencer knows that its match is over
)

// Err returns the error of a refused session. A Mismatch has its own.
func (r Refusal) Err() error {
	switch r {
	case Welcome, Mismatch:
		return nil
	case Banned:
		return instep.ErrKicked
	case TooFar:
		return instep.ErrLatency
	case TooLarge:
		return instep.ErrStateTooLarge
	case SeatTaken:
		return instep.ErrSeatTaken
	case NoResume:
		return errNoResume
	case OverLimit:
		return errOverLimit
	case Over:
		return instep.ErrAbandoned
	case Locked:
		return instep.ErrLocked
	case TokenInUse:
		return instep.ErrTokenInUse
	}
	return instep.ErrFull
}
