package sim_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/cputime"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
)

// sparseMatch has no room for history, as with a huge state.
func sparseMatch(t testing.TB, hashEvery int) *match {
	m := newMatch(t, "lockstep")
	m.hashEvery, m.terms.DesyncHistory = hashEvery, 1
	return m
}

// slipAt returns a game that adds one too many in a tick, the first so many times that it runs.
func slipAt(tick instep.Tick, times int) *tally {
	return &tally{quirk: func(g *tally, f instep.Frame[uint16]) {
		if f.Tick == tick && times > 0 {
			times--
			g.Sum++
		}
	}}
}

func TestASparseMatchPlaysPausesJoinsEndsAndReplays(t *testing.T) {
	m, games := sparseMatch(t, 16), []*legacy{newLegacy(), newLegacy(), newLegacy()}
	first := m.join(instep.Adopt(games[0].callbacks()))
	m.join(instep.Adopt(games[1].callbacks()))
	m.Run(1100 * time.Millisecond)
	first.Session.(instep.Controls).Pause()
	m.Run(time.Second)
	first.Session.(instep.Controls).Unpause()
	m.Run(time.Second)
	m.join(instep.Adopt(games[2].callbacks()))
	m.Run(3 * time.Second)
	assert.Less(t, games[0].saves, games[0].steps/7)
	m.Run(4 * time.Second)
	m.requireSound()
	for _, p := range m.peers {
		require.Len(t, told[instep.Ended](p), 1)
		assert.Equal(t, told[instep.Ended](first), told[instep.Ended](p))
		viewer := newLegacy()
		_, err := replay.Verify(instep.Adopt(viewer.callbacks()), p.recording(t))
		require.NoError(t, err)
		assert.Equal(t, games[0].sum, viewer.sum)
	}
}

func TestASparseMatchNamesTheTickWhenTheCauseRepeats(t *testing.T) {
	for _, every := range []int{2, 8, 32} {
		for _, tick := range []instep.Tick{0, 96, 101, 127, 139} {
			m, wrong := sparseMatch(t, every), slipAt(tick, 99)
			wrong.Last = 140
			m.join(&tally{Last: 140})
			m.join(wrong)
			m.Run(6 * time.Second)
			for _, p := range m.peers {
				events := told[instep.Desynced](p)
				require.Len(t, events, 1, "every %d, tick %d", every, tick)
				assert.Equal(t, tick, events[0].Tick, "every %d", every)
				assert.False(t, events[0].Approximate, "every %d, tick %d", every, tick)
				require.Len(t, events[0].Fields, 1)
				assert.Equal(t, "Sum", events[0].Fields[0].Path)
				report, err := replay.ReadReport(bytes.NewReader(events[0].Report))
				require.NoError(t, err)
				assert.Equal(t, tick, report.From)
			}
		}
	}
}

func TestASparseMatchGivesTheEarliestTickWhenTheCauseDoesNotRepeat(t *testing.T) {
	m := sparseMatch(t, 8)
	m.terms.OnDesync = instep.RepairOnDesync
	right, wrong := &tally{Last: 300}, slipAt(107, 1)
	wrong.Last = 300
	m.join(right)
	m.join(wrong)
	m.Run(9 * time.Second)
	for _, p := range m.peers {
		require.NoError(t, p.err)
		events := told[instep.Desynced](p)
		require.Len(t, events, 1)
		assert.EqualValues(t, 104, events[0].Tick)
		assert.True(t, events[0].Approximate)
		assert.Len(t, events[0].Fields, 1)
		assert.Len(t, told[instep.Ended](p), 1)
	}
	assert.Equal(t, right.Sum, wrong.Sum)
}

func TestASpectatorOfASparseMatchLearnsItsOwnDesync(t *testing.T) {
	m := sparseMatch(t, 8)
	m.terms.DesyncHistory = 0
	m.join(&tally{})
	m.join(&tally{})
	m.terms.Spectate = true
	spectator := m.join(slipAt(203, 99))
	m.Run(8 * time.Second)
	require.Len(t, told[instep.Desynced](spectator), 1)
	assert.EqualValues(t, 203, told[instep.Desynced](spectator)[0].Tick)
}

func TestASparseMatchStillDrawsFromPrevious(t *testing.T) {
	m, game := sparseMatch(t, 8), new(tally)
	m.input = func(instep.Player) uint16 { return 1 }
	p := m.join(game)
	m.join(&tally{})
	m.Run(time.Second)
	assert.LessOrEqual(t, instep.Previous[tally](p).Sum, game.Sum)
	for range 10 {
		m.Run(100 * time.Millisecond)
		require.Equal(t, game.Sum-2, instep.Previous[tally](p).Sum)
	}
	m.requireSound()
}

func TestHashEveryIsCheckedAndAgreedOn(t *testing.T) {
	for _, bad := range []int{-1, 3, 64} {
		_, err := lockstep.New(&tally{}, virtual.StandardInput(1), nil, lockstep.Config{HashEvery: bad})
		assert.ErrorContains(t, err, "must be 1, 2, 4, 8, 16 or 32")
	}
	m := sparseMatch(t, 8)
	p := m.join(&tally{})
	m.hashEvery = 0
	m.join(&tally{})
	m.Run(2 * time.Second)
	assert.ErrorContains(t, p.err, "HashEvery (8 here, 1 there)")
}

// BenchmarkHugeState times a tick of one lockstep session whose state has 10 MB.
func BenchmarkHugeState(b *testing.B) {
	for _, every := range []int{1, 8, 32} {
		b.Run(fmt.Sprint(every), func(b *testing.B) {
			game := &tally{Bulk: bytes.Repeat([]byte{1}, 10<<20)}
			s, err := lockstep.New(game, virtual.StandardInput(1), nil, lockstep.Config{HashEvery: every})
			require.NoError(b, err)
			now := time.Unix(0, 0)
			tick := func() {
				now = now.Add(time.Second / 60)
				_ = s.Update(now) // which shows in the count of ticks
			}
			for range 128 {
				tick()
			}
			cputime.Loop(b, tick)
			require.Greater(b, int(s.Tick()), b.N+120)
		})
	}
}
