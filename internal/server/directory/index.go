package directory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const (
	// MaxCards is the most rooms in an index. Further ones are not listed.
	MaxCards = 200_000
	// DefaultPage is the number of rooms in a page whose query names none.
	DefaultPage = 20

	maxPageBytes  = roomwire.MaxFrame - 1024 // which leaves room for the envelope
	sweepInterval = 10 * time.Second
)

// Card is the state of a room's listing after one change to the room.
type Card struct {
	Game     string
	Entry    roomwire.Entry
	Unlisted bool  `json:",omitempty"`
	Opened   int64 // when the room was, in Unix milliseconds
	Version  int64 // of the room's record, so that a card that comes late is ignored
	Expires  int64 // in Unix milliseconds
}

// Index holds the listed rooms of a whole cluster. Every node has one, so a list asks
// no other node. The zero value is empty.
type Index struct {
	cards   map[cardKey]*filed
	shelves map[string][]*filed // each game's cards, by ascending place
	swept   time.Time
}

type cardKey struct{ game, code string }

type filed struct {
	Card
	place string // sorts the newest room first, and does not change while it is open
	own   bool   // this node made the card
}

func byPlace(f *filed, place string) int { return strings.Compare(f.place, place) }

// Put files a card, unless a later one for its room is there. A card that has expired
// only removes the one before it.
func (x *Index) Put(now time.Time, card Card, own bool) {
	x.sweep(now)
	key := cardKey{card.Game, card.Entry.Code}
	if old := x.cards[key]; old != nil {
		if old.Version >= card.Version {
			return
		}
		if old.Opened == card.Opened && card.Expires > now.UnixMilli() {
			old.Card, old.own = card, own
			return
		}
		x.remove(old)
	}
	if card.Expires <= now.UnixMilli() || len(x.cards) >= MaxCards {
		return
	}
	if x.cards == nil {
		x.cards, x.shelves = map[cardKey]*filed{}, map[string][]*filed{}
	}
	f := &filed{card, fmt.Sprintf("%016x%s", math.MaxInt64-card.Opened, card.Entry.Code), own}
	i, _ := slices.BinarySearchFunc(x.shelves[card.Game], f.place, byPlace)
	x.cards[key] = f
	x.shelves[card.Game] = slices.Insert(x.shelves[card.Game], i, f)
}

func (x *Index) remove(f *filed) {
	delete(x.cards, cardKey{f.Game, f.Entry.Code})
	shelf := x.shelves[f.Game]
	i, _ := slices.BinarySearchFunc(shelf, f.place, byPlace)
	x.shelves[f.Game] = slices.Delete(shelf, i, i+1)
	if len(shelf) == 1 {
		delete(x.shelves, f.Game)
	}
}

// sweep forgets the cards that have expired, now and then.
func (x *Index) sweep(now time.Time) {
	if now.Sub(x.swept) < sweepInterval {
		return
	}
	x.swept = now
	for _, f := range x.cards {
		if f.Expires <= now.UnixMilli() {
			x.remove(f)
		}
	}
}

func (f *filed) shown(now time.Time) bool { return !f.Unlisted && f.Expires > now.UnixMilli() }

// Page returns the newest of a game's rooms that fit a query, as many as it asks for
// and one message holds. If there are more, next is the After that continues the list.
// A room that stays listed is on exactly one page, whatever happens to the others.
func (x *Index) Page(now time.Time, game, version string, q roomwire.Query) (rooms []roomwire.Entry, next string) {
	shelf, tags := x.shelves[game], Tags(q.Tags)
	start, found := slices.BinarySearchFunc(shelf, q.After, byPlace)
	if found {
		start++
	}
	bytes := 0
	for _, f := range shelf[start:] {
		fits := f.shown(now) && f.Entry.Free >= q.Free && (q.AnyVersion || f.Entry.GameVersion == version)
		if !fits || !hasAll(f.Entry.Tags, tags) {
			continue
		}
		encoded, _ := json.Marshal(f.Entry) // no field can fail
		bytes += len(encoded) + len(",")
		if len(rooms) == cmp.Or(q.Size, DefaultPage) || bytes > maxPageBytes {
			return rooms, next
		}
		rooms, next = append(rooms, f.Entry), f.place
	}
	return rooms, ""
}

func hasAll(tags, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(tag string) bool { return !slices.Contains(tags, tag) })
}

// Own returns the cards that this node made, for a node that has missed them.
func (x *Index) Own(now time.Time) (cards []Card) {
	for _, f := range x.cards {
		if f.own && f.shown(now) {
			cards = append(cards, f.Card)
		}
	}
	return cards
}

// Len returns how many rooms are listed.
func (x *Index) Len(now time.Time) (rooms int) {
	for _, f := range x.cards {
		if f.shown(now) {
			rooms++
		}
	}
	return rooms
}
