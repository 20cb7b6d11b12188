package state

import (
	"cmp"
	"slices"
)

// span is a range of addresses.
type span struct{ start, end uintptr }

// spanOf covers a slice's capacity, since that is where append writes.
func spanOf(h *header, elemSize int) span {
	return span{h.data.number(), h.data.number() + uintptr(h.cap*elemSize)}
}

func (s span) overlaps(t span) bool { return s.start < t.end && t.start < s.end }

// separator gives each slice of a value memory of its own, so that a restore
// can write to one without changing another. Maps need none: see fillMap.
type separator struct {
	root    span // the value itself, whose arrays a slice may point into
	found   []claim
	apart   []span  // the last call's findings, in order; no two overlap
	changed []claim // those of found that are not in the same place in apart
}

// claim is the memory of a slice, of what an owned pointer leads to, or of the value itself.
// A fifth word would keep it out of registers, and slow every restore.
type claim struct {
	span
	plan  *plan   // of the slice or the pointer
	slice *header // nil unless it is a slice's
}

func (c claim) ofPointer() bool { return c.plan != nil && c.slice == nil }

func (s *separator) separate(p *plan, v addr) {
	s.root = span{v.number(), v.number() + uintptr(p.size)}
	for {
		s.found = s.found[:0]
		s.collect(p, v, 1, 0)
		if !s.suspect() {
			break
		}
		// A detached slice still shares its elements' slices, hence the loop.
		slices.SortFunc(s.found, byStart)
		var taken uintptr
		for _, c := range s.found {
			if c.start < taken {
				detach(c.plan, c.slice)
			} else {
				taken = c.end
			}
		}
	}
	s.remember()
}

// remember keeps what was found, which must be apart, for the next call of suspect.
func (s *separator) remember() {
	s.apart = s.apart[:0]
	for _, c := range s.found {
		s.apart = append(s.apart, c.span)
	}
}

func byStart(a, b claim) int { return cmp.Compare(a.start, b.start) }

// suspect reports whether any two slices overlap. Most have not moved since the
// last call, so it sorts only the rest.
func (s *separator) suspect() bool {
	same := func(i int) bool { return i < len(s.apart) && s.apart[i] == s.found[i].span }
	s.changed = s.changed[:0]
	for i, c := range s.found {
		if !same(i) {
			s.changed = append(s.changed, c)
		}
	}
	if len(s.changed) == 0 {
		return false
	}
	slices.SortFunc(s.changed, byStart)
	for i, c := range s.changed[1:] {
		if c.overlaps(s.changed[i].span) {
			return true
		}
	}
	for i, c := range s.found {
		if same(i) && hits(s.changed, c.span) {
			return true
		}
	}
	return false
}

// hits reports whether s overlaps any of claims, which are sorted and apart.
func hits(claims []claim, s span) bool {
	for len(claims) > 0 {
		switch mid := len(claims) / 2; {
		case claims[mid].end <= s.start:
			claims = claims[mid+1:]
		case claims[mid].start >= s.end:
			claims = claims[:mid]
		default:
			return true
		}
	}
	return false
}

func (s *separator) collect(p *plan, v addr, count, depth int) {
	if depth > maxValueDepth {
		tooDeep(p)
	}
	for _, step := range p.copy {
		for i := 0; i < count && (step.op == opArray || step.op == opSlice); i++ {
			at := v.add(i*p.size + step.offset)
			if step.op == opArray {
				s.collect(step.plan, at, step.n, depth)
				continue
			}
			h, elem := at.slice(), step.plan.elem
			if s.root.overlaps(spanOf(h, elem.size)) {
				detach(step.plan, h)
			}
			if h.cap*elem.size > 0 {
				s.found = append(s.found, claim{span: spanOf(h, elem.size), plan: step.plan, slice: h})
			}
			if !elem.plain && h.len > 0 {
				s.collect(elem, h.data, h.len, depth+1)
			}
		}
	}
}
