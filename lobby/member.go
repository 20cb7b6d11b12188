package lobby

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/transport"
)

// Member is one peer of a lobby.
type Member[P any] struct {
	Peer    transport.Peer
	Profile P
	// Seats is its seats, in ascending order. A member with none is a spectator.
	Seats []instep.Player
	// Team is from 0 to 255, and means what the game says it does.
	Team int
	// Spectate says that it wants no seats. Without that it gets the next that are free,
	// unless the owner has taken its seats away.
	Spectate bool
	// Ready says that it is ready for the present settings.
	Ready bool
	// Playing says that it is in the match, as a player or a spectator.
	Playing bool
	// Away says that it has been silent for 5 s. No start waits for it.
	Away bool
	// Ping is its round trip to the member that would be the match's host, and 0 for
	// that one. It stands still during a match.
	Ping time.Duration
}

// describe returns a member of a board as the game sees it.
func (l *Lobby[P, S]) describe(b *board.Board, m *board.Member) Member[P] {
	return Member[P]{
		Peer: m.Peer, Profile: l.profile.decode(m.Card.Profile), Seats: m.Place.Seats.Players(), Team: int(m.Place.Team),
		Spectate: m.Card.Spectate, Ready: b.Ready(&m.Card), Playing: b.InMatch(m), Away: m.Away,
		Ping: time.Duration(m.Ping) * time.Millisecond,
	}
}
