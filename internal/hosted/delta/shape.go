package delta

import (
	"encoding/binary"

	"github.com/instep-netcode/instep/state"
)

// kind is how a shape is laid out.
type kind uint8

const (
	flat   kind = iota // a fixed number of bytes, which are compared in place
	record             // its parts, one after the other
	choice             // a pointer or interface: 0, or the number of one of its parts and then that
	array              // length elements
	text               // a count of bytes, and then those
	slice              // 0, or one more than a count of elements, and then those
	sorted             // a slice of entries in the order of their keys: a map
	keyed              // a slice of entries in any order: a state.Map
)

// smallArray is the most bytes in an array whose elements are not looked for in other places.
const smallArray = 64

// shape is what a Differ needs to know of a type. A recursive type points back to
// a shape that encloses it.
type shape struct {
	kind   kind
	size   int // of the shortest encoding
	varies bool
	parts  []*shape // of a record or a choice
	elem   *shape   // of any kind of list; an entry is its key and its value
	key    *shape   // of an entry
	length int      // of an array
	linked bool     // a choice that holds itself, as in a linked list or a tree
}

// ofNumbers reports whether the elements of a list are too small to be told apart.
func (s *shape) ofNumbers() bool { return s.key == nil && s.elem.kind == flat && s.elem.size <= word }

func flatOf(size int) *shape { return &shape{kind: flat, size: size} }

// recordOf joins shapes, and makes one flat shape of flat neighbours.
func recordOf(fields ...*shape) *shape {
	r := &shape{kind: record}
	for _, field := range fields {
		r.size, r.varies = r.size+field.size, r.varies || field.varies
		parts := []*shape{field}
		if field.kind == record {
			parts = field.parts
		}
		for _, part := range parts {
			if last := len(r.parts) - 1; last >= 0 && r.parts[last].kind == flat && part.kind == flat {
				r.parts[last] = flatOf(r.parts[last].size + part.size)
			} else {
				r.parts = append(r.parts, part)
			}
		}
	}
	switch len(r.parts) {
	case 0:
		return flatOf(0)
	case 1:
		return r.parts[0]
	}
	return r
}

// The kinds of a schema's binary form, which docs/state.md freezes.
const (
	schemaString    = 13
	schemaMarshaled = 14
	schemaArray     = 15
	schemaSlice     = 16
	schemaMap       = 17
	schemaStruct    = 18
	schemaRecursion = 19
	schemaPointer   = 22
	schemaInterface = 23
	schemaOrdered   = 24
)

// widths holds the bytes in each kind of number.
var widths = map[byte]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8, 12: 8, 20: 4, 21: 8}

// shapeOf returns the shape of a schema, or nil if it has a kind that this package does not know.
func shapeOf(schema *state.Schema) *shape {
	form, _ := schema.MarshalBinary() // it never fails
	r := schemaReader{rest: form[1:]} // after the version
	root := r.shape()
	if r.lost {
		return nil
	}
	return root
}

// schemaReader reads the binary form of a schema, which package state has checked.
type schemaReader struct {
	rest []byte
	open []*shape // the slices, maps, pointers and interfaces around the type being read
	lost bool     // it has met an unknown kind, and reads only zeros from there on
}

func (r *schemaReader) count() int {
	n, read := binary.Uvarint(r.rest)
	r.rest = r.rest[read:]
	return int(n)
}

func (r *schemaReader) byte() byte {
	if r.lost {
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

func (r *schemaReader) skipName() {
	length := r.byte()
	r.rest = r.rest[length:]
}

func (r *schemaReader) shape() *shape {
	switch k := r.byte(); k {
	case schemaString, schemaMarshaled:
		return &shape{kind: text, size: 1, varies: true, elem: flatOf(1)}
	case schemaArray:
		length, elem := r.count(), r.shape()
		if !elem.varies && length*elem.size <= smallArray {
			return flatOf(length * elem.size)
		}
		return &shape{kind: array, size: length * elem.size, varies: elem.varies, elem: elem, length: length}
	case schemaStruct:
		fields := make([]*shape, r.count())
		for i := range fields {
			r.byte() // the flags
			r.skipName()
			fields[i] = r.shape()
		}
		return recordOf(fields...)
	case schemaRecursion:
		s := r.open[len(r.open)-1-r.count()]
		s.linked = s.kind == choice
		return s
	case schemaSlice, schemaMap, schemaOrdered, schemaPointer, schemaInterface:
		s := &shape{kind: choice, size: 1, varies: true}
		r.open = append(r.open, s)
		r.contents(s, k)
		r.open = r.open[:len(r.open)-1]
		return s
	default:
		if widths[k] == 0 {
			r.lost, r.rest = true, nil
		}
		return flatOf(widths[k])
	}
}

// contents completes the shape of a type that may hold itself.
func (r *schemaReader) contents(s *shape, k byte) {
	switch k {
	case schemaPointer:
		s.parts = []*shape{r.shape()}
	case schemaInterface:
		for range r.count() {
			r.skipName()
			s.parts = append(s.parts, r.shape())
		}
	case schemaSlice:
		s.kind = slice
		s.elem = r.shape()
	case schemaMap:
		s.kind = sorted
		s.key = r.shape()
		s.elem = recordOf(s.key, r.shape())
	case schemaOrdered:
		s.kind = keyed
		s.key = r.shape()
		s.elem = recordOf(s.key, r.shape())
	}
	if s.elem != nil && s.elem.size == 0 {
		s.elem = flatOf(1) // an element that holds nothing is a zero byte
	}
}
