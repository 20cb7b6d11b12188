package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Schema describes a type well enough to read its encoded values without the
// game's code. It holds the names, kinds and order of fields, and no names of Go
// packages, nor of types other than those that an interface may hold. It never changes.
type Schema struct {
	root      *node
	binary    []byte
	describer Describer // only in the schema of a Value that is one
}

func newSchema(root *node) *Schema {
	return &Schema{root: root, binary: appendNode([]byte{versionOf(root)}, root, nil)}
}

const latestSchemaVersion = 2

// versionOf returns the lowest version that has all of a type's kinds.
func versionOf(root *node) byte {
	if root.holds(func(k kind) bool { return k > kindRecursion }) {
		return 2
	}
	return 1
}

// Version returns the version of the binary form: 2 if the type holds a float, a
// pointer, an interface or a [Map], and otherwise 1.
func (s *Schema) Version() int { return int(s.binary[0]) }

// holds reports whether n, or any type inside it, is of a wanted kind.
func (n *node) holds(wanted func(kind) bool) bool {
	seen := map[*node]bool{}
	var search func(*node) bool
	inField := func(f field) bool { return search(f.node) }
	search = func(n *node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		return wanted(n.kind) || search(n.elem) || slices.ContainsFunc(n.fields, inField) || slices.ContainsFunc(n.variants, inField)
	}
	return search(n)
}

// appendNode writes n, which lies inside the indirect types in open.
func appendNode(buf []byte, n *node, open []*node) []byte {
	if i := slices.Index(open, n); i >= 0 {
		return append(buf, byte(kindRecursion), byte(len(open)-1-i))
	}
	buf = append(buf, byte(n.kind))
	switch n.kind {
	case kindArray:
		return appendNode(binary.AppendUvarint(buf, uint64(n.length)), n.elem, open)
	case kindSlice, kindPointer:
		return appendNode(buf, n.elem, append(open, n))
	case kindMap, kindOrdered:
		return appendNode(appendNode(buf, n.key, nil), n.elem, append(open, n))
	case kindInterface:
		buf = binary.AppendUvarint(buf, uint64(len(n.variants)))
		for _, v := range n.variants {
			buf = append(append(buf, byte(len(v.name))), v.name...)
			buf = appendNode(buf, v.node, append(open, n))
		}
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

func (s *Schema) same(other *Schema) bool { return bytes.Equal(s.binary, other.binary) }

// MarshalBinary returns the form that [ParseSchema] reads. It never fails.
func (s *Schema) MarshalBinary() ([]byte, error) { return slices.Clone(s.binary), nil }

// String returns the type on one line, much as Go writes it. In a recursive type,
// ^0 stands for the nearest enclosing slice, map, pointer or interface, ^1 for the
// next, and so on.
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
	case kindOrdered:
		b.WriteString("state.Map[" + typeText(n.key, nil) + ", ")
		writeType(b, n.elem, append(open, n))
		b.WriteString("]")
	case kindPointer:
		b.WriteString("*")
		writeType(b, n.elem, append(open, n))
	case kindInterface:
		writeFields(b, "interface", n.variants, append(open, n))
	case kindStruct:
		writeFields(b, "struct", n.fields, open)
	default:
		b.WriteString(kinds[n.kind].name)
	}
}

func writeFields(b *strings.Builder, keyword string, fields []field, open []*node) {
	b.WriteString(keyword + "{")
	for i, f := range fields {
		if i > 0 {
			b.WriteString("; ")
		}
		b.WriteString(f.name + " ")
		writeType(b, f.node, open)
	}
	b.WriteString("}")
}
