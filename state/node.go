package state

import (
	"reflect"
	"strconv"
)

// Limits on types and values. docs/limits.md lists them.
const (
	maxTypeDepth  = 64      // types inside types
	maxTypeNodes  = 1 << 16 // types in a schema, counted at each use
	maxNameLength = 255     // bytes in a field's name
	maxSchemaSize = 1 << 20 // bytes in a schema's binary form
	maxFixedSize  = 1 << 30 // bytes in a type's shortest encoding
	maxValueDepth = 1000    // slices, maps, pointers and interfaces inside each other
	maxExpansion  = 1024    // bytes of an element's memory per byte of its encoding
)

// kind is the first byte of a type in a schema's binary form, so the numbers are frozen.
type kind uint8

const (
	kindBool kind = iota + 1
	kindInt8
	kindInt16
	kindInt32
	kindInt64
	kindInt
	kindUint8
	kindUint16
	kindUint32
	kindUint64
	kindUint
	kindNum
	kindString
	kindMarshaled
	kindArray
	kindSlice
	kindMap
	kindStruct
	kindRecursion // only in the binary form: in memory, a node points to its ancestor

	// A schema that has any of the kinds from here on is of version 2.

	kindFloat32
	kindFloat64
	kindPointer
	kindInterface
	kindOrdered // a Map
)

// kinds gives each kind's name and, for a scalar, its encoded width.
var kinds = [...]struct {
	name  string
	width int
}{
	kindBool: {"bool", 1}, kindNum: {"fixed.Num", 8},
	kindInt8: {"int8", 1}, kindInt16: {"int16", 2}, kindInt32: {"int32", 4}, kindInt64: {"int64", 8}, kindInt: {"int", 8},
	kindUint8: {"uint8", 1}, kindUint16: {"uint16", 2}, kindUint32: {"uint32", 4}, kindUint64: {"uint64", 8}, kindUint: {"uint", 8},
	kindString: {name: "string"}, kindMarshaled: {name: "marshaled"},
	kindArray: {name: "array"}, kindSlice: {name: "slice"}, kindMap: {name: "map"}, kindStruct: {name: "struct"},
	kindFloat32: {"float32", 4}, kindFloat64: {"float64", 8},
	kindPointer: {name: "pointer"}, kindInterface: {name: "interface"}, kindOrdered: {name: "state.Map"},
}

func (k kind) width() int   { return kinds[k].width }
func (k kind) signed() bool { return kindInt8 <= k && k <= kindInt || k == kindNum }
func (k kind) float() bool  { return k == kindFloat32 || k == kindFloat64 }
func (k kind) keyed() bool  { return k == kindMap || k == kindOrdered }

// indirect reports whether a value's contents lie outside it, so that the type may hold itself.
func (k kind) indirect() bool {
	return k == kindSlice || k.keyed() || k == kindPointer || k == kindInterface
}

// fitForKey reports whether two values of this kind are == exactly if they encode alike.
func (k kind) fitForKey() bool {
	return k <= kindString || k == kindArray || k == kindStruct
}

// node is one type in a schema. Nodes form a tree, except that a recursive type
// points back to an indirect type that encloses it.
//
// A type that encodes to nothing is always the struct without fields, and is
// never a field or an array's element. So a walk over a value takes time in
// proportion to its bytes, whatever the schema.
type node struct {
	kind     kind
	length   int          // of an array
	key      *node        // of a map
	elem     *node        // of an array, slice, map or pointer
	fields   []field      // of a struct
	variants []field      // of an interface, in the order of their names
	goType   reflect.Type // of a type that marshals itself; nil in a parsed schema

	size     int  // of the shortest encoding; above maxFixedSize if too large
	variable bool // some encodings are longer
	picky    bool // some strings of size bytes are no value of this type, on this CPU
}

type field struct {
	name   string
	silent bool // left out of paths, as the insides of a Pool are
	*node
}

// newNode returns a node that is complete, unless it is an array or struct:
// those need measure once their parts are set.
func newNode(k kind) *node {
	if k.width() > 0 {
		return &node{kind: k, size: k.width(), picky: k == kindBool || k.float() || tooWide(k)}
	}
	if k == kindArray || k == kindStruct {
		return &node{kind: k}
	}
	return &node{kind: k, size: 1, variable: true, picky: true}
}

func (n *node) measure() {
	add := func(part *node, times int) {
		n.size = int(min(int64(n.size)+int64(part.size)*int64(min(times, maxFixedSize+1)), maxFixedSize+1))
		n.variable = n.variable || part.variable
		n.picky = n.picky || part.picky
	}
	if n.kind == kindArray {
		add(n.elem, n.length)
	}
	for _, f := range n.fields {
		add(f.node, 1)
	}
}

// entrySize returns the fewest bytes that one element of a slice or map takes.
func (n *node) entrySize() int64 {
	size := int64(n.elem.size)
	if n.kind.keyed() {
		size += int64(n.key.size)
	}
	return max(size, 1)
}

// padded reports whether n is a slice or map whose entries encode to nothing.
// Each then takes a zero byte, so that no count can exceed the data's length.
func (n *node) padded() bool {
	return n.elem.size == 0 && (n.kind == kindSlice || n.kind.keyed() && n.key.size == 0)
}

// choice returns what a pointer or interface holds, given the number above 0
// that its encoding starts with. What a pointer holds has no name.
func (n *node) choice(number int) field {
	if n.kind == kindPointer {
		return field{node: n.elem}
	}
	return n.variants[number-1]
}

// path names a place in a value, such as Ships[1].Pos.X.
type path []byte

func (p path) field(f field) path {
	if f.silent {
		return p
	}
	if len(p) > 0 {
		p = append(p, '.')
	}
	return append(p, f.name...)
}

// held steps into what a pointer or interface holds, as in Shape.(Circle).
func (p path) held(f field) path {
	if f.name == "" {
		return p
	}
	return append(append(append(p, ".("...), f.name...), ')')
}

// elem steps from the type n to the type of its elements.
func (p path) elem(n *node) path {
	if n.kind == kindPointer {
		return p
	}
	return p.key("")
}

func (p path) index(i int) path    { return append(strconv.AppendInt(append(p, '['), int64(i), 10), ']') }
func (p path) key(key string) path { return append(append(append(p, '['), key...), ']') }
