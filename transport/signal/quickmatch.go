package signal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const defaultFill = 10 * time.Second

// Search describes the match that a player wants. The zero value is one for two.
type Search struct {
	// MinPlayers is the least number of players in the match. The default is 2.
	MinPlayers int
	// MaxPlayers is the most, up to 64. The default is MinPlayers.
	MaxPlayers int
	// Fill is how long to hold out for MaxPlayers, before taking as many as there are.
	// The default is 10 s. Someone who has waited longer may take this player sooner.
	Fill time.Duration
	// Tags must be the same for all in a match, such as a mode and a region. Their
	// letter case and order do not matter.
	Tags []string
	// Local is the number of players at this machine. The default is 1.
	Local int

	// Party is a name that friends on several machines all give, to get one match. The
	// code of the room that they share is a good one. They wait until they number
	// PartySize players, and play on the terms of the first, with their mean rating.
	Party     string
	PartySize int

	// Rating is the player's skill, on any scale. It needs a Window. The server takes
	// the client's word for it.
	Rating float64
	// Window is how far from Rating the others' ratings may be at first. Searches with
	// a window meet only each other, and everyone's window is kept to.
	Window float64
	// Widen is how much the window grows in a second. The default is a tenth of Window.
	Widen float64
	// MaxWindow is the widest that it gets. The default is no limit.
	MaxWindow float64

	// ID, if set, is a secret that stays the same for one player, such as Match.Token.
	// A new search with it ends the last with ErrRefused, so that a player who searches
	// from two windows is not in two matches.
	ID string
}

// Match is the outcome of a [Search].
type Match struct {
	Room
	// Players is how many were sent to the room, those at this machine included. All
	// answered the server a moment ago, but one may still fail to come.
	Players int
	// Host is true for exactly one machine, for games that need a StarHost.
	Host bool
}

// QuickMatch waits until there are players for a match, and returns their room. Join
// it within two minutes. To give up, cancel the context.
//
// It fails if the server cannot be reached at first. From then on it reconnects by
// itself, as when a node is lost, and keeps its place in the queue.
func (d Directory) QuickMatch(ctx context.Context, search Search) (Match, error) {
	wire := search.wire()
	if err := wire.Check(); err != nil {
		return Match{}, fmt.Errorf("signal: %w", err)
	}
	began, accepted := time.Now(), false
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		if accepted {
			wire.WaitedMillis = min(time.Since(began), roomwire.MaxWaitHours*time.Hour).Milliseconds()
		}
		l, game, err := d.ask(ctx, roomwire.Message{Ask: roomwire.AskMatch, Search: &wire})
		if err == nil {
			accepted = true
			var m roomwire.Message
			m, err = awaitRoom(ctx, l)
			if err == nil {
				return Match{roomOf(game, m.RoomCode, m.GameVersion), m.Players, m.Role == roomwire.Host}, nil
			}
			if time.Since(l.opened) > maxBackoff {
				backoff = minBackoff
			}
		}
		if !accepted || lasting(err) {
			return Match{}, err
		}
		select {
		case <-time.After(backoff/2 + mathrand.N(backoff/2)):
		case <-ctx.Done():
			return Match{}, ctx.Err()
		}
	}
}

// lasting reports whether err would end every further try. An address that is in too
// many rooms counts, since each try would leave another match short of a player.
func lasting(err error) bool {
	r, refused := errors.AsType[*refusal](err)
	return refused && (!r.code.Temporary() || r.code == roomwire.AddressFull)
}

// awaitRoom answers the server's pings until it names a room, and closes l.
func awaitRoom(ctx context.Context, l *link) (roomwire.Message, error) {
	defer l.close()
	defer context.AfterFunc(ctx, l.cancel)()
	for {
		m, err := l.receive()
		if err != nil || m.Type == roomwire.Room {
			return m, err
		}
	}
}

func (s Search) wire() roomwire.Search {
	least := cmp.Or(s.MinPlayers, min(2, cmp.Or(s.MaxPlayers, 2)))
	return roomwire.Search{
		ID:         cmp.Or(s.ID, rand.Text()), // by which a reconnection replaces the search that it lost
		Nonce:      rand.Text(),               // by which it gets the answer that it missed
		MinPlayers: least,
		MaxPlayers: cmp.Or(s.MaxPlayers, least),
		FillMillis: cmp.Or(s.Fill, defaultFill).Milliseconds(),
		Tags:       s.Tags,
		Local:      s.Local,
		Party:      s.Party,
		PartySize:  s.PartySize,
		Rating:     s.Rating,
		Window:     s.Window,
		Widen:      cmp.Or(s.Widen, s.Window/10),
		MaxWindow:  s.MaxWindow,
	}
}
