//go:build !js

package signal_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/signal"
)

func (s *site) directory() signal.Directory {
	return signal.Directory{Server: strings.TrimSuffix(s.room, "/rooms/friday"), Game: "duel", Version: "1.0"}
}

func TestACodeFindsItsRoomHoweverItIsTyped(t *testing.T) {
	d := serve(t, signal.ServerConfig{}).directory()
	room, host := roomtest.Create(t, d, signal.Config{})
	require.Regexp(t, `^[A-Z0-9]{3}-[A-Z0-9]{3}$`, room.Code)

	bare := strings.ReplaceAll(room.Code, "-", "")
	wide := strings.Map(func(r rune) rune { return r - '!' + '！' }, room.Code)
	for _, typed := range []string{
		room.Code, strings.ToLower(bare), strings.Join(strings.Split(bare, ""), " "), " " + bare + "\r\n", wide,
		strings.ReplaceAll(room.Code, "-", " – "), "\ufeff“" + room.Code + "”.", "`" + bare + "`\u200b",
	} {
		found, err := d.Find(t.Context(), typed)
		require.NoError(t, err, "%q", typed)
		assert.Equal(t, room, found)
	}
	typedURL := strings.Replace(room.URL, room.Code, strings.ToLower(strings.ReplaceAll(room.Code, "-", " ")), 1)
	roomtest.Converse(t, host, roomtest.Join(t, typedURL+"/", signal.Config{}))

	d.Version = "2.0"
	found, err := d.Find(t.Context(), room.Code)
	require.NoError(t, err)
	assert.Equal(t, "1.0", found.Version)
	d.Game = "orbit"
	_, err = d.Find(t.Context(), room.Code)
	assert.ErrorIs(t, err, signal.ErrNoRoom)
}

func TestAWrongCodeIsToldAndOpensNoRoom(t *testing.T) {
	s := serve(t, signal.ServerConfig{})
	d := s.directory()
	for typed, want := range map[string]string{"kq7m4x": "no room has the code KQ7-M4X", "KQ7-M4": "has 5 letters", "KQ7-M4O": "no code has 'O'", "": "has 0 letters"} {
		_, err := d.Find(t.Context(), typed)
		require.ErrorIs(t, err, signal.ErrNoRoom)
		assert.ErrorContains(t, err, want)
	}

	room, host := roomtest.Create(t, d, signal.Config{})
	require.NoError(t, host.Close())
	_, err := signal.Dial(t.Context(), room.URL, signal.Config{})
	assert.ErrorIs(t, err, signal.ErrNoRoom)

	_, err = signal.Dial(t.Context(), s.room, signal.Config{JoinOnly: true})
	assert.ErrorIs(t, err, signal.ErrNoRoom)
	roomtest.Converse(t, roomtest.Join(t, s.room, signal.Config{}), roomtest.Join(t, s.room, signal.Config{JoinOnly: true}))
}

func TestPeopleWhoTypeOrPasteOneAddressMeet(t *testing.T) {
	rooms := strings.TrimSuffix(serve(t, signal.ServerConfig{}).room, "friday")
	first := roomtest.Join(t, rooms+"café night", signal.Config{Password: "né"})
	for _, address := range []string{
		rooms + "café night/", rooms + "café night ", rooms + "café%20night%20", rooms + "cafe\u0301 night", rooms + "/café night//",
		" " + rooms + "café night\r\n", "\ufeff" + rooms + "café\u00a0night", "\u202a" + rooms + "café  night\u202c",
		rooms + "caf%c3%a9 night?from=chat", rooms + "café night%E2%80%8B#", "HTTP" + strings.TrimPrefix(rooms, "http") + "café night",
	} {
		assert.Contains(t, roomtest.Join(t, address, signal.Config{Password: "ne\u0301"}).Peers(), first.Self(), "%q", address)
	}
}

