package lobby

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// Event is something that happened in a lobby. Tell them apart with a type switch, in
// which P and S are those of the lobby, and ignore unknown ones.
type Event interface{ event() }

// Joined says that another peer is a member. A newcomer gets it for those who were there.
type Joined[P any] struct {
	Member Member[P]
}

// Left says that another peer is a member no longer. One that timed out may come back.
type Left[P any] struct {
	Member Member[P]
	Reason instep.LeaveReason
}

// Changed says that Members, Owner, Settings or Playing returns something new. A game
// that draws them on every refresh can ignore it.
type Changed struct{}

// OwnerChanged says who owns the lobby now.
type OwnerChanged struct {
	Owner transport.Peer
}

// Said is a line of chat, this member's own included. A newcomer gets the latest lines
// from before its time. If the speaker has left, From may have only its Peer.
type Said[P any] struct {
	From Member[P]
	Text string // one line of UTF-8, with no control characters
}

// Refused says that a peer was turned away. Err is the error that it gets.
type Refused struct {
	Peer transport.Peer
	Err  error
}

// Started hands this member a match. Make a session of Match and Conn, and give it to
// [Lobby.Track]. An [Ended] follows before the next Started.
//
// ID, Number, Settings, Members and Host are the same on every member, also on one that
// comes late, so the game's first state may be built from them.
type Started[P, S any] struct {
	// Match is Config.Match with this member's seats, and with the seats that are taken
	// as its Players. Set its Record for a replay.
	Match instep.Match
	// Conn carries this match and no other. The lobby closes it.
	Conn transport.Conn

	ID       uint64         // tells this match from every other, as for the name of its replay
	Number   int            // counts the lobby's matches from 1; two sides of a split may use the same
	Settings S              // as they were at the start
	Members  []Member[P]    // as they were at the start
	Host     transport.Peer // a member that links with all the others, for package authority
	Resumed  bool           // it goes on from a saved game, whose tokens decide the seats
}

// Ended says that this member is back in the lobby. Close the session now: its Conn
// closes in the next Update.
type Ended struct {
	Reason EndReason
}

// EndReason is why a member is back in the lobby.
type EndReason uint8

// The reasons.
const (
	Returned  EndReason = iota // it called Return, or its lobby has ended
	Stopped                    // the owner called Stop
	CalledOff                  // the session could not start, as a player never came
	Replaced                   // the lobby has gone on to another match
)

func (r EndReason) String() string {
	if names := [...]string{"returned", "stopped", "called off", "replaced"}; int(r) < len(names) {
		return names[r]
	}
	return fmt.Sprintf("EndReason(%d)", uint8(r))
}

func (Joined[P]) event()     {}
func (Left[P]) event()       {}
func (Changed) event()       {}
func (OwnerChanged) event()  {}
func (Said[P]) event()       {}
func (Refused) event()       {}
func (Started[P, S]) event() {}
func (Ended) event()         {}
