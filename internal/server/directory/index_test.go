package directory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/testkit/cputime"
)

// cardOf is of a room whose code is its number. Three rooms open in each millisecond.
func cardOf(number int, entry roomwire.Entry) Card {
	entry.Code = fmt.Sprint(number)
	return Card{Game: "duel", Entry: entry, Opened: int64(number / 3), Version: 1, Expires: math.MaxInt64}
}

func codesOf(rooms []roomwire.Entry) (codes []string) {
	for _, room := range rooms {
		codes = append(codes, room.Code)
	}
	return codes
}

func TestAQueryChoosesByGameVersionTagsAndFreeSeats(t *testing.T) {
	var x Index
	x.Put(epoch, cardOf(0, roomwire.Entry{Tags: []string{"ctf", "eu"}, Free: 2}), true)
	x.Put(epoch, cardOf(3, roomwire.Entry{Tags: []string{"eu"}}), true)
	x.Put(epoch, cardOf(6, roomwire.Entry{GameVersion: "2", Free: 1}), true)
	list := func(game string, q roomwire.Query) []string {
		rooms, _ := x.Page(epoch, game, "", q)
		return codesOf(rooms)
	}
	assert.Equal(t, []string{"3", "0"}, list("duel", roomwire.Query{}))
	assert.Equal(t, []string{"0"}, list("duel", roomwire.Query{Tags: []string{"EU", " ctf"}}))
	assert.Equal(t, []string{"6", "0"}, list("duel", roomwire.Query{AnyVersion: true, Free: 1}))
	assert.Empty(t, list("orbit", roomwire.Query{}))
}

func TestARoomThatStaysIsOnOnePageWhileOthersComeAndGo(t *testing.T) {
	const rooms = 300 // the even ones stay
	var x Index
	for i := range rooms {
		x.Put(epoch, cardOf(i, roomwire.Entry{}), true)
	}
	rng, seen := rand.New(rand.NewPCG(1, 0)), map[string]int{}
	for q, version := (roomwire.Query{Size: 7}), int64(2); ; version++ {
		page, next := x.Page(epoch, "duel", "", q)
		require.LessOrEqual(t, len(page), q.Size)
		for _, code := range codesOf(page) {
			seen[code]++
		}
		if next == "" {
			break
		}
		q.After = next
		for range 20 {
			number := rng.IntN(2 * rooms)
			card := cardOf(number, roomwire.Entry{Players: int(version)})
			card.Version = version
			if number%2 == 1 && rng.IntN(2) == 0 {
				card.Expires = 0
			}
			x.Put(epoch, card, true)
		}
	}
	for i := 0; i < rooms; i += 2 {
		assert.Equal(t, 1, seen[fmt.Sprint(i)], "room %d", i)
	}
}

func TestAPageOfTheLongestEntriesFitsInAMessage(t *testing.T) {
	var x Index
	text := strings.Repeat("<", roomwire.MaxText) // which JSON writes in six bytes each
	for i := range roomwire.MaxPage {
		x.Put(epoch, cardOf(i, roomwire.Entry{Title: text, GameVersion: text}), true)
	}
	rooms, next := x.Page(epoch, "duel", text, roomwire.Query{Size: roomwire.MaxPage})
	assert.NotEmpty(t, rooms)
	assert.NotEmpty(t, next)
	assert.LessOrEqual(t, len(roomwire.Message{Type: roomwire.Page, Rooms: rooms, Next: next}.Encode()), roomwire.MaxFrame)
}

func TestALateCardIsIgnoredAndOneThatIsNotRenewedExpires(t *testing.T) {
	var x Index
	listed := cardOf(1, roomwire.Entry{})
	listed.Expires = epoch.Add(time.Minute).UnixMilli()
	closed := listed
	closed.Unlisted, closed.Version = true, 2
	x.Put(epoch, closed, false)
	x.Put(epoch, listed, false)
	assert.Zero(t, x.Len(epoch))

	listed.Version = 3
	x.Put(epoch, listed, false)
	assert.Equal(t, 1, x.Len(epoch))
	assert.Zero(t, x.Len(epoch.Add(time.Minute)))
}

// BenchmarkPage times a query that has to look at all of 10,000 rooms to fill its page.
func BenchmarkPage(b *testing.B) {
	var x Index
	for i := range 10_000 {
		x.Put(epoch, cardOf(i, roomwire.Entry{Tags: []string{"eu", fmt.Sprint("map ", i/roomwire.MaxPage)}}), true)
	}
	cputime.Loop(b, func() {
		rooms, _ := x.Page(epoch, "duel", "", roomwire.Query{Tags: []string{"eu", "map 0"}, Size: roomwire.MaxPage})
		require.Len(b, rooms, roomwire.MaxPage)
	})
}
