package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/instep-netcode/instep/internal/registry"
)

// Aliases lists up to [MaxDifferences] pairs of paths that share memory, which no
// saved copy of v would. The first of a pair is a slice, map or pointer of the state;
// a slice's spare capacity counts. The second is another, or an array, or something in or
// behind a tagged field, as level data is. It is slow, and meant for tests.
// It reads all that tagged fields lead to, so nothing may be writing there.
func (v Value) Aliases() [][2]string {
	f := aliasFinder{seen: map[visit]bool{}}
	f.walk(nil, v.at.value(v.plan.typ), true)
	// Tagged fields come last, so that one that points back into the state finds it seen.
	for _, tagged := range f.tagged {
		f.owner = tagged.owner
		f.walk(path(tagged.at), tagged.value, false)
	}

	var pairs [][2]string
	for a, b := range f.overlapping {
		if first, second, ok := aliased(a, b); ok {
			pairs = append(pairs, [2]string{first.at, second.at})
		}
		if len(pairs) == MaxDifferences {
			break
		}
	}
	slices.SortFunc(pairs, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// overlapping yields each pair of regions that overlap.
func (f *aliasFinder) overlapping(yield func(a, b region) bool) {
	slices.SortStableFunc(f.regions, func(a, b region) int { return cmp.Compare(a.start, b.start) })
	var reach []region // the earlier regions that extend to the current one
	for _, b := range f.regions {
		reach = slices.DeleteFunc(reach, func(a region) bool { return a.end <= b.start })
		for _, a := range reach {
			if !yield(a, b) {
				return
			}
		}
		reach = append(reach, b)
	}
}

// region is the memory of a slice, map or array, or what a pointer leads to.
type region struct {
	span
	at      string
	order   int // of discovery
	kind    reflect.Kind
	written bool // it is a slice, map or pointer of the state
	owner   int  // for an array, the order of the slice or pointer that it lies in
}

// aliased orders two overlapping regions, and reports whether that is a fault.
func aliased(a, b region) (first, second region, ok bool) {
	if !a.written || b.written && b.order < a.order {
		a, b = b, a
	}
	return a, b, a.written && b.owner != a.order
}

type visit struct {
	span
	typ reflect.Type
}

type aliasFinder struct {
	regions []region
	seen    map[visit]bool
	tagged  []place
	owner   int         // the order of the slice or pointer being walked
	depth   int         // of the indirect values of the state that are being walked
	fault   *ValueError // the first unregistered type, or nesting too deep
}

type place struct {
	at    string
	value reflect.Value
	owner int
}

func (f *aliasFinder) note(at path, s span, k reflect.Kind, written bool) {
	r := region{span: s, at: string(at), order: len(f.regions) + 1, kind: k, written: written}
	if k == reflect.Array {
		r.owner = f.owner
	}
	if s.start < s.end {
		f.regions = append(f.regions, r)
	}
}

func (f *aliasFinder) fail(at path, reason string) {
	if f.fault == nil {
		f.fault = &ValueError{Path: shorten(string(at)), Reason: reason}
	}
}

// enter reports whether the contents of s are yet to be walked.
func (f *aliasFinder) enter(s span, t reflect.Type) bool {
	first := !f.seen[visit{s, t}]
	f.seen[visit{s, t}] = true
	return first
}

func (f *aliasFinder) walk(at path, v reflect.Value, inState bool) {
	if !v.IsValid() || inState && marshalsItself(v.Type()) || !inState && len(at) > maxPath {
		return
	}
	if k := v.Kind(); (k == reflect.Struct || k == reflect.Array) && v.CanAddr() && !f.enter(extent(v.Addr().Pointer(), 1, v.Type()), v.Type()) {
		return
	}
	if inState && goKinds[v.Kind()].indirect() && !v.IsNil() {
		f.depth++
		defer func() { f.depth-- }()
		if f.depth > maxValueDepth {
			f.fail(at, "lies over 1,000 slices, maps and pointers deep; keep a long list in a slice, or link its parts by index or state.Handle")
			return
		}
	}
	switch v.Kind() {
	case reflect.Struct:
		f.fields(at, v, inState)
	case reflect.Array:
		if v.CanAddr() {
			f.note(at, extent(v.Addr().Pointer(), 1, v.Type()), reflect.Array, false)
		}
		f.elements(at, v, inState)
	case reflect.Slice:
		f.note(at, extent(v.Pointer(), v.Cap(), v.Type().Elem()), reflect.Slice, inState)
		if f.enter(extent(v.Pointer(), v.Len(), v.Type().Elem()), v.Type()) {
			outer := f.owner
			f.owner = len(f.regions)
			f.elements(at, v, inState)
			f.owner = outer
		}
	case reflect.Map:
		s := (span{v.Pointer(), v.Pointer() + 1})
		if !v.IsNil() {
			f.note(at, s, reflect.Map, inState)
			if f.enter(s, v.Type()) {
				f.entries(at, v, inState)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			f.pointer(at, v, inState)
		}
	case reflect.Interface:
		if !v.IsNil() {
			f.held(at, v, inState)
		}
	}
}

func (f *aliasFinder) pointer(at path, v reflect.Value, inState bool) {
	outer := f.owner
	if inState {
		f.note(at, extent(v.Pointer(), 1, v.Type().Elem()), reflect.Pointer, true)
		f.owner = len(f.regions)
	}
	if f.enter(span{start: v.Pointer()}, v.Type()) {
		f.walk(at, v.Elem(), inState)
	}
	f.owner = outer
}

func (f *aliasFinder) held(at path, v reflect.Value, inState bool) {
	held := v.Elem().Type()
	switch {
	case !inState:
		f.walk(at, v.Elem(), false)
	case slices.Contains(registry.Use(v.Type()), held):
		f.walk(at.held(field{name: registry.Name(held)}), v.Elem(), true)
	default:
		f.fail(at, unregistered(v.Type(), held))
	}
}

func extent(start uintptr, count int, elem reflect.Type) span {
	return span{start, start + uintptr(count)*elem.Size()}
}

func (f *aliasFinder) fields(at path, v reflect.Value, inState bool) {
	for sf, value := range v.Fields() {
		at := at.field(field{name: sf.Name, silent: isSilent(sf)})
		if inState && sf.Tag.Get(tagKey) == skipTag {
			f.tagged = append(f.tagged, place{string(at), value, f.owner})
		} else if sf.Name != "_" {
			f.walk(at, value, inState)
		}
	}
}

func (f *aliasFinder) elements(at path, v reflect.Value, inState bool) {
	if v.Type().Elem().Kind() < reflect.Array {
		return // numbers
	}
	for i := range v.Len() {
		if isMapEntry(v.Type().Elem()) {
			f.walk(at.key(keyText(v.Index(i).Field(0))), v.Index(i).Field(1), inState)
		} else {
			f.walk(at.index(i), v.Index(i), inState)
		}
	}
}

func (f *aliasFinder) entries(at path, v reflect.Value, inState bool) {
	var entries []place
	for key, value := range v.Seq2() {
		entries = append(entries, place{string(at.key(keyText(key))), value, 0})
	}
	slices.SortFunc(entries, func(a, b place) int { return cmp.Compare(a.at, b.at) })
	for _, e := range entries {
		f.walk(path(e.at), e.value, inState)
	}
}

func keyText(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return fmt.Sprintf("%q", key)
	}
	return fmt.Sprintf("%+v", key)
}
