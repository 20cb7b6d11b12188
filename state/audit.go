package state

import (
	"reflect"
	"slices"
)

// ValueError says why a value cannot be saved, although its type can be state.
type ValueError struct {
	Path   string // such as "World.Orcs[3].Target"
	Reason string // what is wrong, and the way out
}

func (e *ValueError) Error() string { return "state: " + e.Path + " " + e.Reason }

// verdict is what an audit finds in a value that holds pointers or interfaces.
type verdict uint8

const (
	apart         verdict = iota // no two parts share memory
	slicesOverlap                // which is allowed
	faulty                       // findFault says why
)

// auditor checks the pointers and interfaces of a value before each time that it
// is read. It knows no paths, so that it is quick and allocates nothing.
type auditor struct {
	separator
	faulty    bool
	lookAfter int // claims that may be found before they are searched for a shared pointer
}

func (p *plan) mustBeSound(v addr) {
	if p.auditors != nil {
		p.panicIfFaulty(v)
	}
}

func (p *plan) panicIfFaulty(v addr) {
	if p.audit(v) == faulty {
		panic(findFault(v.value(p.typ)))
	}
}

func (p *plan) audit(v addr) verdict {
	a := p.auditors.Get().(*auditor)
	defer p.auditors.Put(a)
	a.found, a.faulty, a.lookAfter = a.found[:0], false, 2*len(a.apart)+maxValueDepth
	a.claim(v, p.size, nil, nil)
	a.walk(p, v, 1, 0)
	switch {
	case a.faulty:
		return faulty
	case !a.suspect():
		a.remember()
		return apart
	case a.pointerShared():
		return faulty
	}
	return slicesOverlap
}

func (a *auditor) claim(start addr, size int, p *plan, slice *header) {
	if size > 0 {
		a.found = append(a.found, claim{span: span{start.number(), start.number() + uintptr(size)}, plan: p, slice: slice})
	}
	// Shared pointers can make the number of paths through a value astronomical.
	if len(a.found) > a.lookAfter {
		a.faulty = a.faulty || a.pointerShared()
		a.lookAfter *= 2
	}
}

// pointerShared reports whether what any pointer leads to overlaps another claim.
func (a *auditor) pointerShared() bool {
	a.changed = append(a.changed[:0], a.found...)
	slices.SortFunc(a.changed, byStart)
	var taken, takenByPointers uintptr
	for _, c := range a.changed {
		if c.start < takenByPointers || c.ofPointer() && c.start < taken {
			return true
		}
		taken = max(taken, c.end)
		if c.ofPointer() {
			takenByPointers = c.end
		}
	}
	return false
}

// walk visits count consecutive values.
func (a *auditor) walk(p *plan, first addr, count, depth int) {
	a.faulty = a.faulty || depth > maxValueDepth
	for j := range p.copy {
		s := &p.copy[j]
		for i := 0; i < count && s.op != opRun && !a.faulty; i++ {
			a.part(s, first.add(i*p.size+s.offset), depth)
		}
	}
}

func (a *auditor) part(s *step, v addr, depth int) {
	switch p := s.plan; s.op {
	case opArray:
		a.walk(p, v, s.n, depth)
	case opSlice:
		h := v.slice()
		a.claim(h.data, h.cap*p.elem.size, p, h)
		if h.len > 0 {
			a.walk(p.elem, h.data, h.len, depth+1)
		}
	case opPointer:
		if pointer := *v.link(); !pointer.isNil() {
			a.claim(pointer, p.elem.size, p, nil)
			a.walk(p.elem, pointer, 1, depth+1)
		}
	case opInterface:
		if held, _ := p.variantIn(v.iface()); held != nil {
			a.walk(held.plan, held.in(v.iface()), 1, depth+1)
		} else if !v.iface().typ.isNil() {
			a.faulty = true
		}
	case opMap:
		if m := v.value(p.typ); !p.elem.plain && m.Len() > 0 {
			a.mapValues(p.elem, m, depth+1)
		}
	}
}

func (a *auditor) mapValues(p *plan, m reflect.Value, depth int) {
	value := reflect.New(p.typ)
	var entries reflect.MapIter
	for entries.Reset(m); entries.Next() && !a.faulty; {
		value.Elem().SetIterValue(&entries)
		a.walk(p, target(value), 1, depth)
	}
}

// findFault names what an audit has found faulty.
func findFault(v reflect.Value) *ValueError {
	root := path(rootName(v.Type()))
	f := aliasFinder{seen: map[visit]bool{}}
	f.note(root, extent(v.Addr().Pointer(), 1, v.Type()), reflect.Struct, true)
	f.walk(root, v, true)
	if f.fault != nil {
		return f.fault
	}
	// Of all shared pointers, the one that comes first in the value is named.
	var pointer, other region
	holder := string(root)
	for a, b := range f.overlapping {
		if a.written && a.kind == b.kind {
			holder = b.at
		}
		if a.kind == reflect.Pointer && (b.kind != reflect.Pointer || a.order > b.order) {
			a, b = b, a
		}
		if b.kind == reflect.Pointer && a.written && (pointer.order == 0 || b.order < pointer.order) {
			pointer, other = b, a
		}
	}
	const advice = ", so a saved copy would hold that value twice; give it one owner, and refer to it elsewhere by an index or a state.Handle"
	switch {
	case pointer.order == 0:
		return &ValueError{holder, "holds owned pointers, but shares its memory with another slice or map; give each its own copy of them"}
	case other.kind == reflect.Pointer && isInside(pointer.at, other.at), other.kind == reflect.Struct && other.span == pointer.span:
		return &ValueError{pointer.at, "points back to " + other.at + ", in a cycle; refer to that by an index or a state.Handle"}
	case other.kind == reflect.Pointer:
		return &ValueError{pointer.at, "points to the same memory as " + other.at + advice}
	}
	return &ValueError{pointer.at, "points into " + other.at + advice}
}

// isInside reports whether the path inner leads through the path outer.
func isInside(inner, outer string) bool {
	return len(inner) > len(outer) && inner[:len(outer)] == outer && (inner[len(outer)] == '.' || inner[len(outer)] == '[')
}
