package signal

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// Directory is one game's rooms on a server. Each of its methods ends in the URL of a
// room, for rtc.Join or [Dial]. It holds no connection, and is safe for concurrent use.
//
// In a browser its methods wait for the event loop, so a js.Func must call them in a
// new goroutine.
type Directory struct {
	// Server is the URL of the server, such as wss://play.example.com: that of its
	// rooms without /rooms/NAME.
	Server string
	// Game keeps the codes, lists and matches of one game from those of others.
	Game string
	// Version is whatever players must share to play together, such as Match.Version.
	Version string
	// Token is for servers that require one. It must be for the room GAME/*, and also
	// admits to all the game's rooms with codes.
	Token string
}

// Room is a room with a code.
type Room struct {
	// Code is for players to read out, such as "KQ7-M4X". A quick match's room is not
	// meant to be guessed or read out, and has twice the symbols: "L3W-L7F-73Y-R4H".
	Code string
	// URL joins the room. Once the room has closed, that fails with ErrNoRoom.
	URL string
	// Version is that of the Directory which opened the room.
	Version string
}

// Create opens an empty room under a new code. Join it within two minutes: its first
// peer sets its password, capacity and topology, as in any room. It stays private
// until a member lists it with [Client.SetListing].
//
// The room closes when its last peer leaves, or two minutes after that peer's
// connection broke.
func (d Directory) Create(ctx context.Context) (Room, error) {
	return d.askRoom(ctx, roomwire.Message{Ask: roomwire.AskCreate})
}

// Find returns the room with a code as a player typed it: letter case, spaces and
// dashes do not matter. If there is none, the error is ErrNoRoom, and says whether the
// code is misspelt. The room may be of another Version.
func (d Directory) Find(ctx context.Context, code string) (Room, error) {
	return d.askRoom(ctx, roomwire.Message{Ask: roomwire.AskFind, RoomCode: code})
}

// Query chooses among listed rooms. The zero value is the first page of all that have
// the Directory's Version.
type Query struct {
	// Tags must all be among a room's.
	Tags []string
	// Free is the fewest free seats.
	Free int
	// AnyVersion includes the rooms of other versions.
	AnyVersion bool
	// Size is the most rooms in the page, up to 50. The default is 20.
	Size int
	// After is the Next of the page before.
	After string
}

// Page is a part of a list, with the newest room first.
type Page struct {
	Rooms []Entry
	// Next continues the list as Query.After. It is empty on the last page.
	Next string
}

// Entry is a listed room. Its Title and Tags were written by a player: show them as
// text, never as markup.
type Entry struct {
	Room
	Title    string
	Tags     []string // in lower case, and sorted
	Players  int
	Free     int  // seats; 0 if the room is locked or at its capacity
	Locked   bool // see Listing
	Password bool // joining needs one
}

// List returns a page of the public rooms. A room that stays listed while the pages
// are read is on exactly one of them.
func (d Directory) List(ctx context.Context, query Query) (Page, error) {
	wire := roomwire.Query(query)
	if err := wire.Check(); err != nil {
		return Page{}, fmt.Errorf("signal: %w", err)
	}
	l, game, err := d.ask(ctx, roomwire.Message{Ask: roomwire.AskList, Query: &wire})
	if err != nil {
		return Page{}, err
	}
	defer l.close()
	page := Page{Next: l.welcome.Next}
	for _, e := range l.welcome.Rooms {
		for i, tag := range e.Tags {
			e.Tags[i] = strings.Map(printable, tag)
		}
		room := roomOf(game, e.Code, e.GameVersion)
		page.Rooms = append(page.Rooms, Entry{room, strings.Map(printable, e.Title), e.Tags, e.Players, e.Free, e.Locked, e.Password})
	}
	return page, nil
}

func (d Directory) askRoom(ctx context.Context, hello roomwire.Message) (Room, error) {
	l, game, err := d.ask(ctx, hello)
	if err != nil {
		return Room{}, err
	}
	defer l.close()
	return roomOf(game, l.welcome.RoomCode, l.welcome.GameVersion), nil
}

// ask returns a link whose welcome is the first answer, and the game's URL.
func (d Directory) ask(ctx context.Context, hello roomwire.Message) (*link, url.URL, error) {
	game, err := d.address()
	if err != nil {
		return nil, game, err
	}
	hello.Version, hello.Token, hello.GameVersion = roomwire.DirectoryVersion, d.Token, d.Version
	l, err := connect(ctx, game.String(), hello)
	if err != nil && ctx.Err() != nil {
		return nil, game, ctx.Err()
	}
	return l, game, err
}

func (d Directory) address() (url.URL, error) {
	server, err := parseAddress(d.Server)
	if err != nil || strings.Contains(strings.TrimRight(server.Path, "/"), "/rooms/") {
		return url.URL{}, fmt.Errorf("signal: Directory.Server is %q; write it like ws://localhost:7800, with no room", d.Server)
	}
	if d.Game == "" {
		return url.URL{}, errors.New("signal: Directory.Game is empty; give the game's name")
	}
	server.Path = strings.TrimSuffix(strings.TrimRight(server.Path, "/"), "/rooms") + "/rooms/" + d.Game
	return *server, nil
}

func roomOf(game url.URL, code, version string) Room {
	query := game.Query()
	query.Set(roomwire.CodeParameter, code)
	game.RawQuery = query.Encode()
	return Room{strings.Map(printable, code), game.String(), strings.Map(printable, version)}
}
