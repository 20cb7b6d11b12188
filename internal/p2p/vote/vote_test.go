package vote

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

func TestAFreezeNeedsARecentSuspicionFromAllWhoAreHeard(t *testing.T) {
	for name, c := range map[string]struct {
		voter Other
		says  Stance
		age   time.Duration
		want  Stance
	}{
		"it agrees":          {says: Suspect, want: Frozen},
		"it still hears":     {says: Quiet, want: Suspect},
		"it agreed long ago": {says: Suspect, age: 2 * time.Second, want: Suspect},
		"it is only quiet":   {voter: Other{Doubt: Doubt{Stance: Quiet}}, want: Suspect},
		"it is silent too":   {voter: Other{Doubt: Doubt{Stance: Suspect}}, want: Frozen},
		"it is a newcomer":   {voter: Other{Newcomer: true}, want: Frozen},
	} {
		silent := Other{Doubt: Doubt{ID: 2, Stance: Suspect}}
		c.voter.Receive(&Ballot{Number: 1, Doubts: []Doubt{{ID: 2, Stance: c.says}}}, 0)
		Freeze([]*Other{&c.voter, &silent}, c.age)
		assert.Equal(t, c.want, silent.Stance, name)
	}
}

func TestOnlyACopyOfTheLatestBallotOfASaneSizeIsKept(t *testing.T) {
	var f Other
	b := Ballot{Number: 2, Voters: []roster.ID{1}}
	require.True(t, f.Receive(&b, 0))
	b.Voters[0] = 7
	assert.False(t, f.Receive(&b, 0))
	assert.False(t, f.Receive(&Ballot{Number: 3, Doubts: make([]Doubt, instep.MaxSeats+1)}, 0))
	assert.False(t, f.Receive(&Ballot{Number: 3, Voters: make([]roster.ID, instep.MaxSeats+1)}, 0))
	assert.Equal(t, Ballot{Number: 2, Voters: []roster.ID{1}}, f.Ballot)
}

// voter is a member that has lost member 0, and holds some amount of its stream.
type voter struct {
	others []*Other
	ballot Ballot
	closed bool
}

func (v *voter) of(id int) *Other {
	return v.others[slices.IndexFunc(v.others, func(f *Other) bool { return f.ID == roster.ID(id) })]
}

// hear takes another's ballot, and joins the freezes in it.
func (v *voter) hear(id int, from *voter) {
	if f := v.of(id); f.Stance != Frozen && f.Receive(&from.ballot, 0) {
		for _, d := range f.Ballot.Doubts {
			if d.Stance == Frozen {
				v.of(int(d.ID)).Stance = Frozen
			}
		}
	}
}

func TestSurvivorsCloseOnOneTickEvenIfAVoterDies(t *testing.T) {
	const members, doomed = 5, 4
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var voters [members]voter
		var most instep.Tick
		for id := 1; id < members; id++ {
			v := &voters[id]
			for other := range roster.ID(members) {
				if int(other) != id {
					v.others = append(v.others, &Other{Doubt: Doubt{ID: other}})
				}
			}
			v.of(0).Doubt = (Doubt{Stance: Suspect, Horizon: instep.Tick(rng.IntN(50))})
			if id != doomed {
				most = max(most, v.of(0).Horizon)
			}
		}
		dies := rng.IntN(150)
		for step := range 1000 {
			a, b := 1+rng.IntN(members-1), 1+rng.IntN(members-1)
			if a == b || step >= dies && max(a, b) == doomed {
				continue
			}
			from, to := &voters[a], &voters[b]
			if step > dies+20 {
				from.of(doomed).Stance = max(from.of(doomed).Stance, Suspect)
			}
			Freeze(from.others, 0)
			from.ballot.Fill(roster.ID(a), from.others)
			from.closed = from.closed || from.of(0).Stance == Frozen && from.ballot.Decided(from.others)
			to.hear(a, from)
			if rng.IntN(2) == 0 {
				require.False(t, to.closed && from.of(0).Horizon > to.of(0).Horizon, "seed %d: closed too soon", seed)
				to.of(0).Horizon = max(to.of(0).Horizon, from.of(0).Horizon)
			}
		}
		for _, v := range voters[1:doomed] {
			require.True(t, v.closed, "seed %d", seed)
			require.Equal(t, voters[1].of(0).Horizon, v.of(0).Horizon, "seed %d", seed)
			require.GreaterOrEqual(t, v.of(0).Horizon, most, "seed %d", seed)
		}
	}
}
