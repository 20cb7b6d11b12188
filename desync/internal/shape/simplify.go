package shape

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/fixed"
)

// Simplify moves v towards its zero value, in place. It calls accept after each
// change and undoes those that are not accepted.
func (s *Shape) Simplify(v reflect.Value, accept func() bool) {
	if v.IsZero() || replace(v, accept, v.SetZero) {
		return
	}
	switch s.kind {
	case signed:
		simplifySigned(v, accept, 1)
	case number:
		replace(v, accept, func() { v.SetInt(int64(fixed.Trunc(fixed.Num(v.Int())))) })
		if v.Int()%int64(fixed.One) != 0 && !replace(v, accept, func() { v.SetInt(int64(fixed.One)) }) {
			simplifyFraction(v, accept)
			return
		}
		simplifySigned(v, accept, int64(fixed.One))
	case unsigned:
		lower(v.Uint(), func(x uint64) bool { return replace(v, accept, func() { v.SetUint(x) }) })
	case text:
		for _, simpler := range []string{"a", "b"} {
			if v.String() == simpler || replace(v, accept, func() { v.SetString(simpler) }) {
				break
			}
		}
	case slice:
		shorten(v, accept)
		fallthrough
	case array:
		for i := range v.Len() {
			s.elem.Simplify(v.Index(i), accept)
		}
	case record:
		for _, f := range s.fields {
			f.Simplify(f.in(v), accept)
		}
	case table:
		s.simplifyMap(v, accept)
	case float, pointer, union, ordered:
		s.simplifyOptIn(v, accept)
	}
}

// replace reports whether change altered v and was accepted. It must set v
// itself, not what v refers to.
func replace(v reflect.Value, accept func() bool, change func()) bool {
	old := settable(v)
	change()
	if !reflect.DeepEqual(old.Interface(), v.Interface()) && accept() {
		return true
	}
	v.Set(old)
	return false
}

// simplifySigned lowers the size of v, a multiple of unit, and drops its sign.
func simplifySigned(v reflect.Value, accept func() bool, unit int64) {
	size, sign := uint64(v.Int()/unit), int64(1)
	if v.Int() < 0 {
		size, sign = -size, -1
	}
	lower(size, func(x uint64) bool {
		return replace(v, accept, func() { v.SetInt(sign * int64(x) * unit) })
	})
	if v.Int() < 0 {
		replace(v, accept, func() { v.SetInt(-v.Int()) })
	}
}

// simplifyFraction keeps as few binary places as it can.
func simplifyFraction(v reflect.Value, accept func() bool) {
	for unit := int64(fixed.Half); v.Int()%unit != 0; unit /= 2 {
		replace(v, accept, func() { v.SetInt(v.Int() / unit * unit) })
	}
}

// lower looks for a smaller number that try accepts. It may be a choice among a
// few, a set of bits or an amount with a threshold, so each is tried.
func lower(x uint64, try func(uint64) bool) {
	for small := uint64(1); small < min(x, 8); small++ {
		if try(small) {
			return
		}
	}
	for bit := bits.Len64(x) - 1; bit >= 0; bit-- {
		if without := x &^ (1 << bit); without != x && try(without) {
			x = without
		}
	}
	for step := x / 2; step > 0; step /= 2 {
		if step < x && try(x-step) {
			x -= step
		}
	}
}

// shorten drops runs of elements from a slice, long runs first.
func shorten(v reflect.Value, accept func() bool) {
	for size := v.Len(); size > 0; size /= 2 {
		for at := 0; at+size <= v.Len(); {
			without := reflect.MakeSlice(v.Type(), 0, v.Len()-size)
			without = reflect.AppendSlice(reflect.AppendSlice(without, v.Slice(0, at)), v.Slice(at+size, v.Len()))
			if !replace(v, accept, func() { v.Set(without) }) {
				at += size
			}
		}
	}
}

func (s *Shape) simplifyMap(v reflect.Value, accept func() bool) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	for _, key := range keys {
		elem := settable(v.MapIndex(key))
		v.SetMapIndex(key, reflect.Value{})
		if accept() {
			continue
		}
		s.elem.Simplify(elem, func() bool {
			v.SetMapIndex(key, elem)
			return accept()
		})
		v.SetMapIndex(key, elem)
	}
}