func TestATokenForAnUntidyNameAdmitsToThatRoomAlone(t *testing.T) {
	s := serve(t, signal.ServerConfig{Authorize: tokenIsRoom})
	tidy := roomtest.Join(t, s.room, signal.Config{Token: "friday"})
	roomtest.Converse(t, tidy, roomtest.Join(t, s.room+"/", signal.Config{Token: "friday"}))
	assert.Empty(t, roomtest.Join(t, s.room+"/", signal.Config{Token: "friday/"}).Peers())
	_, err := signal.Dial(t.Context(), s.room, signal.Config{Token: "friday/"})
	assert.ErrorIs(t, err, signal.ErrToken)
}

func tokenIsRoom(room, token string) error {
	if token != room {
		return errors.New("not for this room")
	}
	return nil
}

func TestTheDirectoryNeedsATokenForTheWholeGame(t *testing.T) {
	d := serve(t, signal.ServerConfig{Authorize: tokenIsRoom}).directory()
	d.Token = "duel"
	for _, err := range askAll(t.Context(), d) {
		require.ErrorIs(t, err, signal.ErrToken)
		assert.ErrorContains(t, err, `"duel/*"`)
	}
	d.Token = "duel/*"
	room, _ := roomtest.Create(t, d, signal.Config{Token: d.Token})
	_, err := signal.Dial(t.Context(), room.URL, signal.Config{Token: "duel"})
	assert.ErrorIs(t, err, signal.ErrToken)
}

func askAll(ctx context.Context, d signal.Directory) (errs [4]error) {
	_, errs[0] = d.Create(ctx)
	_, errs[1] = d.Find(ctx, "KQ7-M4X")
	_, errs[2] = d.List(ctx, signal.Query{})
	_, errs[3] = d.QuickMatch(ctx, signal.Search{})
	return errs
}

func TestAServerOfTheFirstReleaseIsNamedAsTooOld(t *testing.T) {
	room := impostor(t, `{"type":"refused","code":"version","reason":"the client speaks version 2 of the protocol and the server 1; update the older one"}`)
	errs := askAll(t.Context(), signal.Directory{Server: strings.TrimSuffix(room, "friday"), Game: "duel"})
	_, joinOnly := signal.Dial(t.Context(), room, signal.Config{JoinOnly: true})
	_, coded := signal.Dial(t.Context(), room+"?roomcode=KQ7-M4X", signal.Config{})
	for _, err := range append(errs[:], joinOnly, coded) {
		require.ErrorIs(t, err, signal.ErrOldServer)
		assert.ErrorContains(t, err, "update the server")
	}
}

func TestAListingFollowsItsRoomThroughARestart(t *testing.T) {
	testenv.Slow(t)
	cfg := signal.ServerConfig{Secret: []byte("kept across restarts"), JoinRate: 1000}
	s := serve(t, cfg)
	d, locked := s.directory(), signal.Config{Password: "swordfish", Capacity: 4}
	room, host := roomtest.Create(t, d, locked)
	roomtest.AwaitList(t, d)

	require.NoError(t, host.SetListing(signal.Listing{Title: " <b>Ann's</b> ", Tags: []string{"EU ", "ctf", "eu"}}))
	want := signal.Entry{Room: room, Title: "<b>Ann's</b>", Tags: []string{"ctf", "eu"}, Players: 1, Free: 3, Password: true}
	roomtest.AwaitList(t, d, want)

	guest := roomtest.Join(t, room.URL, locked)
	require.NoError(t, guest.SetListing(signal.Listing{Title: "Bob's", Seats: 2}))
	want.Players, want.Free = 2, 2
	roomtest.AwaitList(t, d, want)

	for i := range 1000 {
		require.NoError(t, host.SetListing(signal.Listing{Title: fmt.Sprint("Round ", i), Players: 3, Locked: true}))
	}
	want = signal.Entry{Room: room, Title: "Round 999", Players: 3, Locked: true, Password: true}
	roomtest.AwaitList(t, d, want)

	s.stop()
	s.start(cfg)
	roomtest.Await(t, guest, signal.Online)
	roomtest.AwaitList(t, d, want)

	require.NoError(t, host.Close())
	roomtest.AwaitList(t, d, signal.Entry{Room: room, Title: "Bob's", Players: 1, Free: 1, Password: true})
	guest.Unlist()
	roomtest.AwaitList(t, d)
}

