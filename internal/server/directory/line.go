package directory

import (
	"cmp"
	"slices"
	"sort"
)

// maxPassed is how many parties of a line one party looks past, whose windows are too
// narrow for it. It bounds a round's work. Those further off still find that party
// from their own side, or when the nearer ones have gone.
const maxPassed = 16

// shape is what decides which parties add up to a match.
type shape struct{ players, least, most int }

// meets reports whether parties of two shapes can be in one match.
func (s shape) meets(other shape) bool {
	return max(s.least, other.least, s.players+other.players) <= min(s.most, other.most)
}

// line is the parties of one pool that have one shape. Keeping shapes apart means that
// no number of parties who cannot play with someone hides one who can.
type line struct {
	shape
	parties []*party // by rating, then by wait

	// For each position, one further up or down with only taken parties between. It is
	// the position itself while its party is free.
	up, down []int
}

// close ends the adding of parties.
func (l *line) close() {
	slices.SortFunc(l.parties, func(a, b *party) int {
		return cmp.Or(cmp.Compare(a.rating, b.rating), cmp.Compare(a.turn, b.turn))
	})
	l.up = make([]int, len(l.parties))
	for i, p := range l.parties {
		p.position, l.up[i] = i, i
	}
	l.down = slices.Clone(l.up)
}

func (l *line) take(p *party) {
	l.up[p.position], l.down[p.position] = p.position+1, p.position-1
}

func (l *line) taken(p *party) bool { return l.up[p.position] != p.position }

// skip follows jumps from a position to the first free party, or off the end. It
// shortens the way for the next time.
func skip(jumps []int, from int) int {
	to := from
	for to >= 0 && to < len(jumps) && jumps[to] != to {
		to = jumps[to]
	}
	for from != to {
		from, jumps[from] = jumps[from], to
	}
	return to
}

// appendNearest appends the free parties whose ratings are nearest to that of first,
// as many as could be in a match with it.
func (l *line) appendNearest(found []*party, first *party) []*party {
	above := sort.Search(len(l.parties), func(i int) bool { return l.parties[i].rating >= first.rating })
	below := above - 1
	wanted := (min(l.most, first.line.most) - first.players) / l.players
	for passed := 0; wanted > 0 && passed < maxPassed; {
		above, below = skip(l.up, above), skip(l.down, below)
		var next *party
		switch {
		case above < len(l.parties) && (below < 0 || nearer(first, l.parties[above], l.parties[below]) < 0):
			next = l.parties[above]
			above++
		case below >= 0:
			next = l.parties[below]
			below--
		}
		if next == nil || distance(first, next) > first.window {
			break
		}
		if next != first && distance(first, next) <= next.window {
			found = append(found, next)
			wanted--
		} else {
			passed++
		}
	}
	return found
}

func distance(a, b *party) float64 { return max(a.rating-b.rating, b.rating-a.rating) }

// nearer orders two parties as company for first: by rating, then by wait.
func nearer(first, a, b *party) int {
	return cmp.Or(cmp.Compare(distance(first, a), distance(first, b)), cmp.Compare(a.turn, b.turn))
}
