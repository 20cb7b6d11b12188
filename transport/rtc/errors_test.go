//go:build !js

package rtc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/signal"
)

var hasty = Config{ConnectTimeout: time.Second}

// eventuallyFails joins until it fails as wanted. On a loaded machine an earlier
// step may run out of time first.
func eventuallyFails(t *testing.T, want error, join func() (*Conn, error)) (err error) {
	until(t, want.Error(), func() bool {
		_, err = join()
		require.Error(t, err)
		return errors.Is(err, want)
	})
	return err
}

func TestJoinPassesOnTheServersRefusal(t *testing.T) {
	room := newServer(t).room()
	mustJoin(t, room, Config{Password: "right", Capacity: 1})
	_, err := Join(t.Context(), room, Config{Password: "wrong"})
	assert.ErrorIs(t, err, ErrSignal)
	assert.ErrorIs(t, err, signal.ErrPassword)
	_, err = Join(t.Context(), room, Config{Password: "right"})
	assert.ErrorIs(t, err, signal.ErrRoomFull)
}

func TestJoinNamesAPeerThatNeverAnswers(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := newServer(t)
	mute := s.dial(t)
	err := eventuallyFails(t, ErrNegotiation, func() (*Conn, error) { return Join(t.Context(), s.room(), hasty) })
	assert.ErrorContains(t, err, fmt.Sprintf("with peer %d: no reply", mute.Self()))
}

func TestTwoWhoFindOnlyAFrozenPeerJoinEachOther(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := newServer(t)
	frozen := s.dial(t)
	second := make(chan *Conn, 1)
	go func() {
		c, err := Join(t.Context(), s.room(), patient)
		assert.NoError(t, err)
		second <- c
	}()
	until(t, "the second is in the room", func() bool { return len(frozen.Peers()) == 1 })
	third := mustJoin(t, s.room(), patient)
	c := <-second
	require.NotNil(t, c)
	defer c.Close()
	assert.Equal(t, third.Self(), c.Peers()[0])
}

func TestCancelledJoinSaysWhereItWas(t *testing.T) {
	s := newServer(t)
	mute := s.dial(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for e, err := mute.Receive(ctx); err == nil && e.Kind != signal.Message; e, err = mute.Receive(ctx) {
		}
	}()
	_, err := Join(ctx, s.room(), patient)
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, err, ErrNegotiation)
	until(t, "it has left the room", func() bool { return len(mute.Peers()) == 0 })
}

func answerWithNonsense(c *signal.Client) {
	for e, err := c.Receive(context.Background()); err == nil; e, err = c.Receive(context.Background()) {
		var msg message
		if json.Unmarshal(e.Data, &msg) == nil && msg.Kind == kindOffer {
			reply, _ := json.Marshal(message{Kind: kindAnswer, Attempt: msg.Attempt, SDP: "nonsense"})
			_ = c.Send(e.Peer, reply)
		}
	}
}

func TestJoinNamesAMalformedAnswer(t *testing.T) {
	s := newServer(t)
	go answerWithNonsense(s.dial(t))
	_, err := Join(t.Context(), s.room(), patient)
	assert.ErrorIs(t, err, ErrNegotiation)
	assert.ErrorContains(t, err, "taking the answer")
}

func TestJoinNamesBlockedUDP(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	room, network := newServer(t).room(), newLossyNet(netsim.Link{Loss: 1})
	mustJoin(t, room, patient)
	err := eventuallyFails(t, ErrICE, func() (*Conn, error) { return join(t.Context(), room, hasty, network.newStack) })
	assert.ErrorContains(t, err, "limited to loopback")
}

func TestJoinNamesABlockedHandshake(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	room, network := newServer(t).room(), newLossyNet(netsim.Link{})
	network.only = func(datagram []byte) bool { return datagram[0] < 4 } // STUN, by RFC 7983
	mustJoin(t, room, patient)
	_ = eventuallyFails(t, ErrHandshake, func() (*Conn, error) { return join(t.Context(), room, hasty, network.newStack) })
}

func TestRelayOnlyNeedsATURNServer(t *testing.T) {
	_, err := Join(t.Context(), newServer(t).room(), Config{RelayOnly: true})
	assert.ErrorIs(t, err, ErrICE)
	assert.ErrorContains(t, err, "RelayOnly needs a TURN server")
}

func TestLinkThatFailsAfterJoinIsShownAndRetried(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	room, network := newServer(t).room(), newLossyNet(netsim.Link{})
	network.down.Store(true)
	a := network.join(t, room, Config{ConnectTimeout: 2 * time.Second})
	joined := make(chan *Conn, 1)
	go func() {
		defer close(joined)
		joined <- mustJoin(t, room, patient)
	}()
	until(t, "ICE is blamed", func() bool { return errors.Is(awaitState(t, a, Failed).Err, ErrICE) })
	network.down.Store(false)
	exchange(t, a, <-joined)
}

func TestOneBadPeerKeepsNobodyOut(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := newServer(t)
	a, bad := mustJoin(t, s.room(), patient), s.dial(t)
	b := mustJoin(t, s.room(), patient)
	assert.Equal(t, []Link{{Peer: a.Self(), State: Connected}, {Peer: bad.Self(), State: Connecting}}, b.Links())

	flood, err := json.Marshal(message{Kind: kindCandidates, Attempt: 1, Candidates: slices.Repeat([]string{"x"}, 1000)})
	require.NoError(t, err)
	for _, text := range []string{
		"{", "null", `{"kind":7}`, `{"kind":"new"}`, `{"kind":"ask"}`, string(flood),
		`{"kind":"answer","attempt":99}`, `{"kind":"offer","attempt":1,"sdp":"v=0"}`, string(flood),
	} {
		require.NoError(t, bad.Send(a.Self(), []byte(text)))
		require.NoError(t, bad.Send(b.Self(), []byte(text)))
	}
	failed := awaitState(t, a, Failed)
	assert.Equal(t, bad.Self(), failed.Peer)
	assert.ErrorContains(t, failed.Err, "making the answer")
	exchange(t, a, b)
}
