package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/lobby/internal/node"
)

// The limits, in bytes.
const (
	// MaxProfile is the most that a profile may encode to: 512.
	MaxProfile = board.MaxProfile
	// MaxSettings is the most that the settings may encode to: 4,096.
	MaxSettings = board.MaxSettings
	// MaxText is the longest line of chat: 500.
	MaxText = chat.MaxText
)

// The errors of a lobby, for use with errors.Is.
var (
	// ErrKicked ends the lobby of a member that the owner has removed.
	ErrKicked = node.ErrKicked
	// ErrFull ends the lobby of a peer that finds Config.MaxMembers there.
	ErrFull = node.ErrFull
	// ErrConnUsed ends a second lobby on one Conn. Join the room again for a new Conn.
	ErrConnUsed = node.ErrConnUsed
	// ErrClosed is what a lobby returns after Close.
	ErrClosed = errors.New("lobby: it is closed")

	// ErrNotOwner refuses a member that does what only the owner may.
	ErrNotOwner = board.ErrNotOwner
	// ErrNoMember says that a peer is not in the lobby.
	ErrNoMember = board.ErrNoMember
	// ErrSeats says that seats do not exist, or do not suit the member.
	ErrSeats = board.ErrSeats
	// ErrPlaying refuses what cannot be done while a player is still in the match.
	ErrPlaying = board.ErrPlaying
	// ErrNoMatch refuses DropIn when there is no match that this member could enter.
	ErrNoMatch = errors.New("lobby: there is no match to drop into")
	// ErrTooFew refuses a start with fewer than Match.Players seats taken.
	ErrTooFew = board.ErrTooFew
	// ErrNotReady refuses a start before every player is ready.
	ErrNotReady = board.ErrNotReady
	// ErrTooLarge refuses a profile, settings or a line above its limit.
	ErrTooLarge = board.ErrTooLarge
	// ErrTooFast refuses a line or a command when too many have come at once.
	ErrTooFast = node.ErrTooFast
)

// Config holds a lobby's settings. Zero values mean the defaults. P is what a member
// shows of itself and S is what the owner chooses. Both are plain data, as a game's
// state is.
type Config[P, S any] struct {
	// Match is what every match is made from. Its Players is the fewest seats that the
	// owner may start with, and its MaxPlayers the seats of the lobby. Those two and
	// Version must be the same on every member. Local is the seats that this member
	// needs, up to 16, and Spectate whether it wants none at first. Token wins its place
	// back after a restart. Record, Resume and Seats must be unset, as they differ from
	// match to match.
	Match instep.Match
	// Profile is this member's at first.
	Profile P
	// Settings is what the lobby starts with, if this member is its first.
	Settings S
	// MaxMembers is the most members, spectators included, up to 512. It must be the same
	// on every member. The default is MaxPlayers and 32 more.
	MaxMembers int
	// Timeout is the silence after which a member that is still in the room, such as a
	// hidden tab, is dropped until it speaks again. The default is 2 minutes.
	Timeout time.Duration
	// Host makes this peer the first owner and the host of every match, whenever it
	// arrives, and has it take no other's word for the state of the lobby. Set it on the
	// host of a star, or on a server.
	Host bool
}

// resolve returns the config with its defaults, or every setting that is out of range.
// Its Match keeps the zero values that mean something else once they are filled in.
func (c Config[P, S]) resolve() (Config[P, S], error) {
	m := c.Match
	var perMatch error
	switch {
	case m.Record != nil:
		perMatch = fmt.Errorf("%w: each match has its own replay, so set Record on the Match of the Started event", instep.ErrConfig)
	case m.Resume != nil:
		perMatch = fmt.Errorf("%w: give the saved game to Lobby.Resume, not to the lobby's Match", instep.ErrConfig)
	case len(m.Seats) > 0:
		perMatch = fmt.Errorf("%w: in a lobby the owner gives out seats, so leave Match.Seats unset", instep.ErrConfig)
	}
	m.Spectate = false // a spectator has a Local too, for when it takes seats
	m, err := terms.Resolve(m, board.MaxSeats, false)
	c.Match.Players, c.Match.MaxPlayers, c.Match.Local, c.Match.Token = m.Players, m.MaxPlayers, m.Local, m.Token
	c.MaxMembers = cmp.Or(c.MaxMembers, m.MaxPlayers+32)
	c.Timeout = cmp.Or(c.Timeout, 2*time.Minute)
	return c, errors.Join(err, perMatch,
		terms.Within("a member's Local", m.Local, 1, board.MaxLocal),
		terms.Within("MaxMembers", c.MaxMembers, 1, board.MaxMembers),
		terms.Within("the lobby's Timeout", c.Timeout, 10*time.Second, 24*time.Hour),
	)
}

func (c *Config[P, S]) rules() board.Rules {
	return board.Rules{Players: uint16(c.Match.Players), Seats: uint16(c.Match.MaxPlayers), Members: uint16(c.MaxMembers)}
}
