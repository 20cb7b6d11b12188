package desync

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// overBothModels returns how one default match fails in sessions, with the offline checks left out.
func overBothModels[I any](t *testing.T, newWorld func() *probe[I], check func(*tester[I], *failure)) {
	tester := testers(t, newWorld, nil, 1)[0]
	s, r := new(script[I]), fixed.NewRand(1)
	tester.draft(s, &r)
	for _, m := range models {
		f := tester.overNetwork(s, m)
		require.NotNil(t, f, m)
		check(tester, f)
	}
}

// numbered returns worlds that each know which call made them.
func numbered(rules func(*probe[bool], instep.Frame[bool])) func() *probe[bool] {
	var made int64
	return func() *probe[bool] {
		made++
		return &probe[bool]{hidden: made, rules: rules}
	}
}

func TestSessionsThatDisagreeAreReported(t *testing.T) {
	overBothModels(t, numbered(func(w *probe[bool], f instep.Frame[bool]) {
		if f.Tick == 9 {
			w.N = w.hidden
		}
	}), func(_ *tester[bool], f *failure) {
		assert.Equal(t, 9, f.tick)
		require.Len(t, f.others, 1)
		assert.Equal(t, "N", f.others[0].Path)
	})
}

func TestConfirmedEffectsAreComparedWithAStraightRun(t *testing.T) {
	overBothModels(t, numbered(func(w *probe[bool], f instep.Frame[bool]) {
		if f.Tick == 9 {
			instep.Emit(f, w.hidden)
		}
	}), func(_ *tester[bool], f *failure) {
		assert.Equal(t, 9, f.tick)
		require.Len(t, f.others, 1)
		assert.Equal(t, "(effects)", f.others[0].Path)
	})
}

func TestSessionsThatAgreeAreStillComparedWithAStraightRun(t *testing.T) {
	inSession := true
	tester := testers(t, probeOf(func(w *probe[bool], f instep.Frame[bool]) {
		if f.Tick == 9 && inSession {
			w.N = 1
		}
	}), []Config[probe[bool], bool]{{Players: 1}}, 1)[0]
	s, r := new(script[bool]), fixed.NewRand(1)
	tester.draft(s, &r)
	room := tester.newRoom(s, rollbackModel)
	require.Nil(t, room.play(new(int)))
	inSession = false
	f := room.peers[0].audit()
	require.NotNil(t, f)
	assert.Equal(t, 9, f.tick)
	assert.Equal(t, "N: 0 vs 1", f.others[0].String())
}

func TestPlayersReallyJoinAndLeaveTheSessions(t *testing.T) {
	seen := map[instep.Seat]int{}
	tester := testers(t, probeOf(func(_ *probe[bool], f instep.Frame[bool]) {
		for _, seat := range f.Seats {
			if f.Tick > 0 {
				seen[seat]++
			}
		}
	}), []Config[probe[bool], bool]{{MaxPlayers: 3}}, 1)[0]
	s := new(script[bool])
	s.reset(tester.match(1), 400)
	for tick := range s.ticks() {
		copy(row(s.seats, 3, tick), []instep.Seat{nextSeat(0, tick < 300), instep.Playing, nextSeat(0, tick > 50)})
	}
	s.reseat()
	room := tester.newRoom(s, lockstepModel)
	require.Nil(t, room.play(new(int)))
	assert.GreaterOrEqual(t, seen[instep.Joining], 2)
	assert.GreaterOrEqual(t, seen[instep.Leaving], 2)
	assert.True(t, room.peers[2].seated())
}

func TestWhatOnlyASessionRefusesIsShrunkAndReported(t *testing.T) {
	inNewFolder(t)
	got := failureOf(t, probeOf(func(*probe[string], instep.Frame[string]) {}), Config[probe[string], string]{
		Ticks: 20, Generate: func(*fixed.Rand) string { return string(make([]byte, instep.MaxInput+1)) },
	})
	assert.Contains(t, got, "real sessions on a faulty network fail")
	assert.Contains(t, got, instep.ErrInputTooLarge.Error())
	assert.Contains(t, got, "ticks to 1 (")
	assert.Less(t, len(got), 2000)
}

func TestASoundGamePassesHoweverItsPlayersComeAndGo(t *testing.T) {
	testenv.Slow(t)
	endsAnyTime := probeOf(func(w *probe[uint8], f instep.Frame[uint8]) {
		for p, input := range f.Inputs {
			w.N += int64(input) + int64(f.Seats[p])
		}
		if w.N%1009 == 17 {
			f.End()
		}
	})
	tester := testers(t, endsAnyTime, []Config[probe[uint8], uint8]{{Players: 1, MaxPlayers: 4}}, 1)[0]
	for seed := range uint64(30) {
		s, r := new(script[uint8]), fixed.NewRand(seed)
		tester.draft(s, &r)
		for _, m := range models {
			assert.Nil(t, tester.overNetwork(s, m), "seed %d, under %s", seed, m)
		}
	}
}
