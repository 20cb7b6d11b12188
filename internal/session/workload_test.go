package session

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// loop is a game's loop whose Steps cost time, and that draws at most once in a period.
type loop struct {
	Workload
	period, stepCost time.Duration
	steps            int64
	took             time.Duration
}

// update wants to run some Steps, and returns how many it had the time for.
func (l *loop) update(wanted int) (ran int) {
	l.begin(l.took, l.steps)
	for ; ran < wanted && l.affords(l.steps); ran++ {
		l.steps++
	}
	l.took = max(l.period, time.Duration(ran)*l.stepCost)
	return ran
}

// keepUp runs the ticks that each update's time makes due, and returns the longest update of the last few.
func (l *loop) keepUp(updates int) (longest time.Duration) {
	const tick = time.Second / 60
	for i := range updates {
		l.update(int((l.took + tick - 1) / tick))
		if i > updates/2 {
			longest = max(longest, l.took)
		}
	}
	return longest
}

func TestStepsThatTakeLongerThanATickDoNotSpiral(t *testing.T) {
	for _, cost := range []time.Duration{20, 25, 60, 200} {
		l := loop{period: time.Second / 60, stepCost: cost * time.Millisecond}
		assert.LessOrEqual(t, l.keepUp(100), max(2*l.stepCost, 70*time.Millisecond), "%d ms", cost)
		assert.True(t, l.stepCost/2 < l.cost && l.cost <= l.stepCost, "%v is taken for %v", l.stepCost, l.cost)
		assert.Greater(t, l.steps, int64(90), "and they still run")
	}
}

func TestASlowDisplayIsNotTakenForSlowSteps(t *testing.T) {
	l := loop{period: time.Second / 60}
	l.keepUp(50)
	l.period = time.Second / 5
	l.keepUp(3)
	for range 50 {
		require.Equal(t, 12, l.update(12))
	}
	assert.Zero(t, l.cost)
}

func TestAFreezeLeavesNoLastingLimit(t *testing.T) {
	l := loop{period: time.Second / 60}
	l.keepUp(50)
	l.update(2)
	l.took = 2 * time.Second
	for range 5 {
		l.update(16)
	}
	assert.Equal(t, 16, l.update(16))
	assert.Equal(t, 8, l.Deepest(8))
}

func TestCatchingUpSpeedsUpOnlyAsStepsProveCheap(t *testing.T) {
	for cost, most := range map[time.Duration]int{0: 1 + maxCatchUp, 15 * time.Millisecond: 3} {
		l, ran := loop{period: time.Second / 60, stepCost: cost}, 0
		l.keepUp(20)
		for range 10 {
			ran = max(ran, l.update(l.CatchUp(1)))
		}
		assert.Equal(t, most, ran, "Steps of %v", cost)
	}
}
