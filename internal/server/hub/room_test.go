//go:build !js

package hub

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

var lasting = Config{Secret: []byte("kept across restarts")}

func withPassword(password string) visit { return visit{hello: roomwire.Message{Password: password}} }

func TestMembersAreToldWhoArrivesDropsAndLeaves(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		a, b, c := w.join(visit{}), w.join(visit{}), w.join(visit{})
		assert.Equal(t, []transport.Peer{a.peer, b.peer}, c.welcome.Peers)
		assert.Equal(t, messages{about(roomwire.Arrived, b), about(roomwire.Arrived, c)}, a.heard())

		require.NoError(t, b.socket.CloseNow())
		assert.Equal(t, messages{about(roomwire.Away, b)}, a.heard())
		c.say(roomwire.Message{Type: roomwire.Bye})
		assert.Equal(t, messages{about(roomwire.Left, c)}, a.heard())
		assert.Equal(t, b.peer, w.join(b.resuming()).peer)
		assert.Equal(t, messages{about(roomwire.Arrived, b)}, a.heard())
	})
}

func TestAMessageReachesOnlyItsReceiverUnderItsSendersNumber(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		a, b, c := w.join(visit{}), w.join(visit{}), w.join(visit{})
		outsider := w.join(visit{room: "saturday"})
		a.heard()
		b.heard()

		c.tell(a, "offer")
		c.tell(c, "to itself")
		outsider.tell(a, "from another room")
		for _, forged := range []roomwire.Type{roomwire.Left, roomwire.Away, roomwire.Welcome, roomwire.Hello} {
			c.say(about(forged, b))
		}
		assert.Equal(t, messages{from(c, "offer")}, a.heard())
		assert.Empty(t, b.heard())
		assert.Empty(t, c.heard())
		assert.Empty(t, outsider.heard())
	})
}

func TestNumbersRiseThroughBurstsEmptyRoomsAndRestarts(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		var last transport.Peer
		for i := range 60 {
			g := w.join(visit{})
			require.Greater(t, g.peer, last, "arrival %d", i)
			last = g.peer
			if i >= 40 {
				g.say(roomwire.Message{Type: roomwire.Bye})
				g.heard()
			}
			if i%20 == 19 {
				w.restart(Config{})
			}
		}
	})
}

func TestARoomCountsOnWhenTheClockComesRound(t *testing.T) {
	wrap := numberEpoch.Add(numberPeriod * numberStep)
	var rec Record
	var numbers []transport.Peer
	for _, now := range []time.Time{wrap.Add(-numberStep), wrap, wrap.Add(time.Hour)} {
		m, err := rec.admit(Member{Capacity: 9}, 9, now)
		require.NoError(t, err)
		numbers = append(numbers, m.Peer)
	}
	assert.Equal(t, []transport.Peer{numberPeriod, numberPeriod + 1, numberPeriod + 2}, numbers)
	assert.Equal(t, transport.Peer(1), numberAt(wrap), "never 0")

	rec.Last = 1<<32 - 1
	_, err := rec.admit(Member{}, 9, wrap)
	assert.ErrorContains(t, err, "run out")
}

func TestOnlyItsTicketReclaimsANumber(t *testing.T) {
	scenario(t, lasting, func(t *testing.T, w *world) {
		a := w.join(visit{})
		w.restart(lasting)

		claim := w.join(visit{hello: roomwire.Message{Peer: a.peer}})
		assert.Greater(t, claim.peer, a.peer)
		for i := range len(a.welcome.Ticket) - 1 { // the last letter has unused bits
			altered := []byte(a.welcome.Ticket)
			altered[i] = map[bool]byte{true: 'B', false: 'A'}[altered[i] == 'A']
			w.knock(visit{hello: roomwire.Message{Ticket: string(altered)}}).refused(roomwire.BadTicket)
		}
		w.knock(visit{room: "saturday", hello: a.resuming().hello}).refused(roomwire.BadTicket)
		assert.Equal(t, a.peer, w.join(a.resuming()).peer)

		w.restart(Config{})
		assert.Contains(t, w.knock(a.resuming()).refused(roomwire.BadTicket), "secret has changed")
		w.restart(lasting)
		time.Sleep(ticketLifetime + time.Second)
		assert.Contains(t, w.knock(a.resuming()).refused(roomwire.BadTicket), "expired")
	})
}

