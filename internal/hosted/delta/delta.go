// Package delta describes one encoded state by how it differs from another.
//
// The size of a patch follows what changed, wherever in the state that lies. A
// [Differ] walks both encodings by their schema, so a slice that grows does not
// displace the fields after it. It pairs the entries of maps by key, and the
// elements of slices, pools and arrays by likeness, so they may also come, go and
// move. Strings, marshaled types, lists of plain numbers and structures of linked
// pointers are compared as bytes, in which stretches may move as well.
//
// The schema only guides the search. A patch is a list of edits to bytes, so
// [Apply] needs no schema, and any two byte strings have a correct patch.
//
// A patch starts with a varint: the length of the result, less that of the base.
// Each edit is then two uvarints. The first is how many bytes to copy from the
// base, at a cursor that starts at 0. The second is n<<2 | op:
//
//	op 0   n bytes follow, which are written
//	op 1   n zeros are written
//	op 2   the cursor moves n bytes on
//	op 3   the cursor moves n bytes back
//
// Copying and writing both advance the cursor. What the result lacks after the
// last edit is copied from the cursor.
package delta

import "github.com/instep-netcode/instep/state"

// effort bounds the work of a Diff, as a multiple of the bytes that it is given.
// Only lists inside lists, dozens deep, use it up. What is left is then compared in place.
const effort = 32

// Differ makes the patches of one type of state. It keeps its scratch memory, so
// it stops allocating once it has seen the largest state. One goroutine at a time
// may use it.
type Differ struct {
	root       *shape
	base, next encoding
	out        editor
	scratch    scratch
	fuel       int64 // the bytes of nested elements that may still be walked
}

// New returns a Differ for the encodings that a schema describes.
func New(schema *state.Schema) *Differ {
	return &Differ{root: shapeOf(schema)}
}

// Diff appends to buf the patch that turns base into next. Both must be under
// 2 GiB. The base may be empty, for a receiver that has nothing yet.
func (d *Differ) Diff(buf, base, next []byte) []byte {
	d.base, d.next, d.fuel = base, next, effort*(int64(len(base))+int64(len(next)))
	d.out = newEditor(buf, base, next)
	if d.root == nil {
		d.bytes(span{0, len(base)}, span{0, len(next)})
	} else if len(base) > 0 {
		d.value(d.root, 0, 0, 0)
	}
	buf = d.out.finish()
	d.base, d.next, d.out = nil, nil, editor{}
	return buf
}

// value compares the values that start at b in the base and at n in the next
// state, and returns where they end.
func (d *Differ) value(s *shape, b, n, depth int) (baseEnd, nextEnd int) {
	if depth > maxDepth {
		return len(d.base), len(d.next)
	}
	switch s.kind {
	case flat:
		base, next := d.base.span(b, s.size), d.next.span(n, s.size)
		d.out.overlay(base, next)
		return base.end, next.end
	case record:
		for _, part := range s.parts {
			b, n = d.value(part, b, n, depth)
		}
		return b, n
	case choice:
		return d.choice(s, b, n, depth+1)
	default:
		return d.list(s, b, n, depth+1)
	}
}

// choice compares two pointers or interfaces. What they hold is alike only if it
// is of one type. A linked one is compared as bytes, because a link that comes or
// goes moves all the later ones to another depth.
func (d *Differ) choice(s *shape, b, n, depth int) (baseEnd, nextEnd int) {
	if s.linked {
		baseEnd, nextEnd = d.base.skip(s, b, depth-1), d.next.skip(s, n, depth-1)
		d.bytes(span{b, baseEnd}, span{n, nextEnd})
		return baseEnd, nextEnd
	}
	was, baseHeld := d.base.held(s, b)
	is, nextHeld := d.next.held(s, n)
	d.out.overlay(span{b, baseHeld}, span{n, nextHeld})
	if was == is && is != nil {
		return d.value(is, baseHeld, nextHeld, depth)
	}
	return d.base.skip(s, b, depth-1), d.next.skip(s, n, depth-1)
}

// list compares two strings, arrays, slices or maps.
func (d *Differ) list(s *shape, b, n, depth int) (baseEnd, nextEnd int) {
	had, baseFirst := d.base.count(s, b)
	has, nextFirst := d.next.count(s, n)
	d.out.overlay(span{b, baseFirst}, span{n, nextFirst})
	if s.ofNumbers() {
		base, next := d.base.span(baseFirst, had*s.elem.size), d.next.span(nextFirst, has*s.elem.size)
		d.bytes(base, next)
		return base.end, next.end
	}
	if had == 0 || has == 0 {
		return d.base.skip(s, b, depth-1), d.next.skip(s, n, depth-1)
	}
	mark := d.scratch.mark()
	p := pairing{Differ: d, list: s, depth: depth, old: d.elements(s.elem, baseFirst, had, depth), count: has}
	nextEnd = p.run(nextFirst)
	baseEnd = p.old.start(had)
	d.scratch.release(mark)
	return baseEnd, nextEnd
}

// pair compares two elements whose ends are known.
func (d *Differ) pair(s *shape, base, next span, depth int) {
	if s.kind == flat {
		d.out.overlay(base, next)
		return
	}
	d.fuel -= int64(base.len()) + int64(next.len())
	if d.fuel < 0 {
		d.out.overlay(base, next)
		return
	}
	d.value(s, base.start, next.start, depth)
}
