package roomwire

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CodeParameter is the query parameter that makes a game's URL that of one of its
// rooms, as in /rooms/duel?roomcode=KQ7-M4X.
const CodeParameter = "roomcode"

// The limits of what a client may tell or ask the directory.
const (
	MaxText      = 128 // bytes in a title, a game's version, a party's name, or a search's ID
	MaxTags      = 8
	MaxTag       = 32 // bytes
	MaxPage      = 50 // rooms
	MaxMatch     = 64 // players in a quick match
	MaxRating    = 1e9
	MaxWaitHours = 24 // that a search may have waited, or wait to fill its match
)

// Listing is what a member says of its room, to have it listed.
type Listing struct {
	Title   string   `json:"title,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Players int      `json:"players,omitempty"`
	Seats   int      `json:"seats,omitempty"`
	Locked  bool     `json:"locked,omitempty"`
}

// Check returns an error if the listing is over a limit.
func (l Listing) Check() error {
	return cmp.Or(
		CheckText("a title", l.Title),
		checkTags(l.Tags),
		checkRange("a listing's players", l.Players, 0, MaxPeers),
		checkRange("a listing's seats", l.Seats, 0, MaxPeers),
	)
}

// Entry is a room in a list.
type Entry struct {
	Code        string   `json:"roomCode"`
	GameVersion string   `json:"gameVersion,omitempty"`
	Title       string   `json:"title,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Players     int      `json:"players"`
	Free        int      `json:"free"`
	Locked      bool     `json:"locked,omitempty"`
	Password    bool     `json:"password,omitempty"`
}

// Query asks for a page of listed rooms.
type Query struct {
	Tags       []string `json:"tags,omitempty"`
	Free       int      `json:"free,omitempty"`
	AnyVersion bool     `json:"anyVersion,omitempty"`
	Size       int      `json:"size,omitempty"`
	After      string   `json:"after,omitempty"`
}

// Check returns an error if the query is over a limit.
func (q Query) Check() error {
	return cmp.Or(
		checkTags(q.Tags),
		checkRange("a query's free seats", q.Free, 0, MaxPeers),
		checkRange("a page's size", q.Size, 0, MaxPage),
		CheckText("a page's place", q.After),
	)
}

// Search asks for a quick match.
type Search struct {
	ID           string   `json:"id,omitempty"`
	Nonce        string   `json:"nonce,omitempty"`
	MinPlayers   int      `json:"minPlayers"`
	MaxPlayers   int      `json:"maxPlayers"`
	FillMillis   int64    `json:"fillMillis,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	Local        int      `json:"local,omitempty"`
	Party        string   `json:"party,omitempty"`
	PartySize    int      `json:"partySize,omitempty"`
	Rating       float64  `json:"rating,omitempty"`
	Window       float64  `json:"window,omitempty"`
	Widen        float64  `json:"widen,omitempty"`
	MaxWindow    float64  `json:"maxWindow,omitempty"`
	WaitedMillis int64    `json:"waitedMillis,omitempty"`
}

// Check returns an error if the search is over a limit, or could never succeed.
func (s Search) Check() error {
	const millisInHour = 3600e3
	err := cmp.Or(
		CheckText("a search's ID", s.ID),
		CheckText("a search's nonce", s.Nonce),
		CheckText("a party's name", s.Party),
		checkTags(s.Tags),
		checkRange("the least number of players", s.MinPlayers, 1, MaxMatch),
		checkRange("the most players", s.MaxPlayers, s.MinPlayers, MaxMatch),
		checkRange("the number of local players", s.Local, 0, s.MaxPlayers),
		checkRange("the hours to fill a match", float64(s.FillMillis)/millisInHour, 0, MaxWaitHours),
		checkRange("the hours waited", float64(s.WaitedMillis)/millisInHour, 0, MaxWaitHours),
		checkRange("a rating", s.Rating, -MaxRating, MaxRating),
		checkRange("a rating's window", s.Window, 0, MaxRating),
		checkRange("the widening of a window", s.Widen, 0, MaxRating),
		checkRange("the widest window", cmp.Or(s.MaxWindow, s.Window), s.Window, MaxRating),
	)
	switch {
	case err != nil:
		return err
	case s.Window == 0 && (s.Rating != 0 || s.Widen != 0 || s.MaxWindow != 0):
		return errors.New("a search with a rating needs a window, such as 100")
	case strings.TrimSpace(s.Party) != "":
		return checkRange("a party's size", s.PartySize, max(s.Local, 1), s.MaxPlayers)
	case s.PartySize != 0:
		return errors.New("a party needs a name that all its members give")
	}
	return nil
}

// CheckText returns an error, which begins with what, unless text is one short line.
// White space around it does not count.
func CheckText(what, text string) error { return checkLine(what, text, MaxText) }

func checkLine(what, text string, limit int) error {
	if len(text) > limit || !utf8.ValidString(text) || strings.ContainsFunc(strings.TrimSpace(text), unicode.IsControl) {
		return fmt.Errorf("%s must be at most %d bytes of UTF-8 with no control characters, which %.40q is not", what, limit, text)
	}
	return nil
}

func checkTags(tags []string) error {
	if len(tags) > MaxTags {
		return fmt.Errorf("there may be %d tags, not %d", MaxTags, len(tags))
	}
	for _, tag := range tags {
		if err := checkLine("a tag", tag, MaxTag); err != nil {
			return err
		}
	}
	return nil
}

func checkRange[T int | float64](what string, value, least, most T) error {
	if value < least || value > most || math.IsNaN(float64(value)) {
		return fmt.Errorf("%s must be from %v to %v, not %v", what, least, most, value)
	}
	return nil
}
