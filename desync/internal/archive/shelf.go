package archive

import "github.com/instep-netcode/instep/fixed"

// usage counts how often something has been tried or come across.
type usage struct{ uses int }

func (u *usage) used() *usage { return u }

type usable interface{ used() *usage }

// pickFresh draws a few items, every other one from among the newest, and
// returns the least used. That counts as a use.
func pickFresh[T usable](items []T, draws int, r *fixed.Rand) T {
	const newest = 8
	best := items[r.IntN(len(items))]
	for draw := 1; draw < draws; draw++ {
		among := len(items)
		if draw%2 == 1 {
			among = min(among, newest)
		}
		if other := items[len(items)-1-r.IntN(among)]; other.used().uses < best.used().uses {
			best = other
		}
	}
	best.used().uses++
	return best
}

// shelf holds items in groups, and draws a group before it draws an item. So a
// part of the state that yields novelty without end, such as a score, gets one
// group's share of the effort and no more.
type shelf[K comparable, T usable] struct {
	groups []*group[T]
	byKey  map[K]*group[T]
}

type group[T usable] struct {
	usage
	items []T
}

// add puts an item in a group, which keeps only its newest.
func (s *shelf[K, T]) add(key K, item T, most int) {
	g := s.byKey[key]
	if g == nil {
		if s.byKey == nil {
			s.byKey = map[K]*group[T]{}
		}
		g = new(group[T])
		s.byKey[key], s.groups = g, append(s.groups, g)
	}
	g.items = append(g.items[max(0, len(g.items)+1-most):], item)
}

// itemDraws is how many items of a group compete to be picked.
const itemDraws = 6

// pickEvenly returns an item of a shelf that is not empty. All groups get the same share.
func (s *shelf[K, T]) pickEvenly(r *fixed.Rand) T {
	return pickFresh(pickFresh(s.groups, 2, r).items, itemDraws, r)
}

// pickBySize is pickEvenly with shares that grow with the square root of a
// group's size, since a map needs more tries than a button does.
func (s *shelf[K, T]) pickBySize(r *fixed.Rand) T {
	const groupDraws = 16
	best := s.groups[r.IntN(len(s.groups))]
	for range groupDraws - 1 {
		g := s.groups[r.IntN(len(s.groups))]
		if square(g.uses+1)*int64(len(best.items)) < square(best.uses+1)*int64(len(g.items)) {
			best = g
		}
	}
	best.uses++
	return pickFresh(best.items, itemDraws, r)
}

func square(n int) int64 { return int64(n) * int64(n) }
