package state

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// MaxDifferences is the most that a Diff or Compare lists.
const MaxDifferences = 100

// Difference is one place where two values, or two schemas, differ.
type Difference struct {
	Path string // such as "Ships[1].Pos.X"; empty for the value as a whole
	A, B string // each side, as text that is safe to print
}

// String returns a line such as "Ships[1].Pos.X: 3.25 vs 3.2500000002".
func (d Difference) String() string {
	if d.Path == "" {
		return d.A + " vs " + d.B
	}
	return d.Path + ": " + d.A + " vs " + d.B
}

const (
	missing = "missing"
	maxPath = 1024 // bytes of a path that are shown
)

type differences struct{ found []Difference }

func (d *differences) full() bool { return len(d.found) == MaxDifferences }

func (d *differences) add(at path, a, b string) {
	if !d.full() {
		d.found = append(d.found, Difference{string(at), a, b})
	}
}

// Diff lists the first [MaxDifferences] places where two encoded values differ.
// It fails if either is not an encoding of this type.
func (s *Schema) Diff(a, b []byte) ([]Difference, error) {
	if err := s.check(a); err != nil {
		return nil, fmt.Errorf("first value: %w", err)
	}
	if err := s.check(b); err != nil {
		return nil, fmt.Errorf("second value: %w", err)
	}
	return s.diff(a, b), nil
}

func (s *Schema) check(data []byte) error { return checker{}.whole(s.root, data) }

func (s *Schema) diff(a, b []byte) []Difference {
	if bytes.Equal(a, b) {
		return nil
	}
	d := differ{a: cursor{a}, b: cursor{b}}
	if s.root.kind == kindMarshaled {
		return s.diffOpaque(d.a.blob(), d.b.blob())
	}
	d.values(make(path, 0, 2*maxPath), s.root)
	return d.found
}

// differ reads two values side by side. Once it is full, the cursors are lost.
type differ struct {
	differences
	a, b cursor
}

func (d *differ) values(at path, n *node) {
	if d.full() {
		return
	}
	if !n.variable && bytes.Equal(d.a.data[:n.size], d.b.data[:n.size]) {
		d.a.take(n.size)
		d.b.take(n.size)
		return
	}
	if len(at) > maxPath {
		at = append(at[:maxPath], "..."...)
	}
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			d.values(at.field(f), f.node)
		}
	case kindArray, kindSlice:
		d.elements(at, n)
	case kindMap:
		d.entries(at, n)
	case kindOrdered:
		d.ordered(at, n)
	case kindPointer, kindInterface:
		d.held(at, n)
	case kindString, kindMarshaled:
		if a, b := d.a.blob(), d.b.blob(); !bytes.Equal(a, b) {
			from := firstMismatch(a, b)
			d.add(at, excerpt(n.kind, a, from), excerpt(n.kind, b, from))
		}
	default:
		d.add(at, scalarText(n.kind, d.a.take(n.size)), scalarText(n.kind, d.b.take(n.size)))
	}
}

func (d *differ) held(at path, n *node) {
	peek := func(c cursor) int { return c.uvarint() }
	if peek(d.a) != peek(d.b) {
		d.add(at, brief(n, d.a.value(n)), brief(n, d.b.value(n)))
		return
	}
	d.b.uvarint()
	if number := d.a.uvarint(); number > 0 {
		held := n.choice(number)
		d.values(at.held(held), held.node)
	}
}

// ordered pairs the entries of two Maps by key. It also names the first place
// where the keys that both have are in another order.
func (d *differ) ordered(at path, n *node) {
	countA, countB := d.counts(at, n)
	keysA, inA := d.a.entries(n, countA)
	keysB, inB := d.b.entries(n, countB)
	restA, restB := d.a, d.b
	shared := slices.DeleteFunc(slices.Clone(keysB), func(key string) bool { return inA[key] == nil })
	name := func(key string) string { return brief(n.key, []byte(key)) }
	inOrder := true
	for _, key := range keysA {
		if d.full() {
			return
		}
		if inB[key] == nil {
			d.add(at.key(name(key)), brief(n.elem, inA[key]), missing)
			continue
		}
		if inOrder && shared[0] != key {
			d.add(at, name(key)+" before "+name(shared[0]), name(shared[0])+" before "+name(key))
			inOrder = false
		}
		shared = shared[1:]
		if !bytes.Equal(inA[key], inB[key]) {
			d.a, d.b = cursor{inA[key]}, cursor{inB[key]}
			d.values(at.key(name(key)), n.elem)
		}
	}
	for _, key := range keysB {
		if inA[key] == nil && !d.full() {
			d.add(at.key(name(key)), missing, brief(n.elem, inB[key]))
		}
	}
	d.a, d.b = restA, restB
}

// entries reads the encoded keys of a Map in order, and the value of each.
func (c *cursor) entries(n *node, count int) (keys []string, values map[string][]byte) {
	values = make(map[string][]byte, count)
	for range count {
		key := string(c.value(n.key))
		keys, values[key] = append(keys, key), c.value(n.elem)
	}
	return keys, values
}

func (d *differ) counts(at path, n *node) (a, b int) {
	a, b = d.a.count(n), d.b.count(n)
	if a != b {
		d.add(at, lengthText(a), lengthText(b))
	}
	return max(a, 0), max(b, 0)
}

func lengthText(count int) string {
	switch count {
	case -1:
		return "nil"
	case 0:
		return "empty"
	}
	return "length " + strconv.Itoa(count)
}

func (d *differ) elements(at path, n *node) {
	a, b := d.counts(at, n)
	for i := 0; i < max(a, b) && !d.full(); i++ {
		switch {
		case i >= b:
			d.add(at.index(i), brief(n.elem, d.a.value(n.elem)), missing)
		case i >= a:
			d.add(at.index(i), missing, brief(n.elem, d.b.value(n.elem)))
		default:
			d.values(at.index(i), n.elem)
		}
	}
}

func (d *differ) entries(at path, n *node) {
	a, b := d.counts(at, n)
	peek := func(c cursor) []byte { return c.value(n.key) }
	for a+b > 0 && !d.full() {
		order := b - a // enough once one side has run out
		if a > 0 && b > 0 {
			order = bytes.Compare(peek(d.a), peek(d.b))
		}
		switch {
		case order < 0:
			key := d.a.value(n.key)
			d.add(at.key(brief(n.key, key)), brief(n.elem, d.a.value(n.elem)), missing)
			a--
		case order > 0:
			key := d.b.value(n.key)
			d.add(at.key(brief(n.key, key)), missing, brief(n.elem, d.b.value(n.elem)))
			b--
		default:
			d.b.value(n.key)
			d.values(at.key(brief(n.key, d.a.value(n.key))), n.elem)
			a, b = a-1, b-1
		}
	}
}
