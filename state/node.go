package state

import "strconv"

// Limits on types and values. docs/limits.md lists them.
const (
	maxTypeDepth  = 64      // types inside types
	maxTypeNodes  = 1 << 16 // types in a schema, counted at each use
	maxNameLength = 255     // bytes in a field's name
	maxSchemaSize = 1 << 20 // bytes in a schema's binary form
	maxFixedSize  = 1 << 30 // bytes in a type's shortest encoding
	maxValueDepth = 1000    // slices and maps inside slices and maps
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
}

func (k kind) width() int   { return kinds[k].width }
func (k kind) signed() bool { return kindInt8 <= k && k <= kindInt || k == kindNum }

// node is one type in a schema. Nodes form a tree, except that a recursive type
// points back to a slice or map that encloses it.
//
// A type that encodes to nothing is always the struct without fields, and is
// never a field or an array's element. So a walk over a value takes time in
// proportion to its bytes, whatever the schema.
type node struct {
	kind   kind
	length int     // of an array
	key    *node   // of a map
	elem   *node   // of an array, slice or map
	fields []field // of a struct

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
		return &node{kind: k, size: k.width(), picky: k == kindBool || tooWide(k)}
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
	if n.kind == kindMap {
		size += int64(n.key.size)
	}
	return max(size, 1)
}

// padded reports whether n is a slice or map whose entries encode to nothing.
// Each then takes a zero byte, so that no count can exceed the data's length.
func (n *node) padded() bool {
	return n.elem.size == 0 && (n.kind == kindSlice || n.kind == kindMap && n.key.size == 0)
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

func (p path) index(i int) path    { return append(strconv.AppendInt(append(p, '['), int64(i), 10), ']') }
func (p path) key(key string) path { return append(append(append(p, '['), key...), ']') }
