package desync

import "github.com/instep-netcode/instep/fixed"

const (
	// checkCost is how many ticks the scout plays in the time that it takes to check one.
	checkCost = 5

	afterLead     = 60        // ticks that a checked match goes on for, so that consequences show
	firstPatience = 1 << 20   // steps without an event before the first scout is replaced
	maxKeptBytes  = 256 << 20 // that one scout may keep
)

// grains are how coarsely one scout after another cuts the state into cells.
var grains = []int{2, 1, 3, 0}

// explorer plays the runs that build on each other. A scout finds the way to new
// states, and the explorer checks those matches from tick 0, like any other. So
// a failure never rests on a kept state, and a replay repeats it.
type explorer[I any] struct {
	*tester[I]
	scout        *scout[I]
	scouts, runs int
	credit       int // ticks that may be checked; a long match leaves a debt
	patience     int
}

// explores reports whether a run is the explorer's. The first are blind, which
// shows what is easy to reach, and some later ones are, for their variety.
func (t *tester[I]) explores(run int) bool {
	const blindFirst, blindEvery = 20, 16
	return t.Bot == nil && run >= max(blindFirst, t.NetworkRuns) && run%blindEvery != 0
}

// run explores a little further. If it finds a failure, s is the match.
func (e *explorer[I]) run(s *script[I], r *fixed.Rand) *failure {
	e.renewScout(r)
	e.runs++
	// The run must take no longer than a blind one, and the rest of that time is left
	// for keeping states. Half of the budget goes to checks while there are new
	// events to check, and otherwise an eighth.
	budget := e.Ticks * 3 / 5
	checked := max(1, budget/8)
	if e.scout.hasEvents() {
		checked = max(1, budget/2)
	}
	e.credit += checked
	// A short test cannot afford to check long matches.
	horizon := min(e.longest, e.Ticks*(1+e.runs/4))
	if suspect := e.scout.roam(checkCost*max(1, budget-checked), horizon, r); suspect != nil {
		e.spell(s, e.scout.match, suspect)
		e.credit -= s.ticks()
		return e.recheck(s)
	}
	for e.credit > 0 {
		if f := e.checkLead(s, e.scout.lead(), horizon, r); f != nil {
			return f
		}
	}
	return nil
}

// renewScout begins a match with another seed if the scout is stuck or full. Each scout gets longer than the last.
func (e *explorer[I]) renewScout(r *fixed.Rand) {
	if s := e.scout; s == nil || s.keptBytes > maxKeptBytes || s.steps-s.lastEvent > max(e.patience, s.lastEvent) {
		e.scout = e.newScout(grains[e.scouts%len(grains)], r)
		e.scouts++
		e.patience = max(firstPatience, e.patience+e.patience/2)
	}
}

func (e *explorer[I]) checkLead(s *script[I], lead *move[I], horizon int, r *fixed.Rand) *failure {
	for m := lead; m != nil && !m.checked; m = m.previous {
		m.checked = true
	}
	last := lead
	for last.end < lead.end+afterLead {
		last = e.nextMove(last, habits{hold: 8}, r)
	}
	e.spell(s, e.scout.match, last)
	s.cut(horizon)
	f := e.checkAll(s, nil, r)
	e.credit -= s.ticks()
	e.reach.add(s.ticks())
	if f == nil && lead.state != nil && (e.trace.ticks() < lead.end || e.trace.hash(lead.end-1) != lead.hash) {
		// The scout got another result from the same inputs, so look harder.
		e.credit -= recheckRounds * s.ticks()
		return e.recheck(s)
	}
	return f
}
