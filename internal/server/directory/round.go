package directory

import (
	"slices"
	"time"
)

// MaxShapes is how many combinations of party size, least and most players one pool
// matches at a time. Parties of a further one wait until an older one has gone.
const MaxShapes = 64

// round makes matches of the searches that wait at one moment.
//
// Each party takes a turn, the one that has waited longest first. It looks for a match
// of the most players that it allows, and once it settles, for the largest that there
// is. Nobody gets a number of players or a rating that they did not allow.
type round struct {
	now   time.Time
	pools map[string][]*line

	// These are reused from turn to turn.
	company []*party
	sums    []uint64
}

// matches returns the searches of each match that can be made now. It takes searches
// in order of their wait.
func matches(now time.Time, searches []*Search) (made [][]*Search) {
	r := round{now: now, pools: map[string][]*line{}}
	all := parties(now, searches)
	r.lineUp(all)
	for _, first := range all {
		if first.line == nil || first.line.taken(first) {
			continue
		}
		var match []*Search
		for _, p := range r.turn(first) {
			p.line.take(p)
			match = append(match, p.searches...)
		}
		if match != nil {
			made = append(made, match)
		}
	}
	return made
}

func (r *round) lineUp(all []*party) {
	for _, p := range all {
		terms := p.terms()
		lines, own := r.pools[terms.Pool], shape{p.players, terms.Least, terms.Most}
		i := slices.IndexFunc(lines, func(l *line) bool { return l.shape == own })
		switch {
		case i >= 0:
			p.line = lines[i]
		case len(lines) < MaxShapes:
			p.line = &line{shape: own}
			r.pools[terms.Pool] = append(lines, p.line)
		default:
			continue
		}
		p.line.parties = append(p.line.parties, p)
	}
	for _, lines := range r.pools {
		for _, l := range lines {
			l.close()
		}
	}
}

// turn returns the parties of the best match for first, or nil.
func (r *round) turn(first *party) []*party {
	terms := first.terms()
	r.company = r.company[:0]
	for _, l := range r.pools[terms.Pool] {
		if l.meets(first.line.shape) {
			r.company = l.appendNearest(r.company, first)
		}
	}
	slices.SortFunc(r.company, func(a, b *party) int { return nearer(first, a, b) })

	available := first.players
	for _, p := range r.company {
		available += p.players
	}
	least := terms.Most
	if r.now.UnixMilli() >= terms.Settles {
		least = max(terms.Least, first.players)
	}
	for size := min(terms.Most, available); size >= least; size-- {
		if match := r.fill(first, size); match != nil {
			return match
		}
	}
	return nil
}

// fill returns first and the best of its company that make exactly size players, or nil.
func (r *round) fill(first *party, size int) []*party {
	allows := func(p *party) bool { return p.line.least <= size && size <= p.line.most }

	// Bit n of sums[i] says that some of the company from i on add up to n players. So
	// a party is passed over if it would leave a gap that the rest cannot fill.
	r.sums = slices.Grow(r.sums[:0], len(r.company)+1)[:len(r.company)+1]
	r.sums[len(r.company)] = 1
	for i, p := range slices.Backward(r.company) {
		r.sums[i] = r.sums[i+1]
		if allows(p) {
			r.sums[i] |= r.sums[i+1] << p.players
		}
	}
	fills := func(from, gap int) bool { return gap >= 0 && r.sums[from]>>gap&1 == 1 }

	gap := size - first.players
	if !fills(0, gap) {
		return nil
	}
	match, ratings := []*party{first}, first.spread()
	for i, p := range r.company {
		wider, within := ratings.with(p)
		if within && allows(p) && fills(i+1, gap-p.players) {
			match, ratings, gap = append(match, p), wider, gap-p.players
		}
	}
	if gap > 0 {
		return nil
	}
	return match
}
