package scenes

import "time"

// Clock times a scene, in CPU time where the system gives it. Every run of a scene does the same work in the same step, so it keeps
// the least time of each step, which other work on the machine has disturbed least.
type Clock struct{ least []time.Duration }

// NewClock returns a clock for runs of so many steps.
func NewClock(steps int) *Clock { return &Clock{make([]time.Duration, steps)} }

// Run calls step once for each step of a run.
func (c *Clock) Run(step func()) {
	for i, least := range c.least {
		if took := Time(step); least == 0 || took < least {
			c.least[i] = took
		}
	}
}

// Time returns how long f takes, in CPU time where the system gives it.
func Time(f func()) time.Duration {
	start := now()
	f()
	return now() - start
}

// PerStep returns the mean over the steps, in nanoseconds.
func (c *Clock) PerStep() float64 {
	var sum time.Duration
	for _, d := range c.least {
		sum += d
	}
	return float64(sum) / float64(len(c.least))
}
