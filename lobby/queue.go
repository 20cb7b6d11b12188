package lobby

import "slices"

// maxEvents is the most events that wait. A game that never reads them loses the
// oldest, not its memory.
const maxEvents = 4096

// queue holds events until the game reads them.
type queue []Event

func (q *queue) push(e Event) { *q = append((*q)[max(0, len(*q)+1-maxEvents):], e) }

// pushChanged adds a Changed, unless one waits already.
func (q *queue) pushChanged() {
	if !q.has(is[Changed]) {
		q.push(Changed{})
	}
}

func (q *queue) drain(yield func(Event) bool) {
	for len(*q) > 0 {
		e := (*q)[0]
		(*q)[0], *q = nil, (*q)[1:]
		if !yield(e) {
			return
		}
	}
}

func is[E Event](e Event) bool {
	_, ok := e.(E)
	return ok
}

func (q *queue) has(such func(Event) bool) bool { return slices.ContainsFunc(*q, such) }
