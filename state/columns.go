package state

import (
	"fmt"
	"iter"
)

// Leaves returns the path and text of each boolean, number, string and marshaled
// type in an encoded value, and of each part that is nil or empty. The
// text is safe to print: strings are quoted. The sequence reads data as it runs.
func (s *Schema) Leaves(data []byte) (iter.Seq2[string, string], error) {
	if err := s.check(data); err != nil {
		return nil, err
	}
	return func(yield func(path, text string) bool) { leaves(nil, s.root, &cursor{data}, yield) }, nil
}

func leaves(at path, n *node, c *cursor, yield func(path, text string) bool) bool {
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			if !leaves(at.field(f), f.node, c, yield) {
				return false
			}
		}
		return true
	case kindPointer, kindInterface:
		number := c.uvarint()
		if number == 0 {
			return yield(string(at), "nil")
		}
		held := n.choice(number)
		if held.size == 0 {
			return yield(string(at.held(held)), "{}")
		}
		return leaves(at.held(held), held.node, c, yield)
	case kindArray, kindSlice, kindMap, kindOrdered:
		count := c.count(n)
		if count <= 0 {
			return yield(string(at), lengthText(count))
		}
		for i := range count {
			entry := at.index(i)
			if n.kind.keyed() {
				entry = at.key(fullText(n.key, c.value(n.key)))
			}
			if n.elem.size == 0 && !yield(string(entry), "{}") || !leaves(entry, n.elem, c, yield) {
				return false
			}
		}
		return true
	}
	return yield(string(at), fullText(n, c.value(n)))
}

// maxColumns is the most that a table gets; spreadsheets take no more.
const maxColumns = 1 << 14

// Columns returns the paths of the cells that every value of the type has: structs
// and arrays are spread out, and a slice, map, pointer or interface is one cell.
// A type that is neither struct nor array has one column, named "".
// It fails above 16,384 columns.
func (s *Schema) Columns() ([]string, error) {
	var names []string
	if !columns(nil, s.root, func(at path, _ *node) bool {
		names = append(names, string(at))
		return len(names) <= maxColumns
	}) {
		return nil, fmt.Errorf("state: the type has over %d columns, too many for a table; use JSON", maxColumns)
	}
	return names, nil
}

// AppendRow appends to row an encoded value's cell for each of [Schema.Columns].
// A slice, map, pointer or interface is JSON. A string is as it is, so
// the caller must escape it.
func (s *Schema) AppendRow(row []string, data []byte) ([]string, error) {
	if err := s.check(data); err != nil {
		return row, err
	}
	c := cursor{data}
	columns(make(path, 0, 128), s.root, func(_ path, n *node) bool {
		row = append(row, cellText(n, &c))
		return true
	})
	return row, nil
}

func columns(at path, n *node, yield func(path, *node) bool) bool {
	if n.kind != kindStruct && n.kind != kindArray {
		return yield(at, n)
	}
	for _, f := range n.fields {
		if !columns(at.field(f), f.node, yield) {
			return false
		}
	}
	for i := range n.length {
		if !columns(at.index(i), n.elem, yield) {
			return false
		}
	}
	return true
}

// cellText reads a value as the text of a table's cell or of a JSON key.
func cellText(n *node, c *cursor) string {
	switch n.kind {
	case kindString:
		return string(c.blob())
	case kindSlice, kindMap, kindOrdered, kindPointer, kindInterface:
		return string(appendJSON(nil, n, c))
	}
	return fullText(n, c.value(n))
}
