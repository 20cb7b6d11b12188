package roster

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

func who(n int) Identity {
	return Identity{Peer: transport.Peer(n), Nonce: wire.Nonce(n), Badge: SecretOf(strconv.Itoa(n)).Badge()}
}

// three returns a roster with one peer in each of the first three seats.
func three() *Roster {
	var r Roster
	for p := range 3 {
		r.Admit(who(p+1), Only(instep.Player(p)), 0, 0)
	}
	return &r
}

func TestSeatsAreASet(t *testing.T) {
	s := Only(15) | Only(2)
	assert.Equal(t, []instep.Player{2, 15}, s.Players())
	assert.Equal(t, 2, s.Len())
	assert.False(t, s.Has(-1) || s.Has(3) || s.Has(18))
	assert.EqualValues(t, instep.MaxSeats, Seats(0).Lowest())
}

func TestPlaceGivesOwnSeatsFirstAndKeepsThemFromStrangers(t *testing.T) {
	r := three()
	r.Remove(2, 100, 50)
	r.Remove(0, 100, 0)
	for name, c := range map[string]struct {
		who     Identity
		count   int
		tick    instep.Tick
		seats   Seats
		refusal Refusal
	}{
		"the owner":          {who(3), 1, 101, 0b100, Welcome},
		"the owner and more": {who(3), 2, 101, 0b101, Welcome},
		"a stranger":         {who(9), 1, 101, 0b001, Welcome},
		"too early":          {who(9), 2, 149, 0, Full},
		"in time":            {who(9), 2, 150, 0b101, Welcome},
		"no seats":           {who(9), 0, 150, 0, Full},
		"a member's badge":   {Identity{Peer: 9, Badge: who(2).Badge}, 1, 150, 0, TokenInUse},
		"a member's peer":    {Identity{Peer: 2, Badge: who(9).Badge}, 1, 150, 0, TokenInUse},
	} {
		seats, refusal := r.Place(Request{Identity: c.who, Count: c.count}, 3, c.tick)
		assert.Equal(t, c.seats, seats, name)
		assert.Equal(t, c.refusal, refusal, name)
	}
}

func TestOnlyAKickBansAndTheFirstReasonStands(t *testing.T) {
	r := three()
	r.Oust(r.Holder(0), instep.Kicked)
	r.Oust(r.Holder(1), instep.Faulty)
	r.Oust(r.Holder(1), instep.Kicked)
	assert.Equal(t, Bans{who(1)}, r.Banned)
	assert.Equal(t, instep.Faulty, r.WithBadge(who(2).Badge).Why)
	_, refusal := r.Place(Request{Identity: who(1), Count: 1}, 4, 0)
	assert.ErrorIs(t, refusal.Err(), instep.ErrKicked)
}

func TestLineageAndStampTellDeparturesATickApart(t *testing.T) {
	a, b, c := three(), three(), three()
	a.Remove(1, 40, 0)
	b.Remove(1, 40, 0)
	c.Remove(1, 41, 0)
	assert.Equal(t, a, b)
	assert.NotEqual(t, a.Lineage, c.Lineage)
	assert.NotEqual(t, a.Stamp, c.Stamp)
}

func TestAnyHistoryLeavesTheRosterSound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var r Roster
	for tick := range instep.Tick(15_000) {
		id := who(1 + rng.IntN(8000))
		if seats, refusal := r.Place(Request{Identity: id, Count: 1 + rng.IntN(3)}, instep.MaxSeats, tick); refusal == Welcome {
			r.Admit(id, seats, tick, tick)
		} else if len(r.Members) > 0 {
			i := rng.IntN(len(r.Members))
			r.Oust(&r.Members[i], instep.LeaveReason(rng.IntN(4)))
			r.Remove(i, tick, instep.Tick(rng.IntN(3)))
		}
		require.True(t, r.Sound(instep.MaxSeats), "tick %d", tick)
	}
	assert.Len(t, r.Banned, maxBans)
}

func TestARosterThatBreaksARuleIsNotSound(t *testing.T) {
	for name, spoil := range map[string]func(*Roster){
		"shared peer":  func(r *Roster) { r.Members[1].Peer = 1 },
		"shared badge": func(r *Roster) { r.Members[1].Badge = r.Members[0].Badge },
		"shared seat":  func(r *Roster) { r.Members[1].Seats = 1 },
		"no seat":      func(r *Roster) { r.Members[1].Seats = 0 },
		"no such seat": func(r *Roster) { r.Members[1].Seats = Only(3) },
		"out of order": func(r *Roster) { r.Members[1].ID = 0 },
		"future ID":    func(r *Roster) { r.NextID = 2 },
		"long ban":     func(r *Roster) { r.Banned = make([]Identity, maxBans+1) },
	} {
		r := three()
		require.True(t, r.Sound(3))
		spoil(r)
		assert.False(t, r.Sound(3), name)
	}
}

func TestAKickedPeerCannotComeBackUnderAnotherToken(t *testing.T) {
	var r Roster
	r.Admit(who(1), 1, 0, 0)
	r.Oust(r.Holder(0), instep.Kicked)
	r.Remove(0, 5, 0)
	_, refusal := r.Place(Request{Identity: Identity{Peer: who(1).Peer, Nonce: 9, Badge: who(2).Badge}, Count: 1}, 2, 6)
	assert.Equal(t, Banned, refusal)
}

func TestOnePeerCannotKeepSeatsUnderManyTokens(t *testing.T) {
	var r Roster
	for token := range byte(8) {
		shifty := Identity{Peer: 7, Badge: Badge{1, token}}
		seats, refusal := r.Place(Request{Identity: shifty, Count: 1}, 2, 0)
		require.Equal(t, Welcome, refusal)
		r.Admit(shifty, seats, 0, 0)
		r.Remove(0, 0, 1000)
	}
	seats, _ := r.Place(Request{Identity: who(1), Count: 1}, 2, 0)
	assert.Equal(t, Only(1), seats)
}
