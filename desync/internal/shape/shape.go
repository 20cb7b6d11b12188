// Package shape works on plain values by reflection: it draws random ones,
// makes them simpler, and finds their slices and unsaved fields.
//
// Every reflect.Value given to it must be addressable, and of a type that
// package state accepts.
package shape

import (
	"encoding"
	"reflect"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// Shape is what package state makes of a type.
type Shape struct {
	kind      kind
	fields    []field // of a struct
	unsaved   []field // of a struct: those tagged instep:"-", without shapes
	key, elem *Shape
	variants  []variant // of an interface
	deep      bool
}

type field struct {
	index int
	step  string // what it adds to a path
	*Shape
}

type kind uint8

const (
	opaque kind = iota // it marshals itself, so only its owner knows which values are valid
	boolean
	signed
	unsigned
	number
	handle
	float
	text
	array
	slice
	table
	record
	pointer
	union   // an interface
	ordered // a state.Map
)

// Of returns the shape of t.
func Of(t reflect.Type) *Shape { return shapes{}.of(t) }

// Deep reports whether a value can hold a slice, a map, a pointer or an interface.
func (s *Shape) Deep() bool { return s.deep }

type shapes map[reflect.Type]*Shape

func (known shapes) of(t reflect.Type) *Shape {
	if s := known[t]; s != nil {
		return s
	}
	s := &Shape{kind: kindOf(t)}
	known[t] = s
	switch s.kind {
	case array:
		s.elem = known.of(t.Elem())
		s.deep = s.elem.deep
	case union:
		s.deep = true
		s.variants = known.variants(t)
	case ordered:
		s.deep = true
		key, elem := orderedTypes(t)
		s.key, s.elem = known.of(key), known.of(elem)
	case slice, pointer:
		s.deep = true
		s.elem = known.of(t.Elem())
	case table:
		s.deep = true
		s.key, s.elem = known.of(t.Key()), known.of(t.Elem())
	case record, handle:
		for f := range t.Fields() {
			known.addField(s, f)
		}
	}
	return s
}

func (known shapes) addField(s *Shape, f reflect.StructField) {
	part := field{index: f.Index[0], step: "." + f.Name}
	switch tag := f.Tag.Get("instep"); {
	case f.Name == "_":
	case tag == "-":
		s.unsaved = append(s.unsaved, part)
	default:
		if tag == "silent" {
			part.step = ""
		}
		part.Shape = known.of(f.Type)
		s.fields = append(s.fields, part)
		s.deep = s.deep || part.deep
	}
}

func kindOf(t reflect.Type) kind {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[fixed.Num]():
		return number
	case t == reflect.TypeFor[state.Handle]():
		return handle
	case MarshalsItself(t):
		return opaque
	case IsOrdered(t):
		return ordered
	case zero.CanFloat():
		return float
	case zero.CanInt():
		return signed
	case zero.CanUint():
		return unsigned
	}
	return map[reflect.Kind]kind{
		reflect.Bool: boolean, reflect.String: text, reflect.Array: array,
		reflect.Slice: slice, reflect.Map: table, reflect.Struct: record,
		reflect.Pointer: pointer, reflect.Interface: union,
	}[t.Kind()]
}

// MarshalsItself reports whether package state leaves the encoding of t to its
// methods. Those that a struct merely inherits from an embedded field do not count.
func MarshalsItself(t reflect.Type) bool {
	reads := func(t reflect.Type) bool {
		return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && reads(f.Type) {
				return false
			}
		}
	}
	p := reflect.PointerTo(t)
	return reads(t) && (p.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) ||
		p.Implements(reflect.TypeFor[encoding.BinaryAppender]()))
}

// in returns the field of the struct v, settable even if it is unexported.
func (f field) in(v reflect.Value) reflect.Value {
	part := v.Field(f.index)
	if part.CanSet() {
		return part
	}
	return reflect.NewAt(part.Type(), part.Addr().UnsafePointer()).Elem()
}

// settable returns an addressable copy of v, which shares v's slices and maps.
func settable(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}
