//go:build !js

package hub

import (
	"encoding/base64"
	"encoding/binary"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

func as(role roomwire.Role) visit { return visit{hello: roomwire.Message{Role: role}} }

func TestAClientCannotSignalAnotherEvenIfItKnowsItsNumber(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		nosy, other := w.join(as(roomwire.Client)), w.join(as(roomwire.Client))
		nosy.say(roomwire.Message{Type: roomwire.Signal, Peer: other.peer, Data: []byte("an offer")})
		synctest.Wait()
		assert.Empty(t, other.welcome.Peers)
		assert.Empty(t, other.inbox)
		assert.Empty(t, nosy.inbox)
	})
}

func TestATicketDecidesTheRoleAndAnUnknownOneIsRefused(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		client := w.join(as(roomwire.Client))
		back := w.join(visit{hello: roomwire.Message{Ticket: client.welcome.Ticket, Role: roomwire.Host}})
		assert.Equal(t, roomwire.Client, back.welcome.Role)
		assert.Equal(t, roomwire.Malformed, (<-w.knock(as("king")).inbox).Code)
	})
}

func TestAHostMaySendMoreAndItsPingsAreAnswered(t *testing.T) {
	scenario(t, Config{}, func(t *testing.T, w *world) {
		host := w.join(as(roomwire.Host))
		require.True(t, host.welcome.Pongs)
		for range hostRateFactor * DefaultLimits.MessageRate * burstSeconds {
			host.say(roomwire.Message{Type: roomwire.Ping})
			require.Equal(t, roomwire.Pong, (<-host.inbox).Type)
		}
		host.say(roomwire.Message{Type: roomwire.Ping})
		assert.Equal(t, roomwire.TooFast, (<-host.inbox).Code)
	})
}

func TestATicketOfTheFirstReleaseIsOneForAMesh(t *testing.T) {
	sign, now := signer("a secret"), time.Now()
	want := ticket{Peer: 7, Capacity: 4, Expires: now.Unix(), Lock: sign.lock("friday", "")}
	body, err := binary.Append(nil, binary.BigEndian, want)
	require.NoError(t, err)
	body = body[:30] // its number, capacity, expiry and lock
	got, _, err := sign.open("friday", base64.RawURLEncoding.EncodeToString(append(sign.sum("ticket", "friday", body), body...)), now)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, roomwire.Equal, got.role())
}
