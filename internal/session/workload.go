package session

import (
	"cmp"
	"time"
)

const (
	// stepTime is how much of an update may go to Steps, on average. It leaves 25
	// refreshes a second to a game that draws quickly.
	stepTime = time.Second / 30
	// catchUpTime is how much of an update may go to catching up.
	catchUpTime = 50 * time.Millisecond
	// longestCorrection is the most time that one correction should take.
	longestCorrection = 80 * time.Millisecond
	// maxCatchUp is the most ticks beyond those due that one update runs.
	maxCatchUp = 16
	// boundUpdates is how many updates one upper bound on the cost holds for, at least.
	boundUpdates = 8
	// clearDelay is how much longer an update must take for that to be more than noise.
	clearDelay = 6 * time.Millisecond
	// costMemory is over about how many updates a cost that is not seen again is forgotten.
	costMemory = 512
	// strainShows is how long after a tick had to be put off the machine is said to be slow.
	strainShows = time.Second
)

// Workload works out what a Step costs on this machine, and rations Steps so that
// a session that falls behind never spirals.
//
// A session reads no clock. It knows only when each update began, and how many
// Steps it ran. A loop that is slow for other reasons, such as a 30 Hz display,
// takes no longer for more Steps, so only an update that does raises the cost. An
// update that ran many Steps in little time lowers it.
type Workload struct {
	stepsBefore int64         // how many Steps had run in all when this update began
	lastSteps   int           // how many the last update ran
	lastTook    time.Duration // from the start of the last update to the start of this one

	bounds  [2]time.Duration // the least time for each Step, in these updates and in those before
	updates int              // how many have run any Steps

	cost          time.Duration // of one Step, as estimated
	rest          time.Duration // the part of the last update's time that was not for Steps
	credit        time.Duration // the time that Steps may take in this update
	strainedUntil time.Duration // until when this machine is said to be slow
}

// begin starts an update, some time after the last one began. steps is how many have run in all.
func (w *Workload) begin(took time.Duration, steps int64) {
	ran := int(steps - w.stepsBefore)
	w.stepsBefore = steps
	w.suspect(took-w.lastTook, ran-w.lastSteps)
	w.lastSteps, w.lastTook = ran, took
	if ran > 0 {
		w.noteBound(took, ran)
	}

	w.cost = min(w.cost-w.cost/costMemory, w.bound())
	spent := w.cost * time.Duration(ran)
	w.rest = took - spent
	w.credit = min(max(w.credit-spent, -w.ration())+w.ration(), 2*w.ration())
}

// suspect raises the cost if an update with more Steps than the last took clearly longer.
func (w *Workload) suspect(longer time.Duration, more int) {
	if more > 0 && longer >= clearDelay {
		w.cost = max(w.cost, longer/time.Duration(more))
	}
}

// noteBound lowers the bound on the cost to what an update with some Steps allows.
func (w *Workload) noteBound(took time.Duration, steps int) {
	if w.updates%boundUpdates == 0 {
		w.bounds[1] = cmp.Or(w.bounds[0], took)
		w.bounds[0] = took
	}
	w.updates++
	if w.bounds[0]*time.Duration(steps) > took {
		w.bounds[0] = took / time.Duration(steps)
	}
}

// bound returns the most that a Step can cost: the cost if nothing else took any time.
func (w *Workload) bound() time.Duration { return min(w.bounds[0], w.bounds[1]) }

// ration returns the time that each update earns. Steps may always take as long
// as the rest of the loop does, and there is always time for one.
func (w *Workload) ration() time.Duration { return max(stepTime, w.rest, w.cost) }

// affords reports whether this update has time for another Step. steps is how many have run in all.
func (w *Workload) affords(steps int64) bool {
	return w.cost*time.Duration(steps-w.stepsBefore+1) <= w.credit
}

// Rested reports whether Steps have lately taken less time than they may.
func (w *Workload) Rested() bool { return w.credit == 2*w.ration() }

// Deepest returns how many ticks, up to most, one correction has the time to run again.
func (w *Workload) Deepest(most int) int {
	if w.cost*time.Duration(most) <= longestCorrection {
		return most
	}
	return max(int(longestCorrection/w.cost), 1)
}

// CatchUp returns the most ticks for an update that is behind. It goes by the
// highest cost that is possible, and so speeds up only as Steps prove cheap.
func (w *Workload) CatchUp(due int) int {
	if w.bound() == 0 {
		return due + 1
	}
	fit := max(catchUpTime, w.rest*3/2) / w.bound()
	return min(max(int(fit), due+1), due+maxCatchUp)
}

// Affords reports whether this update has time to run a new tick. If not, and that
// tick is due, it notes that this machine is slow.
func (d *Driver) Affords(due bool) bool {
	if d.Workload.affords(d.Timeline.Steps) {
		return true
	}
	if due {
		d.Workload.strainedUntil = d.Now() + strainShows
	}
	return false
}

func (w *Workload) strained(now time.Duration) bool { return now < w.strainedUntil }
