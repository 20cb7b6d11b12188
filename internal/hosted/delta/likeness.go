package delta

// This file pairs the elements of lists that have no keys. An element that moved
// may also have changed, as bullets do when the first of them is spent. So the sign
// of a move is an element that differs from the expected one by more than others
// have, and its partner is the candidate from which the fewest bytes differ.

const (
	// Candidates are judged on at least shortestProbe bytes, which take in the
	// elements after a small one, and on at most longestProbe.
	shortestProbe, longestProbe = 64, 1024
	// nearby is how many elements to either side every search tries. Each search
	// that fails makes the next go four times as far, while there is credit.
	nearby = 3
	// searchEvery is how many changed elements may pass without a search. It finds
	// a move whose differences have come to look usual.
	searchEvery = 32
	// indexAfter is how many elements are worth indexing for one differing byte.
	indexAfter = 16
)

// likeness is what a pairing has learnt of its list.
type likeness struct {
	usual     int // the running mean of the bytes that differ in a changed element, times 16
	differing int // all of those so far
	changed   int // elements
	failures  int // searches in a row that found nothing better
	spent     int // candidates tried beyond the nearby ones
	shift     int // the partner's place less the element's, before the latest move
}

// mostAlike returns the element of the base that one most likely came from.
func (p *pairing) mostAlike(element span) int {
	l := &p.likeness
	partner := min(p.expected, p.old.count-1)
	differing := distance(p.base.of(p.old.at(partner)), p.next.of(element))
	l.changed++
	l.differing += differing

	unusual := int64(differing)*16 > int64(l.usual)*5/4+16
	if !unusual {
		l.failures = 0
	}
	if (unusual || l.changed%searchEvery == 0) && !p.changedInPlace(partner, element, differing) {
		if better := p.search(partner, element); better != partner {
			l.shift, l.failures = partner-p.at, 0
			partner, differing = better, distance(p.base.of(p.old.at(better)), p.next.of(element))
		} else if unusual {
			l.failures++
		}
	}
	l.usual += (min(differing, 1<<20)*16 - l.usual) / 4
	return partner
}

// changedInPlace reports whether a change is small, and followed by what followed before.
func (p *pairing) changedInPlace(partner int, element span, differing int) bool {
	if differing > shortestProbe || partner+1 >= p.old.count {
		return false
	}
	following := p.base.of(p.old.at(partner + 1))
	following = following[:min(len(following), longestProbe)]
	return commonPrefix(following, p.next[element.end:]) == len(following)
}

// search returns a better partner for an element than the expected one, or else that.
func (p *pairing) search(expected int, element span) int {
	l := &p.likeness
	probe := p.next.of(p.next.span(element.start, min(max(element.len(), shortestProbe), longestProbe)))
	score := func(i int) int { return distance(p.base[p.old.start(i):], probe) }

	// A move costs an edit, and the best of many candidates looks good by chance.
	best, least := expected, score(expected)*7/8-1
	try := func(i int) {
		if least > 0 && i >= 0 && i < p.old.count {
			if s := score(i); s < least {
				best, least = i, s
			}
		}
	}
	try(p.at + l.shift)               // back in line, after an element that came from elsewhere
	try(p.old.count - p.count + p.at) // in line with the end
	reach := nearby
	if credit := p.old.count/2 + 64 - l.spent; l.failures > 0 && credit > 0 {
		reach = min(nearby<<(2*min(l.failures, 8)), credit, p.old.count)
		l.spent += reach
	}
	for step := 1; step <= reach; step++ {
		try(expected + step)
		try(expected - step)
	}
	for step := 1; step <= nearby; step++ {
		try(p.old.count - step) // a removal often fills its gap with the last
	}

	if least > 0 && l.differing >= p.old.count/indexAfter && distance(p.base.of(p.old.at(best)), p.next.of(element)) > 0 {
		if twin, ok := p.lookUp(p.next.of(element)); ok {
			return twin
		}
	}
	return best
}