func TestResumingReplacesAConnectionThatSeemsAlive(t *testing.T) {
	scenario(t, Config{Limits: Limits{RoomCapacity: 2}}, func(t *testing.T, w *world) {
		old, b := w.join(visit{}), w.join(visit{})
		fresh := w.join(old.resuming())
		old.refused(roomwire.Replaced)
		assert.Equal(t, messages{about(roomwire.Away, old), about(roomwire.Arrived, fresh)}, b.heard())
		b.tell(fresh, "still there?")
		assert.Equal(t, messages{from(b, "still there?")}, fresh.heard())
	})
}

func TestTheFirstPeerSetsThePassword(t *testing.T) {
	for _, password := range []string{"", "swordfish"} {
		scenario(t, Config{}, func(t *testing.T, w *world) {
			a := w.join(withPassword(password))
			for _, wrong := range []string{"", "Swordfish", "swordfish "} {
				if wrong != password {
					w.knock(withPassword(wrong)).refused(roomwire.BadPassword)
				}
			}
			assert.Empty(t, a.heard())
			assert.Equal(t, []transport.Peer{a.peer}, w.join(withPassword(password)).welcome.Peers)
		})
	}
}

func TestAStrangerWhoIsFirstAfterARestartNeitherEntersNorBlocksTheRoom(t *testing.T) {
	scenario(t, lasting, func(t *testing.T, w *world) {
		a := w.join(withPassword("swordfish"))
		w.restart(lasting)
		stranger := w.join(withPassword("guess"))
		a = w.join(a.resuming())
		friend := w.join(withPassword("swordfish"))

		stranger.tell(a, "let me in")
		a.tell(stranger, "psst")
		assert.Empty(t, a.welcome.Peers)
		assert.Equal(t, []transport.Peer{a.peer}, friend.welcome.Peers)
		assert.Equal(t, messages{about(roomwire.Arrived, friend)}, a.heard())
		assert.Empty(t, stranger.heard())
	})
}

func TestTheFirstPeerSetsTheCapacityAndItOutlivesARestart(t *testing.T) {
	wanting := func(capacity int) visit { return visit{hello: roomwire.Message{Capacity: capacity}} }
	scenario(t, lasting, func(t *testing.T, w *world) {
		assert.Contains(t, w.knock(wanting(65)).refused(roomwire.Malformed), "1 to 64")
		w.knock(wanting(-1)).refused(roomwire.Malformed)
		_, b := w.join(wanting(2)), w.join(wanting(10))
		assert.Contains(t, w.knock(wanting(10)).refused(roomwire.RoomFull), "holds 2")

		w.restart(lasting)
		w.join(b.resuming())
		c := w.join(visit{})
		w.knock(visit{}).refused(roomwire.RoomFull)
		require.NoError(t, c.socket.CloseNow())
		c.heard()
		w.join(visit{}) // as when a crashed game is started again
	})
}

func TestAuthorizeScreensNewcomersButNotThoseWhoResume(t *testing.T) {
	cfg := Config{Authorize: func(room, token string) (int, error) {
		if token != "for "+room {
			return 0, errors.New("not on the list")
		}
		return 1, nil
	}}
	scenario(t, cfg, func(t *testing.T, w *world) {
		invited := visit{hello: roomwire.Message{Token: "for friday", Capacity: 9}}
		assert.Equal(t, "not on the list", w.knock(visit{}).refused(roomwire.BadToken))
		w.join(w.join(invited).resuming())
		w.knock(invited).refused(roomwire.RoomFull)
	})
}

func TestCredentialsAreRenewedWhileAMemberStays(t *testing.T) {
	cfg := Config{Renew: time.Minute, ICE: func(v Visitor) []roomwire.ICEServer {
		return []roomwire.ICEServer{{Username: fmt.Sprint(v.Room, v.Peer, v.Address, v.Host), Credential: time.Now().String()}}
	}}
	scenario(t, cfg, func(t *testing.T, w *world) {
		a := w.join(visit{})
		assert.Equal(t, fmt.Sprint("friday", a.peer, " 192.0.2.1/32hub.test"), a.welcome.ICE[0].Username)
		time.Sleep(150 * time.Second)
		renewals := a.heard()
		require.Len(t, renewals, 2)
		assert.NotEqual(t, a.welcome.ICE, renewals[0].ICE)
		assert.NotEqual(t, a.welcome.Ticket, renewals[1].Ticket)
		assert.Equal(t, a.peer, w.join(visit{hello: roomwire.Message{Ticket: renewals[1].Ticket}}).peer)
	})
}
