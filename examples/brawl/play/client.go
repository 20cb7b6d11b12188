package play

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// Client is where this machine is: in the menus, on its way to a room, in one, or in a
// match of its own. None of its methods blocks but Close.
type Client struct {
	Player Player
	// Eager has a room's first match start by itself, once there is another player.
	Eager bool

	Busy    string // what it is waiting for, if anything
	Room    *Room  // nil outside a room
	Code    string // of the room
	Rooms   []signal.Entry
	Problem error // stays until the player has seen it
	Played  int   // matches that are over

	directory signal.Directory
	offline   *Match
	conn      *rtc.Conn
	entering  *task[entry]
	listing   *task[signal.Page]
	closing   sync.WaitGroup
}

// entry is the way into a room.
type entry struct {
	signal.Room
	expected int
	conn     *rtc.Conn
}

// NewClient returns a client that finds its rooms on a server, such as ws://localhost:7800.
func NewClient(server string, player Player) *Client {
	return &Client{Player: player, directory: signal.Directory{Server: server, Game: "brawl", Version: rules.Version}}
}

// Match returns the match that is being played, or nil.
func (c *Client) Match() *Match {
	if c.Room != nil {
		return c.Room.Match
	}
	return c.offline
}

// Offline reports whether a match is being played that has no room, and so may stand still.
func (c *Client) Offline() bool { return c.offline != nil }

// Pause stops a match that has no room, or lets it go on. One in a room does not stop for one player.
func (c *Client) Pause(paused bool) {
	switch {
	case c.offline == nil:
	case paused:
		c.offline.Session.Pause()
	default:
		c.offline.Session.Unpause()
	}
}

// PlayOffline starts a match that needs no network.
func (c *Client) PlayOffline() {
	if c.Player.Seats+int(c.Player.Settings.Bots) < 2 {
		c.Problem = ErrAlone
		return
	}
	match, err := NewMatch(c.Player.Settings.Settings, instep.Match{Players: c.Player.Seats, MaxPlayers: rules.Seats}, nil, c.Player.Pads)
	if err != nil {
		c.Problem = err
		return
	}
	var seats []instep.Player
	for p := range instep.Player(c.Player.Seats) {
		seats = append(seats, p)
	}
	match.name(c.Player.Profile, seats)
	c.offline = match
}

// Host opens a room under a new code.
func (c *Client) Host() {
	c.enter("Opening a room…", func(ctx context.Context) (entry, error) {
		room, err := c.directory.Create(ctx)
		return entry{Room: room}, err
	})
}

// Join enters the room with a code, as a player typed it.
func (c *Client) Join(code string) {
	c.enter("Joining the room…", func(ctx context.Context) (entry, error) {
		room, err := c.directory.Find(ctx, code)
		if err == nil && room.Version != rules.Version {
			err = ErrVersion
		}
		return entry{Room: room}, err
	})
}

// QuickMatch waits for strangers, and enters a room with them.
func (c *Client) QuickMatch() {
	search := signal.Search{MinPlayers: c.Player.Seats + 1, MaxPlayers: rules.Seats, Local: c.Player.Seats, Fill: 5 * time.Second}
	c.enter("Looking for other players…", func(ctx context.Context) (entry, error) {
		match, err := c.directory.QuickMatch(ctx, search)
		return entry{Room: match.Room, expected: match.Players}, err
	})
}

// List fetches the public rooms into Rooms.
func (c *Client) List() {
	c.Busy, c.Rooms = "Looking for rooms…", nil
	c.listing = begin(func(ctx context.Context) (signal.Page, error) {
		return c.directory.List(ctx, signal.Query{Size: 50})
	})
}

func (c *Client) enter(busy string, find func(context.Context) (entry, error)) {
	c.Busy = busy
	c.entering = begin(func(ctx context.Context) (entry, error) {
		e, err := find(ctx)
		if err == nil {
			e.conn, err = rtc.Join(ctx, e.URL, rtc.Config{})
		}
		return e, err
	})
}

// Update does what is due. Call it many times a second, also while nothing is drawn.
func (c *Client) Update(now time.Time) {
	if c.listing.finished() {
		c.Rooms, c.Problem = c.listing.value.Rooms, c.listing.err
		c.Busy, c.listing = "", nil
	}
	if c.entering.finished() {
		c.arrive(c.entering.value, c.entering.err)
	}
	if c.Room != nil {
		c.updateRoom(now)
	}
	if match := c.offline; match != nil {
		if err := match.Update(now); err != nil || match.Result != nil {
			c.Leave()
			c.over(match, err)
		}
	}
}

func (c *Client) arrive(e entry, err error) {
	c.Busy, c.entering, c.conn, c.Code = "", nil, e.conn, e.Code
	if c.Eager {
		e.expected = max(e.expected, c.Player.Seats+1)
	}
	if err == nil {
		c.Room, err = NewRoom(e.conn, c.Player, e.expected, c.over)
	}
	if err != nil {
		c.Leave()
		c.Problem = err
		return
	}
	log.Printf("in room %s", c.Code)
}

func (c *Client) updateRoom(now time.Time) {
	room := c.Room
	if err := room.Update(now); err != nil {
		c.Leave()
		c.Problem = err
		return
	}
	for failure := range c.conn.Failures() {
		room.Note("Someone could not connect. " + Explain(failure))
	}
	settings := room.Lobby.Settings()
	if !room.Owned() || !settings.Public {
		c.conn.Unlist()
		return
	}
	title := fmt.Sprintf("%s on %s", c.Player.Shown(), Profile{settings.Map.Name}.Shown())
	_ = c.conn.SetListing(signal.Listing{Title: title, Players: room.Taken(), Seats: rules.Seats}) // a room works without one
}

// over notes the end of a match. The hash is the same on every machine that played it out.
func (c *Client) over(match *Match, failure error) {
	c.Played++
	if failure != nil {
		c.Problem = failure
	} else if match.Result != nil {
		log.Printf("match over at tick %d with hash %016x", match.Result.Tick, match.Result.Hash)
	}
}

// Leave gives up what the client is doing, and goes back to the menus.
func (c *Client) Leave() {
	if c.listing != nil {
		c.listing.cancel()
	}
	if t := c.entering; t != nil {
		t.cancel()
		c.closing.Go(func() {
			<-t.done
			if t.err == nil {
				_ = t.value.conn.Close()
			}
		})
	}
	if c.Room != nil {
		c.Room.Close()
	}
	if conn := c.conn; conn != nil {
		c.closing.Go(func() { _ = conn.Close() })
	}
	if c.offline != nil {
		_ = c.offline.Session.Close()
	}
	c.Busy, c.Room, c.offline, c.conn, c.entering, c.listing = "", nil, nil, nil, nil, nil
}

// Close leaves, and waits the moment that it takes to tell the others.
func (c *Client) Close() {
	c.Leave()
	c.closing.Wait()
}
