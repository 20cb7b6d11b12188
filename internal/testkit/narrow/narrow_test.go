package narrow_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/narrow"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

var (
	seeds = flag.Uint64("seeds", 1, "how many seeds each scenario plays")
	first = flag.Uint64("first", 1, "the first seed")
)

// holds plays a scenario and checks its figures. In every one, all that is waited
// for must happen, nobody may be dropped and no download may start again.
func holds(t *testing.T, play scenario, check func(*testing.T, narrow.Figures)) {
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			var trace strings.Builder
			f := play(narrow.Options{Seed: seed, Trace: &trace})
			undisturbed(t, f)
			check(t, f)
			if t.Failed() {
				t.Logf("%+v\n%s", f, &trace)
			}
		})
	}
}

func undisturbed(t *testing.T, f narrow.Figures) {
	assert.Empty(t, f.Failures)
	assert.Zero(t, f.Drops, "drops")
	assert.Zero(t, f.Restarts, "downloads that began again")
	assert.False(t, f.Unfinished, "still waiting after %v", f.Took)
}

func atFullSpeed(t *testing.T, f narrow.Figures) {
	assert.GreaterOrEqual(t, f.Speed, narrow.FullSpeed, "speed")
}

// within checks how long the scenario waited, and that the players are at full speed.
func within(limit time.Duration) func(*testing.T, narrow.Figures) {
	return func(t *testing.T, f narrow.Figures) {
		assert.LessOrEqual(t, f.Took, limit)
		atFullSpeed(t, f)
	}
}

func TestSpeedReturnsAfterAHiccup(t *testing.T) { holds(t, narrow.Hiccup, within(3*time.Second)) }

func TestSpeedReturnsAfterAStall(t *testing.T) { holds(t, narrow.Stall, within(3*time.Second)) }

func TestACrowdPlaysOnLessThanAPacketATick(t *testing.T) { holds(t, narrow.Crowd, atFullSpeed) }

func TestALateJoinTakesOnlyWhatIsSpare(t *testing.T) {
	holds(t, narrow.LateJoin, within(13*time.Second))
}

func TestSpectatorsLoadWithoutSlowingThePlayers(t *testing.T) {
	testenv.Slow(t)
	holds(t, narrow.Spectators, within(45*time.Second))
}

func TestAnAudienceCostsAPlayerLittle(t *testing.T) {
	holds(t, narrow.Audience, func(t *testing.T, f narrow.Figures) {
		assert.LessOrEqual(t, f.Offered, 300_000.0, "bits a second")
		atFullSpeed(t, f)
	})
}

func TestALargeInputPassesAShortQueue(t *testing.T) {
	t.Run("of bytes", func(t *testing.T) { holds(t, narrow.LargeInput, within(time.Second)) })
	t.Run("of packets", func(t *testing.T) { holds(t, narrow.LargeInputInPackets, within(2*time.Second)) })
}

func TestAHostStartsItsClientsWithoutATimeout(t *testing.T) {
	testenv.Slow(t)

	t.Run("queue of bytes", func(t *testing.T) { holds(t, narrow.HostedStart, atFullSpeed) })
	t.Run("queue of packets", func(t *testing.T) { holds(t, narrow.HostedStartInPackets, atFullSpeed) })

}

func TestDeltasDoNotDependOnTheOrderOfFields(t *testing.T) {
	small := func(t *testing.T, f narrow.Figures) {
		assert.LessOrEqual(t, f.Download, 1200.0, "bytes a second")
		atFullSpeed(t, f)
	}
	t.Run("slice first", func(t *testing.T) { holds(t, narrow.TreesAfterSlice, small) })
	t.Run("slice last", func(t *testing.T) { holds(t, narrow.TreesBeforeSlice, small) })
}

func TestHeavyRollbacksLeaveTimeToDraw(t *testing.T) {
	holds(t, narrow.HeavyRollback, func(t *testing.T, f narrow.Figures) {
		assert.GreaterOrEqual(t, f.Refreshes, 25.0, "refreshes a second")
		assert.Greater(t, f.Speed, 0.25, "the match may be slower, but must go on")
	})
}

func TestAHeavyClientDrawsAndKeepsUp(t *testing.T) {
	holds(t, narrow.HeavyClient, func(t *testing.T, f narrow.Figures) {
		assert.GreaterOrEqual(t, f.Refreshes, 25.0, "refreshes a second")
		assert.Less(t, f.Guessed, 0.1, "the share of its inputs that came too late")
		atFullSpeed(t, f)
	})
}

func TestCatchingUpIsSpreadOverUpdates(t *testing.T) {
	holds(t, narrow.HeavyCatchUp, func(t *testing.T, f narrow.Figures) {
		assert.LessOrEqual(t, f.LongestUpdate, 100*time.Millisecond)
		atFullSpeed(t, f)
	})
}

func TestAScenarioRepeatsFromItsSeedWithOrWithoutATrace(t *testing.T) {
	var trace strings.Builder
	f := narrow.TreesBeforeSlice(narrow.Options{Seed: 7, Trace: &trace})
	assert.Equal(t, f, narrow.TreesBeforeSlice(narrow.Options{Seed: 7}))
	undisturbed(t, f)
	assert.InDelta(t, 1, f.Speed, 0.01)
	assert.InDelta(t, 60, f.Refreshes, 0.1)
	assert.Regexp(t, `15.00s started 2/2, speed +\d+%, 60 refreshes; .* offers +\d+ kbit/s: \w+ \d+`, trace.String())
}