func TestAQuickMatchPutsAPartyAndAStrangerInOneRoom(t *testing.T) {
	d := serve(t, signal.ServerConfig{}).directory()
	searches := []func() (signal.Match, error){
		roomtest.Search(t, d, signal.Search{MinPlayers: 4, Tags: []string{"EU", "ctf"}, Party: "Ann's", PartySize: 3, Local: 2}),
		roomtest.Search(t, d, signal.Search{MinPlayers: 4, Tags: []string{"EU", "ctf"}, Party: "ann's ", PartySize: 3}),
		roomtest.Search(t, d, signal.Search{MaxPlayers: 4, Fill: time.Hour, Tags: []string{"CTF", "eu"}}),
	}
	hosts, peers := 0, 0
	for _, wait := range searches {
		match, err := wait()
		require.NoError(t, err)
		assert.Equal(t, 4, match.Players)
		if match.Host {
			hosts++
		}
		assert.Len(t, roomtest.Join(t, match.URL, signal.Config{}).Peers(), peers)
		peers++
	}
	assert.Equal(t, 1, hosts)
}

func TestASearchEndsWhenItIsCancelledOrReplaced(t *testing.T) {
	d := serve(t, signal.ServerConfig{}).directory()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	for range 2 {
		go func() {
			_, err := d.QuickMatch(ctx, signal.Search{ID: "one player"})
			ended <- err
		}()
	}
	assert.ErrorContains(t, <-ended, "another search with the same ID")
	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)

	a, b := roomtest.Search(t, d, signal.Search{}), roomtest.Search(t, d, signal.Search{})
	first, err := a()
	require.NoError(t, err)
	second, err := b()
	require.NoError(t, err)
	assert.Equal(t, first.Room, second.Room)
}

func TestMistakesInAskingTheDirectoryAreNamed(t *testing.T) {
	s := serve(t, signal.ServerConfig{RoomCapacity: 8})
	d := s.directory()
	for want, search := range map[string]signal.Search{
		"from 3 to 64, not 2": {MinPlayers: 3, MaxPlayers: 2},
		"holds 8":             {MaxPlayers: 9},
		"needs a window":      {Rating: 1500},
		"not NaN":             {Rating: math.NaN(), Window: 1},
		"party's size":        {Party: "us"},
		"needs a name":        {PartySize: 2},
		"local players":       {Local: 3},
		"8 tags":              {Tags: make([]string, 9)},
	} {
		_, err := d.QuickMatch(t.Context(), search)
		assert.ErrorContains(t, err, want)
	}
	_, err := d.List(t.Context(), signal.Query{Size: 51})
	assert.ErrorContains(t, err, "from 0 to 50")
	_, err = signal.Directory{Server: s.room, Game: "duel"}.Create(t.Context())
	assert.ErrorContains(t, err, "with no room")

	room, host := roomtest.Create(t, d, signal.Config{Topology: signal.StarHost})
	assert.ErrorContains(t, host.SetListing(signal.Listing{Title: "a\x1b[2J"}), "control characters")
	assert.ErrorContains(t, roomtest.Join(t, room.URL, signal.Config{}).SetListing(signal.Listing{}), "only by its host")
	assert.ErrorContains(t, roomtest.Join(t, s.room, signal.Config{}).SetListing(signal.Listing{}), "from a Directory")
	_, err = signal.Dial(t.Context(), d.Server+"/rooms/"+url.PathEscape("duel\x1f"+room.Code), signal.Config{})
	assert.ErrorContains(t, err, "no control characters")
}
