package delta

import "encoding/binary"

// maxDepth is how deep a walk follows lists and choices. What lies deeper, and all
// after it, is written out whole.
const maxDepth = 4096

// span is part of an encoding.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// encoding is a state's bytes. Its methods never fail: a value that makes no
// sense runs to the end.
type encoding []byte

func (e encoding) span(start, length int) span { return span{start, start + min(length, len(e)-start)} }

func (e encoding) of(s span) []byte { return e[s.start:s.end] }

func (e encoding) uvarint(at int) (n uint64, end int) {
	if at < len(e) && e[at] < 0x80 {
		return uint64(e[at]), at + 1
	}
	n, read := binary.Uvarint(e[at:])
	if read <= 0 {
		return 0, len(e)
	}
	return n, at + read
}

// count returns how many elements a list has, and where the first starts. It is
// never more than there is room for.
func (e encoding) count(list *shape, at int) (count, first int) {
	n := uint64(list.length)
	if list.kind != array {
		n, at = e.uvarint(at)
	}
	if list.kind >= slice && n > 0 {
		n--
	}
	room := len(e) - at
	if n > uint64(room) || n*uint64(list.elem.size) > uint64(room) {
		return room / list.elem.size, at
	}
	return int(n), at
}

// held returns the shape of what a choice holds, or nil, and where that starts.
func (e encoding) held(choice *shape, at int) (held *shape, start int) {
	n, start := e.uvarint(at)
	if n == 0 || n > uint64(len(choice.parts)) {
		return nil, start
	}
	return choice.parts[n-1], start
}

// skip returns the end of the value that starts at a place.
func (e encoding) skip(s *shape, at, depth int) int {
	switch {
	case !s.varies:
		return e.span(at, s.size).end
	case depth > maxDepth:
		return len(e)
	case s.kind == record:
		for _, part := range s.parts {
			at = e.skip(part, at, depth)
		}
		return at
	case s.kind == choice:
		held, start := e.held(s, at)
		if held == nil {
			return start
		}
		return e.skip(held, start, depth+1)
	}
	count, at := e.count(s, at)
	if !s.elem.varies {
		return at + count*s.elem.size
	}
	for ; count > 0 && at < len(e); count-- {
		at = e.skip(s.elem, at, depth+1)
	}
	return at
}

// elements says where each element of a list in the base lies.
type elements struct {
	count       int
	first, size int     // if all are of one size
	starts      []int32 // or else where each starts, and then where the last ends
}

// elements finds the elements of a list in the base. It takes scratch memory.
func (d *Differ) elements(elem *shape, first, count, depth int) elements {
	if !elem.varies {
		return elements{count: count, first: first, size: elem.size}
	}
	starts := d.scratch.take(count + 1)
	starts[0] = int32(first)
	for i := range count {
		starts[i+1] = int32(d.base.skip(elem, int(starts[i]), depth))
	}
	return elements{count: count, starts: starts}
}

func (l *elements) start(i int) int {
	if l.starts == nil {
		return l.first + i*l.size
	}
	return int(l.starts[i])
}

func (l *elements) at(i int) span { return span{l.start(i), l.start(i + 1)} }

// within returns how many whole elements, from i on, lie in so many bytes, and at most limit.
func (l *elements) within(i, bytes, limit int) (count int) {
	limit = min(limit, l.count-i)
	if l.starts == nil {
		if bytes < l.size {
			return 0
		}
		return min(bytes/l.size, limit)
	}
	for count < limit && int(l.starts[i+count+1]-l.starts[i]) <= bytes {
		count++
	}
	return count
}
