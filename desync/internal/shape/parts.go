package shape

import (
	"iter"
	"reflect"
	"strings"
)

// Role says why a part of a value is of interest.
type Role uint8

// The roles.
const (
	Slice   Role = iota
	Map          // its entries are not visited
	Unsaved      // a field tagged instep:"-"
	Opaque       // a type that marshals itself
)

// Parts yields the settable parts of v that have the role. Paths leave out
// indexes, as in "Units[].Route", so many parts may have the same.
func (s *Shape) Parts(v reflect.Value, role Role) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		more := true
		s.visit(v, "", func(path string, r Role, part reflect.Value) {
			if more && r == role {
				more = yield(strings.TrimPrefix(path, "."), part)
			}
		})
	}
}

func (s *Shape) visit(v reflect.Value, path string, found func(string, Role, reflect.Value)) {
	switch s.kind {
	case opaque:
		found(path, Opaque, v)
	case table:
		found(path, Map, v)
	case slice:
		found(path, Slice, v)
		fallthrough
	case array:
		if s.elem.kind == opaque || s.elem.kind >= array {
			path += "[]"
			for i := range v.Len() {
				s.elem.visit(v.Index(i), path, found)
			}
		}
	case pointer:
		if !v.IsNil() {
			s.elem.visit(v.Elem(), path, found)
		}
	case union:
		// Of what an interface holds, only what lies behind a pointer is settable.
		if v.Elem().Kind() == reflect.Pointer {
			s.variantIn(v).visit(v.Elem(), path+".("+v.Elem().Type().Elem().Name()+")", found)
		}
	case record:
		for _, f := range s.unsaved {
			found(path+f.step, Unsaved, f.in(v))
		}
		for _, f := range s.fields {
			f.visit(f.in(v), path+f.step, found)
		}
	}
}
