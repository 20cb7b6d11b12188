package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Aliases lists up to [MaxDifferences] pairs of paths that share memory, which no
// saved copy of v would. The first of a pair is a slice or map of the state, whose
// spare capacity counts. The second is another, or an array, or something in or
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

	slices.SortStableFunc(f.regions, func(a, b region) int { return cmp.Compare(a.start, b.start) })
	var pairs [][2]string
	var reach []region // the earlier regions that extend to the current one
	for _, b := range f.regions {
		reach = slices.DeleteFunc(reach, func(a region) bool { return a.end <= b.start })
		for _, a := range reach {
			if first, second, ok := aliased(a, b); ok && len(pairs) < MaxDifferences {
				pairs = append(pairs, [2]string{first.at, second.at})
			}
		}
		if len(pairs) == MaxDifferences {
			break
		}
		reach = append(reach, b)
	}
	slices.SortFunc(pairs, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// region is the memory of a slice, map or array.
type region struct {
	span
	at      string
	order   int  // of discovery
	written bool // it is a slice or map of the state
	owner   int  // for an array, the order of the slice that it lies in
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
	owner   int // the order of the slice being walked
}

type place struct {
	at    string
	value reflect.Value
	owner int
}

func (f *aliasFinder) note(at path, s span, written bool, owner int) {
	if s.start < s.end {
		f.regions = append(f.regions, region{s, string(at), len(f.regions) + 1, written, owner})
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
	switch v.Kind() {
	case reflect.Struct:
		f.fields(at, v, inState)
	case reflect.Array:
		if v.CanAddr() {
			f.note(at, extent(v.Addr().Pointer(), 1, v.Type()), false, f.owner)
		}
		f.elements(at, v, inState)
	case reflect.Slice:
		f.note(at, extent(v.Pointer(), v.Cap(), v.Type().Elem()), inState, 0)
		if f.enter(extent(v.Pointer(), v.Len(), v.Type().Elem()), v.Type()) {
			outer := f.owner
			f.owner = len(f.regions)
			f.elements(at, v, inState)
			f.owner = outer
		}
	case reflect.Map:
		s := (span{v.Pointer(), v.Pointer() + 1})
		if !v.IsNil() {
			f.note(at, s, inState, 0)
			if f.enter(s, v.Type()) {
				f.entries(at, v, inState)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() && f.enter(span{start: v.Pointer()}, v.Type()) {
			f.walk(at, v.Elem(), false)
		}
	case reflect.Interface:
		f.walk(at, v.Elem(), false)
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
		f.walk(at.index(i), v.Index(i), inState)
	}
}

func (f *aliasFinder) entries(at path, v reflect.Value, inState bool) {
	var entries []place
	for key, value := range v.Seq2() {
		format := "%+v"
		if key.Kind() == reflect.String {
			format = "%q"
		}
		entries = append(entries, place{string(at.key(fmt.Sprintf(format, key))), value, 0})
	}
	slices.SortFunc(entries, func(a, b place) int { return cmp.Compare(a.at, b.at) })
	for _, e := range entries {
		f.walk(path(e.at), e.value, inState)
	}
}
