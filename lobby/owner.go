package lobby

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// The methods of this file are the owner's. Each checks the lobby as this member sees
// it. It takes effect at once if this member keeps the board, as the owner mostly does,
// and otherwise after a round trip, unless the lobby has changed against it meanwhile.

func (l *Lobby[P, S]) command(c board.Command) error {
	err := l.node.Command(c)
	l.publish()
	return err
}

// SetSettings changes the settings, for the next match. Every ready flag falls if they
// differ from the last. Only the owner may.
func (l *Lobby[P, S]) SetSettings(settings S) error {
	encoded, err := l.settings.encode(settings)
	if err != nil {
		return err
	}
	return l.command(board.Command{Verb: board.SetSettings, Settings: encoded})
}

// SetSeats moves a member to as many seats as it needs. Whoever held them gets its old
// ones. With no seats it becomes a spectator until it is given some. Only the owner
// may, and not during a match.
func (l *Lobby[P, S]) SetSeats(peer transport.Peer, seats ...instep.Player) error {
	for _, seat := range seats {
		if seat < 0 || int(seat) >= l.match.MaxPlayers {
			return fmt.Errorf("%w: there is no seat %d; they are from 0 to %d", ErrSeats, seat, l.match.MaxPlayers-1)
		}
	}
	return l.command(board.Command{Verb: board.SetSeats, Peer: peer, Seats: board.SeatsOf(seats)})
}

// SetTeam puts a member in a team, from 0 to 255. Only the owner may.
func (l *Lobby[P, S]) SetTeam(peer transport.Peer, team int) error {
	if err := terms.Within("a team", team, 0, math.MaxUint8); err != nil {
		return err
	}
	return l.command(board.Command{Verb: board.SetTeam, Peer: peer, Team: uint8(team)})
}

// Kick removes a member from the lobby and from its match, and refuses its Peer and its
// token from then on. Only the owner may.
func (l *Lobby[P, S]) Kick(peer transport.Peer) error {
	return l.command(board.Command{Verb: board.Kick, Peer: peer})
}

// Promote makes another member the owner. Only the owner may.
func (l *Lobby[P, S]) Promote(peer transport.Peer) error {
	return l.command(board.Command{Verb: board.Promote, Peer: peer})
}

// CanStart returns the error that Start would, for a button and its reason.
func (l *Lobby[P, S]) CanStart() error { return l.node.Check(board.Command{Verb: board.Start}) }

// Start hands a match to every member that is not away; see [Started]. They must hold
// at least Match.Players seats, every player but the owner must be ready, and none may
// still be in the last match. Only the owner may.
func (l *Lobby[P, S]) Start() error { return l.command(board.Command{Verb: board.Start}) }

// Resume is Start for a saved game, which becomes the owner's Match.Resume. Members get
// their old seats if they come with their old tokens. The owner must have a seat.
//
// It reads the whole file before it returns. One that is cut, damaged or no saved game
// gets an error of package replay, and starts nothing.
func (l *Lobby[P, S]) Resume(saved io.Reader) error {
	if saved == nil {
		return fmt.Errorf("%w: Resume needs a saved game, and this one is nil", instep.ErrConfig)
	}
	c := board.Command{Verb: board.Resume}
	if err := l.node.Check(c); err != nil {
		return err
	}
	var file bytes.Buffer
	game, err := replay.ReadSavedGame(io.TeeReader(saved, &file))
	if err != nil {
		return fmt.Errorf("lobby: cannot resume the saved game: %w", err)
	}
	if err := l.seatAsSaved(game.Seats); err != nil {
		return err
	}
	l.stage.saved = file.Bytes()
	return l.command(c)
}

// seatAsSaved moves each player to the seats that the session will give to its token, so
// that a game puts the right name on each seat. It makes nobody a player or a spectator.
func (l *Lobby[P, S]) seatAsSaved(saved []replay.SavedSeat) error {
	seats := map[roster.Badge][]instep.Player{}
	for p, seat := range saved[:min(len(saved), l.match.MaxPlayers)] {
		if seat.Tenure != replay.TenureFree {
			seats[seat.Badge] = append(seats[seat.Badge], instep.Player(p))
		}
	}
	for _, m := range l.node.Board.Members {
		own := seats[m.Badge]
		if len(own) == 0 || len(own) != len(m.Place.Seats) {
			continue
		}
		if err := l.SetSeats(m.Peer, own...); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends the match for every member; see [Ended]. Only the owner may.
func (l *Lobby[P, S]) Stop() error { return l.command(board.Command{Verb: board.Stop}) }
