//go:build !js

package hub

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

func asking(ask roomwire.Ask, code string) visit {
	return visit{hello: roomwire.Message{Version: roomwire.DirectoryVersion, Ask: ask, RoomCode: code}}
}

// create returns the code of a new room.
func (w *world) create() string {
	answer := <-w.knock(asking(roomwire.AskCreate, "")).inbox
	require.Equal(w.t, roomwire.Room, answer.Type, answer.Reason)
	return answer.RoomCode
}

func (w *world) finds(code string) bool {
	return (<-w.knock(asking(roomwire.AskFind, code)).inbox).Type == roomwire.Room
}

func TestAnEmptyRoomKeepsItsCodeForTwoMinutes(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		code := w.create()
		time.Sleep(holdTime - time.Second)
		assert.True(t, w.finds(code))
		time.Sleep(2 * time.Second)
		assert.False(t, w.finds(code))
	})
}

func TestARoomWaitsWithItsPasswordForAHostWhoseConnectionBroke(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		code := w.create()
		locked := visit{code: code, hello: roomwire.Message{Password: "swordfish"}}
		host := w.join(locked)
		time.Sleep(time.Hour)
		require.NoError(t, host.socket.CloseNow())
		time.Sleep(holdTime - time.Second)

		w.knock(visit{code: code}).refused(roomwire.BadPassword)
		guest := w.join(locked)
		back := host.resuming()
		back.code = code
		assert.Contains(t, w.join(back).welcome.Peers, guest.peer)
	})
}

func TestWrongCodesAreSlowedForTheirAddressAlone(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		code := w.create()
		for range guessBurst / 2 {
			w.knock(asking(roomwire.AskFind, "CCC-CCC")).refused(roomwire.NoRoom)
			w.knock(visit{code: "CCC-CCC"}).refused(roomwire.NoRoom)
		}
		assert.Contains(t, w.knock(visit{code: code}).refused(roomwire.TooFast), "too many wrong codes")
		w.join(visit{code: code, address: "192.0.2.2"})
		time.Sleep(guessInterval)
		w.join(visit{code: code})
	})
}

func TestRoomsThatAreCreatedAndLeftEmptyCountAgainstTheirAddress(t *testing.T) {
	scenario(t, Config{Limits: Limits{RoomsPerAddress: 2}}, func(_ *testing.T, w *world) {
		w.create()
		w.create()
		w.knock(asking(roomwire.AskCreate, "")).refused(roomwire.AddressFull)
		time.Sleep(holdTime + time.Second)
		w.create()
	})
}

func TestAListingOverALimitIsRefusedByName(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		g := w.join(visit{code: w.create()})
		g.say(roomwire.Message{Type: roomwire.List, Listing: &roomwire.Listing{Seats: -1}})
		assert.Contains(t, g.refused(roomwire.Malformed), "a listing's seats")

		g = w.join(visit{code: w.create()})
		for range listBurst + 1 {
			g.say(roomwire.Message{Type: roomwire.List, Listing: &roomwire.Listing{}})
		}
		assert.Contains(t, g.refused(roomwire.TooFast), "change its listing")
	})
}

func TestASearchWaitsAsLongAsItsClientAnswers(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		search := asking(roomwire.AskMatch, "")
		search.hello.Search = &roomwire.Search{MinPlayers: 2, MaxPlayers: 2}
		mute := search
		mute.mute = true
		w.knock(mute).refused(roomwire.TooSlow)

		patient := w.knock(search)
		time.Sleep(10 * time.Minute)
		require.Len(t, patient.heard(), 1)
		assert.Equal(t, 1, w.hub.Searching())
		w.knock(search)
		w.join(visit{code: (<-patient.inbox).RoomCode})
		assert.Zero(t, w.hub.Searching())
	})
}
