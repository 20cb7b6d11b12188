package shape

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/registry"
	"github.com/instep-netcode/instep/state"
)

// This file has the kinds that a game opts into: floats, owned pointers,
// interfaces with registered types, and state.Map.

// variant is a type that an interface may hold.
type variant struct {
	typ reflect.Type
	*Shape
}

func (known shapes) variants(t reflect.Type) (variants []variant) {
	for _, held := range registry.Use(t) {
		variants = append(variants, variant{held, known.of(held)})
	}
	return variants
}

// variantIn returns the shape of what an interface holds. A type that is not
// registered counts as opaque: package state names it when the value is saved.
func (s *Shape) variantIn(v reflect.Value) *Shape {
	for _, held := range s.variants {
		if held.typ == v.Elem().Type() {
			return held.Shape
		}
	}
	return &Shape{kind: opaque}
}

// IsOrdered reports whether t is a state.Map.
func IsOrdered(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[state.Handle]().PkgPath() && strings.HasPrefix(t.Name(), "Map[")
}

func orderedTypes(t reflect.Type) (key, elem reflect.Type) {
	set, _ := reflect.PointerTo(t).MethodByName("Set")
	return set.Type.In(1), set.Type.In(2)
}

// orderedEntry is a settable copy of a key of a state.Map, and of its value.
type orderedEntry struct{ key, elem reflect.Value }

func orderedEntries(v reflect.Value) (entries []orderedEntry) {
	for key, elem := range v.Addr().MethodByName("All").Call(nil)[0].Seq2() {
		entries = append(entries, orderedEntry{settable(key), settable(elem)})
	}
	return entries
}

// setOrdered gives a state.Map new memory, and these entries.
func setOrdered(v reflect.Value, entries []orderedEntry) {
	v.SetZero()
	for _, e := range entries {
		v.Addr().MethodByName("Set").Call([]reflect.Value{e.key, e.elem})
	}
}

// float is mostly what a stick or a mouse gives, and now and then what only a
// faulty or hostile peer would send.
func (d *drawing) float() float64 {
	if d.IntN(16) == 0 {
		edges := [...]float64{math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, math.SmallestNonzeroFloat32}
		return edges[d.IntN(len(edges))]
	}
	return float64(d.number()) / float64(fixed.One)
}

// held draws a pointer or an interface.
func (d *drawing) held(s *Shape, v reflect.Value) {
	if d.room == 0 || d.IntN(4) == 0 {
		v.SetZero()
		return
	}
	d.room--
	if s.kind == pointer {
		d.target(s, v)
		return
	}
	chosen := s.variants[d.IntN(len(s.variants))]
	held := reflect.New(chosen.typ).Elem()
	if chosen.kind == pointer {
		d.target(chosen.Shape, held) // no game means to put a nil pointer into an interface
	} else {
		d.value(chosen.Shape, held)
	}
	v.Set(held)
}

func (d *drawing) target(s *Shape, pointer reflect.Value) {
	pointer.Set(reflect.New(pointer.Type().Elem()))
	d.value(s.elem, pointer.Elem())
}

func (d *drawing) ordered(s *Shape, v reflect.Value) {
	keyType, elemType := orderedTypes(v.Type())
	entries := make([]orderedEntry, min(d.IntN(5), d.room))
	d.room -= len(entries)
	for i := range entries {
		entries[i] = orderedEntry{reflect.New(keyType).Elem(), reflect.New(elemType).Elem()}
		d.value(s.key, entries[i].key)
		d.value(s.elem, entries[i].elem)
	}
	setOrdered(v, entries)
}

func (s *Shape) scrambleOptIn(v reflect.Value) {
	switch {
	case s.kind == float && v.Float() == 1:
		v.SetFloat(2)
	case s.kind == float:
		v.SetFloat(1)
	case s.kind == ordered:
		for _, e := range orderedEntries(v) {
			s.elem.Scramble(e.elem)
		}
		v.Addr().MethodByName("Clear").Call(nil)
	case v.IsNil():
	case s.kind == pointer:
		s.elem.Scramble(v.Elem())
	default:
		held := settable(v.Elem())
		s.variantIn(v).Scramble(held)
		v.Set(held)
	}
}

// simplifyOptIn takes a value that is not zero, and may not become zero.
func (s *Shape) simplifyOptIn(v reflect.Value, accept func() bool) {
	switch s.kind {
	case float:
		x := v.Float()
		for _, simpler := range []float64{1, -1, math.Round(x), math.Round(x*16) / 16} {
			if simpler == x || math.IsNaN(simpler) || replace(v, accept, func() { v.SetFloat(simpler) }) {
				break
			}
		}
	case pointer:
		s.elem.Simplify(v.Elem(), accept)
	case union:
		shape, held := s.variantIn(v), settable(v.Elem())
		if shape.kind == pointer && !held.IsNil() {
			shape.elem.Simplify(held.Elem(), accept)
			return
		}
		shape.Simplify(held, func() bool {
			v.Set(held)
			return accept()
		})
		v.Set(held)
	case ordered:
		s.simplifyOrdered(v, accept)
	}
}

func (s *Shape) simplifyOrdered(v reflect.Value, accept func() bool) {
	entries := orderedEntries(v)
	try := func(entries []orderedEntry) bool {
		setOrdered(v, entries)
		return accept()
	}
	for i := len(entries) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(entries), i, i+1); try(without) {
			entries = without
		} else {
			s.elem.Simplify(entries[i].elem, func() bool { return try(entries) })
		}
	}
	setOrdered(v, entries)
}
