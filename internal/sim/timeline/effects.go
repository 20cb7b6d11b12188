package timeline

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim/eventq"
)

// revise tells the game how a tick's effects differ from those of its last run,
// and returns the new ones in the memory of the old. Equal effects pair off one
// by one, so that two like sparks stay two.
func revise(old, next []instep.AnyEffect, events *eventq.Queue) []instep.AnyEffect {
	var fresh []instep.AnyEffect
	unmatched := old
	if len(old) == 0 {
		fresh = next
	} else {
		for _, e := range next {
			if i := slices.Index(unmatched, e); i < 0 {
				fresh = append(fresh, e)
			} else {
				copy(unmatched[1:], unmatched[:i])
				unmatched = unmatched[1:]
			}
		}
	}
	for _, e := range unmatched {
		events.Push(e.With(instep.Cancelled))
	}
	for _, e := range fresh {
		events.Push(e)
	}
	clear(old)
	return append(old[:0], next...)
}

// confirm tells the game that a tick's effects did happen, and empties them.
func confirm(effects []instep.AnyEffect, events *eventq.Queue) []instep.AnyEffect {
	for _, e := range effects {
		events.Push(e.With(instep.Confirmed))
	}
	clear(effects)
	return effects[:0]
}
