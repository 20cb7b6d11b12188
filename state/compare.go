package state

import (
	"fmt"
	"slices"
)

// Compare lists the first [MaxDifferences] fields that were added, removed, moved
// or retyped between s (A) and other (B), such as "Ships[].Fuel: missing vs int32".
// It is empty only if the schemas are the same.
func (s *Schema) Compare(other *Schema) []Difference {
	var c comparer
	c.types(nil, typeAt{node: s.root}, typeAt{node: other.root})
	return c.found
}

type comparer struct{ differences }

// typeAt is a type, and the indirect types that enclose it.
type typeAt struct {
	*node
	open []*node
}

func (t typeAt) String() string { return shorten(typeText(t.node, t.open)) }

func (t typeAt) inner(n *node) typeAt {
	if t.kind.indirect() {
		return typeAt{n, append(slices.Clip(t.open), t.node)}
	}
	return typeAt{n, t.open}
}

func (c *comparer) types(at path, a, b typeAt) {
	if c.full() {
		return
	}
	upA, upB := slices.Index(a.open, a.node), slices.Index(b.open, b.node)
	if a.kind != b.kind || upA != upB {
		c.add(at, a.String(), b.String())
		return
	}
	if upA >= 0 {
		return
	}
	if a.length != b.length {
		c.add(at, lengthText(a.length), lengthText(b.length))
	}
	if a.key != nil {
		c.types(at.key("key"), typeAt{node: a.key}, typeAt{node: b.key})
	}
	if a.elem != nil {
		c.types(at.elem(a.node), a.inner(a.elem), b.inner(b.elem))
	}
	c.fields(at, a, b)
	c.variants(at, a, b)
}

func (c *comparer) variants(at path, a, b typeAt) {
	inA, inB := positions(a.variants), positions(b.variants)
	for _, v := range a.variants {
		if j := inB[v.name]; j == 0 {
			c.add(at.held(v), a.inner(v.node).String(), missing)
		} else {
			c.types(at.held(v), a.inner(v.node), b.inner(b.variants[j-1].node))
		}
	}
	for _, v := range b.variants {
		if inA[v.name] == 0 {
			c.add(at.held(v), missing, b.inner(v.node).String())
		}
	}
}

func (c *comparer) fields(at path, a, b typeAt) {
	inA, inB := positions(a.fields), positions(b.fields)
	// A field has moved if its place among the fields that both sides have is another.
	shared := slices.DeleteFunc(slices.Clone(b.fields), func(f field) bool { return inA[f.name] == 0 })
	for i, f := range a.fields {
		named := field{name: f.name}
		j := inB[f.name]
		if j == 0 {
			c.add(at.field(named), a.inner(f.node).String(), missing)
			continue
		}
		g := b.fields[j-1]
		if shared[0].name != f.name {
			c.add(at.field(named), fmt.Sprintf("field %d of %d", i+1, len(a.fields)), fmt.Sprintf("moved to %d of %d", j, len(b.fields)))
		}
		shared = shared[1:]
		if f.silent != g.silent {
			c.add(at.field(named), roles[f.silent], roles[g.silent])
		}
		c.types(at.field(f), a.inner(f.node), b.inner(g.node))
	}
	for _, g := range b.fields {
		if inA[g.name] == 0 {
			c.add(at.field(field{name: g.name}), missing, b.inner(g.node).String())
		}
	}
}

var roles = map[bool]string{false: "a field", true: "part of a Pool"}

// positions numbers fields from 1.
func positions(fields []field) map[string]int {
	byName := make(map[string]int, len(fields))
	for i, f := range fields {
		byName[f.name] = i + 1
	}
	return byName
}
