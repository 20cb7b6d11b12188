package play

import (
	"log"
	"strings"
	"time"
	"unicode"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/transport"
)

const (
	// MaxName is the most letters of a name that are shown.
	MaxName = 12
	// chatLines is how many lines of chat are kept.
	chatLines = 50
	// latePlayers is how long a room that starts by itself waits for all who were expected.
	latePlayers = 10 * time.Second
)

// Profile is what a machine shows of itself in a room.
type Profile struct{ Name string }

// Shown returns the name as it may be shown. Another machine can send anything.
func (p Profile) Shown() string {
	letters := []rune(strings.Join(strings.FieldsFunc(p.Name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(letters) == 0 {
		return "Player"
	}
	return string(letters[:min(len(letters), MaxName)])
}

// Settings is what the owner of a room chooses. The arena is among them, so only the owner needs its file.
type Settings struct {
	rules.Settings
	Public bool // the room is in the list
}

// Player is those who play at this machine, and what they would like to play.
type Player struct {
	Profile
	Seats    int
	Settings Settings
	Pads     Pads
}

// Room is a lobby and its matches.
type Room struct {
	Lobby *lobby.Lobby[Profile, Settings]
	Match *Match   // nil between matches
	Chat  []string // the latest line last

	player   Player
	expected int
	entered  time.Time
	over     func(*Match, error)
}

// NewRoom enters the lobby on a Conn. If some seats are expected to be taken, as in a quick
// match, the first match starts by itself. The room calls over after each of its matches.
func NewRoom(conn transport.Conn, player Player, expected int, over func(*Match, error)) (*Room, error) {
	l, err := lobby.New(conn, lobby.Config[Profile, Settings]{
		Match: instep.Match{
			Version: rules.Version, Players: 1, MaxPlayers: rules.Seats, Local: player.Seats,
			Reserve: -1, // a bot keeps the seat warm, for anyone
		},
		Profile:  player.Profile,
		Settings: player.Settings,
	})
	if err != nil {
		return nil, err
	}
	return &Room{Lobby: l, player: player, expected: expected, over: over}, nil
}

// Update runs the lobby, and its match if there is one. An error is the end of the room.
func (r *Room) Update(now time.Time) error {
	err := r.Lobby.Update(now)
	for event := range r.Lobby.Events() {
		switch e := event.(type) {
		case lobby.Joined[Profile]:
			r.Note(e.Member.Profile.Shown() + " is here")
		case lobby.Left[Profile]:
			r.Note(e.Member.Profile.Shown() + " has left")
		case lobby.Said[Profile]:
			r.Note(e.From.Profile.Shown() + ": " + e.Text)
		case lobby.Started[Profile, Settings]:
			r.start(e)
		case lobby.Ended:
			if e.Reason == lobby.CalledOff {
				r.Note("The match was called off, as a player did not come")
			}
			r.finish(nil)
		}
	}
	if r.Match != nil {
		r.nameSeats()
		if failure := r.Match.Update(now); failure != nil || r.Match.Result != nil {
			r.finish(failure)
		}
	} else if r.expected > 0 {
		r.startUnasked(now)
	}
	return err
}

// Note adds a line to this machine's chat.
func (r *Room) Note(line string) {
	r.Chat = append(r.Chat[max(len(r.Chat)+1-chatLines, 0):], line)
}

// Owned reports whether this machine owns the room.
func (r *Room) Owned() bool { return r.Lobby.Owner() == r.Lobby.Self() }

// Taken returns how many seats have players.
func (r *Room) Taken() (seats int) {
	for _, member := range r.Lobby.Members() {
		seats += len(member.Seats)
	}
	return seats
}

// Start starts a match, or returns why not. Only the owner may.
func (r *Room) Start() error {
	if r.Taken()+int(r.Lobby.Settings().Bots) < 2 {
		return ErrAlone
	}
	return r.Lobby.Start()
}

func (r *Room) startUnasked(now time.Time) {
	if r.entered.IsZero() {
		r.entered = now
	}
	r.Lobby.SetReady(true)
	if r.Taken() >= r.expected || now.Sub(r.entered) > latePlayers {
		_ = r.Start() // it is tried again until it works, here or on the owner's machine
	}
}

func (r *Room) start(e lobby.Started[Profile, Settings]) {
	r.expected = 0
	match, err := NewMatch(e.Settings.Settings, e.Match, e.Conn, r.player.Pads)
	if err != nil {
		r.Lobby.Return()
		r.over(nil, err)
		return
	}
	log.Printf("match %d starts", e.Number)
	r.Match = match
	r.Lobby.Track(match.Session)
}

// nameSeats leaves the name of a player who has gone on the bot that took over.
func (r *Room) nameSeats() {
	for _, member := range r.Lobby.Members() {
		if member.Playing {
			r.Match.name(member.Profile, member.Seats)
		}
	}
}

// LeaveMatch goes back to the lobby. The others play on.
func (r *Room) LeaveMatch() { r.finish(nil) }

func (r *Room) finish(failure error) {
	match := r.Match
	if match == nil {
		return
	}
	r.Match = nil
	_ = match.Session.Close() // only a recording can fail to close
	r.Lobby.Return()
	if match.Result != nil {
		r.Note(match.Name(match.World.Round.Winner) + " has won the match")
	}
	r.over(match, failure)
}

// Close leaves the match and the lobby, and leaves the Conn open.
func (r *Room) Close() {
	r.finish(nil)
	r.Lobby.Close()
}
