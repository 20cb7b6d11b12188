package hello

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

const oneWay = 20 * time.Millisecond

// room is peers 1 and 2, on one clock.
type room struct {
	views    [3]Room
	statuses [3]Status
	now      time.Duration
}

func newRoom() *room {
	r := new(room)
	for p := transport.Peer(1); p <= 2; p++ {
		r.views[p] = Room{Nonce: wire.Nonce(100 * p), Terms: &terms.Terms{Players: 2, MaxPlayers: 3}}
		r.statuses[p].Seats = 1
		r.views[p].Sync([]transport.Peer{3 - p}, 0)
	}
	return r
}

// view returns what a peer knows of the other.
func (r *room) view(p transport.Peer) *Contact { return r.views[p].Contact(3 - p) }

func (r *room) hello(from transport.Peer) []byte {
	return r.views[from].Greet(nil, r.view(from), &r.statuses[from], r.now)
}

func (r *room) deliver(from transport.Peer, packet []byte) bool {
	r.now += oneWay
	return r.views[3-from].Receive(from, packet, r.now, 0)
}

func (r *room) chat(rounds int) {
	for i := range transport.Peer(2 * rounds) {
		r.deliver(1+i%2, r.hello(1+i%2))
	}
}

func TestAHelloIsBelievedOnlyIfItEchoesARecentOne(t *testing.T) {
	r := newRoom()
	require.True(t, r.deliver(1, r.hello(1)))
	assert.False(t, r.view(2).Fresh(r.now))
	r.deliver(2, r.hello(2))
	assert.True(t, r.view(1).Fresh(r.now))
	assert.Equal(t, 2*oneWay, r.view(1).RoundTrip())

	late := r.hello(2)
	r.now += maxEchoAge
	r.deliver(2, late)
	assert.False(t, r.view(1).Fresh(r.now))
}

func TestAStragglerDoesNotUndoALaterHello(t *testing.T) {
	for _, nonce := range []wire.Nonce{200, 201} {
		r := newRoom()
		r.chat(2)
		old := r.hello(2)
		r.views[2].Renew(nonce)
		r.statuses[2].Phase = Playing
		r.chat(2)
		r.deliver(2, old)
		assert.Equal(t, nonce, r.view(1).Nonce)
		assert.Equal(t, Playing, r.view(1).Status.Phase)
	}
}

func TestARefusalLapsesWithTheNonceThatItWasFor(t *testing.T) {
	r := newRoom()
	r.chat(2)
	assert.True(t, r.view(1).Refuse(roster.Full))
	assert.False(t, r.view(1).Refuse(roster.Full))
	r.chat(1)
	assert.Equal(t, roster.Full, r.view(2).Refusal)
	r.views[2].Renew(201)
	r.chat(2)
	assert.Equal(t, roster.Welcome, r.view(2).Refusal)
}

func TestOtherTermsOrAnotherProtocolAreNamed(t *testing.T) {
	r := newRoom()
	r.views[2].Terms.Seed = 7
	r.chat(2)
	assert.Equal(t, []state.Difference{{Path: "Seed", A: "0", B: "7"}}, r.view(1).Differs)
	assert.Equal(t, []state.Difference{{Path: "Seed", A: "7", B: "0"}}, r.view(2).Differs)
	assert.False(t, r.view(1).Candidate(r.now))

	const fixedPart = 1 + 2 + 8 + 8
	r = newRoom()
	r.deliver(1, r.hello(1))
	future := append(r.hello(2)[:fixedPart], "a format to come"...)
	future[1] = 200
	require.True(t, r.deliver(2, wire.Seal(future, 0)))
	require.Len(t, r.view(1).Differs, 1)
	assert.Equal(t, "protocol", r.view(1).Differs[0].Path)
}

func TestTheLargestHelloFitsAPacketAndNoSpoiltOneBreaksTheLimits(t *testing.T) {
	r := newRoom()
	r.views[2].Terms.Version, r.statuses[2].Members = strings.Repeat("v", 96), make([]Member, instep.MaxSeats)
	r.chat(2)
	assert.LessOrEqual(t, len(r.hello(2)), wire.MaxUnrelayed)
	rng := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		r.deliver(1, r.hello(1))
		packet := bytes.Clone(r.hello(2))
		packet[rng.IntN(len(packet))] ^= 1 << rng.IntN(8)
		require.False(t, r.deliver(2, packet))
		r.deliver(2, wire.Seal(packet[:len(packet)-4], 0))
		require.LessOrEqual(t, r.view(1).Status.Phase, Gone)
	}
	r.statuses[2].Members = make([]Member, instep.MaxSeats+1)
	assert.False(t, r.deliver(2, r.hello(2)))
}

func TestContactsAreBoundedAndForgottenOnceGone(t *testing.T) {
	var l Room
	var peers []transport.Peer
	for p := range transport.Peer(2 * MaxContacts) {
		peers = append(peers, p+1)
	}
	l.Sync(peers, 0)
	assert.Len(t, l.Contacts, MaxContacts)
	l.Sync(peers[:1], 0)
	assert.False(t, l.Contact(2).Present || l.Contact(2).Due(time.Hour, Seeking))
	l.Sync(peers[:1], 2*maxEchoAge)
	assert.Len(t, l.Contacts, 1)
}

func TestTheLowestPeerLeadsOnceOthersHaveSpokenAndNamedIt(t *testing.T) {
	r := newRoom()
	assert.Zero(t, r.views[2].Leader(2, 0))
	assert.EqualValues(t, 1, r.views[1].Leader(1, grace))
	assert.Zero(t, r.views[2].Leader(2, grace), "an earlier arrival may have a match")
	assert.EqualValues(t, 2, r.views[2].Leader(2, earlierGrace))
	assert.Equal(t, Unanswered, r.views[2].Doubt(2, earlierGrace))
	r.chat(2)
	assert.EqualValues(t, 1, r.views[2].Leader(2, r.now))
	assert.Equal(t, NoDoubt, r.views[2].Doubt(2, r.now))

	starts := func(seats int, maxTrip time.Duration) bool {
		founders, start := r.views[1].Founders(1, seats, maxTrip, r.now)
		return start && len(founders) == 1
	}
	assert.False(t, starts(1, 0))
	r.statuses[2].Leader = 1
	r.chat(1)
	assert.True(t, starts(1, 0) && starts(2, 2*oneWay))
	assert.False(t, starts(3, 0), "no seat is left")
	assert.False(t, starts(1, oneWay), "too far")
}

func TestTheLargerSideWinsThenTheLowestSeatThenTheLowestPeer(t *testing.T) {
	member := func(p transport.Peer, seat instep.Player, out bool) Member {
		return Member{Identity: roster.Identity{Peer: p}, Seats: roster.Only(seat), Out: out}
	}
	descending := []Status{
		{Members: []Member{member(8, 4, false), member(9, 5, false)}},
		{Members: []Member{member(6, 0, false)}},
		{Members: []Member{member(7, 0, false)}},
		{Members: []Member{member(1, 0, true), member(2, 1, false)}},
	}
	for i := 1; i < len(descending); i++ {
		assert.Positive(t, descending[i-1].Rank().Compare(descending[i].Rank()), i)
		assert.Negative(t, descending[i].Rank().Compare(descending[i-1].Rank()), i)
	}
}
