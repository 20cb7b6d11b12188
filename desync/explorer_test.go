package desync

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// lock opens to twelve right digits in a row, among four. A wrong one starts it over.
func lock(w *probe[uint8], f instep.Frame[uint8]) {
	const code = "312213321123"
	switch digit := f.Inputs[0]; {
	case w.N == int64(len(code)) || f.Tick%8 != 0 || digit == 0:
	case '0'+digit == code[w.N]:
		w.N++
	default:
		w.N = 0
	}
}

var lockConfig = Config[probe[uint8], uint8]{
	Players: 1, Runs: 400, NetworkRuns: -1, Invariant: below[uint8](12),
	Generate: func(r *fixed.Rand) uint8 { return uint8(r.IntN(4)) },
}

func TestExploringOpensALockThatChanceDoesNot(t *testing.T) {
	testenv.Slow(t)
	inNewFolder(t)
	blind := lockConfig
	blind.Bot = func(_ *probe[uint8], _ instep.Player, r *fixed.Rand) uint8 { return blind.Generate(r) }
	require.Empty(t, failureOf(t, probeOf(lock), blind))

	first := failureOf(t, probeOf(lock), lockConfig)
	assert.Contains(t, first, "the invariant does not hold at tick 88\n")
	inNewFolder(t)
	assert.Equal(t, first, failureOf(t, probeOf(lock), lockConfig), "exploring repeats")
}

func TestExploredMatchesAreLongUnlessTicksIsSet(t *testing.T) {
	inNewFolder(t)
	clock := probeOf(func(w *probe[bool], _ instep.Frame[bool]) { w.N++ })
	config := Config[probe[bool], bool]{Runs: 100, Invariant: below[bool](defaultTicks + 1)}
	assert.Contains(t, failureOf(t, clock, config), "does not hold at tick 600\n")
	inNewFolder(t)
	config.Ticks = defaultTicks
	assert.Empty(t, failureOf(t, clock, config))
}

func TestExploredMatchesKeepTheRulesOfSeatsCommandsAndEnd(t *testing.T) {
	inNewFolder(t)
	var left, joined bool
	Test(t, probeOf(func(w *probe[commands], f instep.Frame[commands]) {
		if w.N < 0 {
			panic("a tick after End")
		}
		w.List = append(w.List, make([]int64, len(f.Seats)-len(w.List))...)
		anyone := false
		for p, seat := range f.Seats {
			if seat != nextSeat(instep.Seat(w.List[p]), seat.Held()) || !seat.Held() && f.Inputs[p] != nil {
				panic("a seat is out of order")
			}
			w.List[p], anyone = int64(seat), anyone || seat.Held()
			late := f.Tick > defaultTicks+maxAhead // which only exploring reaches
			left, joined = left || late && seat == instep.Leaving, joined || late && seat == instep.Joining
		}
		if !anyone {
			panic("nobody plays")
		}
		w.N++
		if w.N == 1000 {
			w.N = -1
			f.End()
		}
	}), Config[probe[commands], commands]{MaxPlayers: 3, Runs: 120, NetworkRuns: -1})
	assert.True(t, left && joined)
}

func TestDurationGoesOnAfterTheRuns(t *testing.T) {
	inNewFolder(t)
	config := lockConfig
	config.Runs = 1
	require.Empty(t, failureOf(t, probeOf(lock), config))
	setFlag(t, "desync.duration", "1h")
	assert.Contains(t, failureOf(t, probeOf(lock), config), "does not hold")
}

func TestDurationLeavesTimeBeforeTheTimeout(t *testing.T) {
	deadline, ok := t.Deadline()
	if !ok {
		t.Skip("go test has no timeout")
	}
	assert.Less(t, inTime(t, 1000*time.Hour), time.Until(deadline)-patience)
}

func TestAPassingTestSaysWhatNeverChanged(t *testing.T) {
	inNewFolder(t)
	got := spy.On(t, "TestGame", func(tb testing.TB) { Test(tb, probeOf(countsA)) })
	assert.Regexp(t, `^desync: no failure in \d+ matches of \d+ ticks in all, the longest of \d+; exploring kept \d+ states\n`, got.Log)
	assert.Contains(t, got.Log, "\n1 of 2 fields changed; never seen to change: List\n")
}

func TestAnErrorOfTheInvariantThatNoMatchRepeatsIsNotReported(t *testing.T) {
	inNewFolder(t)
	// The scout skips ticks and goes back, which an invariant with a memory could take amiss.
	var last int64
	Test(t, probeOf(func(w *probe[bool], _ instep.Frame[bool]) { w.N++ }), Config[probe[bool], bool]{
		NetworkRuns: -1,
		Invariant: func(w *probe[bool]) error {
			defer func() { last = w.N }()
			if w.N != 1 && w.N != last+1 {
				return errors.New("a tick was skipped")
			}
			return nil
		},
	})
}
