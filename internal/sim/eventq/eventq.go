// Package eventq holds a session's events until the game reads them.
package eventq

import (
	"slices"

	"github.com/instep-netcode/instep"
)

// Max is the most events that wait. A game that never reads them loses the
// oldest, not its memory.
const Max = 1 << 16

// Queue is first in, first out.
type Queue struct {
	events []instep.Event
	next   int
}

// Push adds an event.
func (q *Queue) Push(e instep.Event) {
	if len(q.events) == Max {
		q.events, q.next = slices.Delete(q.events, 0, max(q.next, Max/4)), 0
	}
	q.events = append(q.events, e)
}

// Pop removes the oldest event, if there is one.
func (q *Queue) Pop() (instep.Event, bool) {
	if q.next == len(q.events) {
		q.events, q.next = q.events[:0], 0
		return nil, false
	}
	e := q.events[q.next]
	q.events[q.next] = nil
	q.next++
	return e, true
}

// Drain is an iterator that pops events.
func (q *Queue) Drain(yield func(instep.Event) bool) {
	for {
		if e, ok := q.Pop(); !ok || !yield(e) {
			return
		}
	}
}
