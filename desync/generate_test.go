package desync

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// drafts returns the default number of matches, with their detours.
func drafts[I any](t *testing.T, config Config[probe[I], I]) (all []*script[I]) {
	tester := testers(t, probeOf(func(*probe[I], instep.Frame[I]) {}), []Config[probe[I], I]{config}, defaultRuns)[0]
	r := fixed.NewRand(1)
	for range tester.Runs {
		s := new(script[I])
		require.Nil(t, tester.checkAll(s, tester.draft(s, &r), &r))
		all = append(all, s)
	}
	return all
}

func TestSeatsGoThroughTheirStagesInOrder(t *testing.T) {
	seen := map[[2]instep.Seat]bool{}
	for _, s := range drafts(t, Config[probe[uint8], uint8]{MaxPlayers: 3}) {
		require.Equal(t, []instep.Seat{instep.Joining, instep.Joining, instep.Empty}, row(s.seats, 3, 0))
		for at := 3; at < len(s.seats); at++ {
			seen[[2]instep.Seat{s.seats[at-3], s.seats[at]}] = true
			if !s.seats[at].Held() && (s.inputs[at] != 0 || s.guesses[at] != 0) {
				t.Fatalf("an empty seat has an input at tick %d", at/3)
			}
			if !slices.ContainsFunc(row(s.seats, 3, at/3), instep.Seat.Held) {
				t.Fatalf("nobody plays tick %d", at/3)
			}
		}
	}
	assert.Equal(t, map[[2]instep.Seat]bool{
		{instep.Empty, instep.Empty}: true, {instep.Empty, instep.Joining}: true,
		{instep.Joining, instep.Playing}: true, {instep.Joining, instep.Leaving}: true,
		{instep.Playing, instep.Playing}: true, {instep.Playing, instep.Leaving}: true,
		{instep.Leaving, instep.Empty}: true, {instep.Leaving, instep.Joining}: true,
	}, seen)
}

func TestInputsReachEdgesListsAndLiveHandles(t *testing.T) {
	type tree struct{ Kids []tree }
	type input struct {
		Aim    fixed.Num
		Count  int
		Orders []uint8
		Target state.Handle
		Tree   tree
		Mouse  *int `instep:"-"`
	}
	var pool state.Pool[bool]
	first := pool.Add(true)
	var all []input
	for _, s := range drafts(t, Config[probe[input], input]{Runs: 10}) {
		all = append(all, s.inputs...)
	}
	for name, wanted := range map[string]func(input) bool{
		"largest Num":  func(in input) bool { return in.Aim == fixed.Max },
		"a fraction":   func(in input) bool { return in.Aim > fixed.Epsilon && in.Aim < fixed.One },
		"smallest int": func(in input) bool { return in.Count == math.MinInt32 },
		"empty list":   func(in input) bool { return in.Orders != nil && len(in.Orders) == 0 },
		"long list":    func(in input) bool { return len(in.Orders) > 10 },
		"live handle":  func(in input) bool { return in.Target == first },
		"nested tree":  func(in input) bool { return len(in.Tree.Kids) > 0 && len(in.Tree.Kids[0].Kids) > 0 },
	} {
		assert.True(t, slices.ContainsFunc(all, wanted), name)
	}
	assert.False(t, slices.ContainsFunc(all, func(in input) bool { return in.Count != int(int32(in.Count)) }),
		"a replay must load where an int has 32 bits")
}

func TestButtonsAreHeldForLongAndGuessedWrongAtEveryTick(t *testing.T) {
	longest, right, ticks := 0, 0, 0
	for _, s := range drafts(t, Config[probe[buttons], buttons]{Players: 1}) {
		held := 0
		for tick, in := range s.inputs {
			held++
			if !in.A {
				held = 0
			}
			ticks++
			if in == s.guesses[tick] {
				right++
			}
			longest = max(longest, held)
			require.NotZero(t, s.detours[tick].Ahead)
		}
	}
	assert.Greater(t, longest, 120)
	assert.Zero(t, right, "of %d ticks", ticks)
}

type commands []uint8

func (commands) Predict() commands { return nil }

func TestCommandsAreNotHeld(t *testing.T) {
	given, reused := uint8(0), commands{0}
	for _, s := range drafts(t, Config[probe[commands], commands]{Players: 1, Generate: func(*fixed.Rand) commands {
		given++
		reused[0] = given
		return reused
	}}) {
		for tick := 1; tick < s.ticks(); tick++ {
			if len(s.inputs[tick]) > 0 {
				require.NotEqual(t, s.inputs[tick-1], s.inputs[tick])
			}
		}
	}
	assert.NotZero(t, given)
}
