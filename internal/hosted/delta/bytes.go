package delta

// This file compares bytes that have no structure to go by. It looks for anchors,
// which are stretches that both sides share, and overlays what lies between them.

const (
	// anchor is the bytes that must be equal to show where a stretch came from.
	anchor = 2 * word
	// patience is how far a search goes before it indexes the base.
	patience = 64
)

// bytes compares two spans as plain bytes.
func (d *Differ) bytes(base, next span) {
	head := commonPrefix(d.base.of(base), d.next.of(next))
	d.out.same(base.start, next.start, head)
	base.start, next.start = base.start+head, next.start+head
	tail := commonSuffix(d.base.of(base), d.next.of(next))
	base.end, next.end = base.end-tail, next.end-tail

	if min(base.len(), next.len()) < 2*anchor {
		d.out.overlay(base, next)
	} else {
		mark := d.scratch.mark()
		s := stretches{Differ: d, old: base, shift: base.start - next.start, home: base.start - next.start}
		s.run(next)
		d.scratch.release(mark)
	}
	d.out.same(base.end, next.end, tail)
}

// stretches finds where in a span of the base the parts of another came from.
type stretches struct {
	*Differ
	old   span
	shift int // from the next state to the base, at the latest anchor
	home  int // the same at the start, which holds for all that changed in place
	index index
}

func (s *stretches) run(next span) {
	for next.start < next.end {
		at, shift := s.nextAnchor(next)
		if at < next.end {
			at -= commonSuffix(s.base[s.old.start:at+shift], s.next[next.start:at])
		}
		from := min(next.start+s.shift, s.old.end)
		s.out.overlay(span{from, s.old.end}, span{next.start, at})
		if at == next.end {
			return
		}
		length := commonPrefix(s.base[at+shift:s.old.end], s.next[at:next.end])
		s.out.same(at+shift, at, length)
		next.start, s.shift = at+length, shift
	}
}

// nextAnchor returns the place and the shift of an anchor early in a span, or the
// end of the span. Its steps grow, so that bytes which have all changed cost little.
// They stay odd, so that they meet every place that the index holds.
func (s *stretches) nextAnchor(next span) (at, shift int) {
	for at = next.start; at+anchor <= next.end; at += min((at-next.start)/256, 30) | 1 {
		a, b := load(s.next, at), load(s.next, at+word)
		switch {
		case s.holds(at+s.shift, a, b):
			return at, s.shift
		case a == b: // a filler, such as zeros, says nothing of where it came from
			continue
		case s.holds(at+s.home, a, b):
			return at, s.home
		case at-next.start < patience && s.index == nil:
			continue
		}
		for _, from := range s.candidates(a, b) {
			if s.holds(int(from), a, b) {
				return at, int(from) - at
			}
		}
	}
	return next.end, s.shift
}

// holds reports whether the base has two words at a place.
func (s *stretches) holds(at int, a, b uint64) bool {
	return at >= s.old.start && at+anchor <= s.old.end && load(s.base, at) == a && load(s.base, at+word) == b
}

// candidates returns the places in the base that may hold two words. Its first
// call indexes the span, at the start of every anchor's length.
func (s *stretches) candidates(a, b uint64) []int32 {
	if s.index == nil {
		s.index = s.scratch.newIndex(s.old.len() / anchor)
		for at := s.old.start; at+anchor <= s.old.end; at += anchor {
			s.index.add(mix(load(s.base, at), load(s.base, at+word)), at)
		}
	}
	return s.index.bucket(mix(a, b))
}

func mix(a, b uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x := a*odd + b
	return (x ^ x>>32) * odd
}
