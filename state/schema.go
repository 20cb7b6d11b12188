package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Schema describes a type well enough to read its encoded values without the
// game's code. It holds the names, kinds and order of fields, and no names of Go
// types or packages. It never changes.
type Schema struct {
	root   *node
	binary []byte
}

func newSchema(root *node) *Schema {
	return &Schema{root, appendNode([]byte{schemaVersion}, root, nil)}
}

const schemaVersion = 1

// appendNode writes n, which lies inside the slices and maps in open.
func appendNode(buf []byte, n *node, open []*node) []byte {
	if i := slices.Index(open, n); i >= 0 {
		return append(buf, byte(kindRecursion), byte(len(open)-1-i))
	}
	buf = append(buf, byte(n.kind))
	switch n.kind {
	case kindArray:
		return appendNode(binary.AppendUvarint(buf, uint64(n.length)), n.elem, open)
	case kindSlice:
		return appendNode(buf, n.elem, append(open, n))
	case kindMap:
		return appendNode(appendNode(buf, n.key, nil), n.elem, append(open, n))
	case kindStruct:
		buf = binary.AppendUvarint(buf, uint64(len(n.fields)))
		for _, f := range n.fields {
			var flags byte
			if f.silent {
				flags = 1
			}
			buf = append(append(buf, flags, byte(len(f.name))), f.name...)
			buf = appendNode(buf, f.node, open)
		}
	}
	return buf
}

// Fingerprint returns the 64-bit XXH3 of the binary form. It changes when a field
// is added, removed, moved, renamed or retyped.
func (s *Schema) Fingerprint() uint64 { return xxh3.Hash(s.binary) }

// MarshalBinary returns the form that [ParseSchema] reads. It never fails.
func (s *Schema) MarshalBinary() ([]byte, error) { return slices.Clone(s.binary), nil }

// String returns the type on one line, much as Go writes it. In a recursive type,
// ^0 stands for the nearest enclosing slice or map, ^1 for the next, and so on.
func (s *Schema) String() string { return typeText(s.root, nil) }

func typeText(n *node, open []*node) string {
	var b strings.Builder
	writeType(&b, n, slices.Clip(open))
	return b.String()
}

func writeType(b *strings.Builder, n *node, open []*node) {
	if i := slices.Index(open, n); i >= 0 {
		fmt.Fprintf(b, "^%d", len(open)-1-i)
		return
	}
	switch n.kind {
	case kindArray:
		fmt.Fprintf(b, "[%d]", n.length)
		writeType(b, n.elem, open)
	case kindSlice:
		b.WriteString("[]")
		writeType(b, n.elem, append(open, n))
	case kindMap:
		b.WriteString("map[" + typeText(n.key, nil) + "]")
		writeType(b, n.elem, append(open, n))
	case kindStruct:
		b.WriteString("struct{")
		for i, f := range n.fields {
			if i > 0 {
				b.WriteString("; ")
			}
			b.WriteString(f.name + " ")
			writeType(b, f.node, open)
		}
		b.WriteString("}")
	default:
		b.WriteString(kinds[n.kind].name)
	}
}
