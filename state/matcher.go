package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// maxRules bounds the work on a schema from a file, whose recursion can pair
// each of its types with many of the game's.
const maxRules = 4 * maxTypeNodes

// matcher makes the rules between two types, pairing fields and variants by name.
type matcher struct {
	rules    map[[2]*node]*rule
	narrows  bool // an integer may become any other, as long as its values fit
	unfilled bool // a field of the target has no source
	refusals []string
}

func match(from, to *node, narrows bool) (*rule, *matcher) {
	m := &matcher{rules: map[[2]*node]*rule{}, narrows: narrows}
	return m.rule(nil, from, to), m
}

func (m *matcher) refuse(at path, reason string) {
	if len(m.refusals) < MaxDifferences {
		m.refusals = append(m.refusals, strings.TrimSpace(shorten(string(at))+" "+reason))
	}
}

func (m *matcher) rule(at path, from, to *node) *rule {
	if r := m.rules[[2]*node{from, to}]; r != nil {
		return r
	}
	r := &rule{from: from, to: to}
	m.rules[[2]*node{from, to}] = r
	switch {
	case len(m.rules) > maxRules:
		m.refuse(at, "has too many fields to match")
	case from.kind.integer() && to.kind.integer() && (m.narrows || widens(from.kind, to.kind)):
	case from.kind != to.kind:
		m.refuse(at, fmt.Sprintf("was %s and is now %s", kinds[from.kind].name, kinds[to.kind].name))
	case from.length != to.length:
		m.refuse(at, fmt.Sprintf("had length %d and now has %d", from.length, to.length))
	default:
		if from.key != nil {
			r.key = m.rule(at.key("key"), from.key, to.key)
		}
		if from.elem != nil {
			r.elem = m.rule(at.elem(from), from.elem, to.elem)
		}
		m.fields(at, r)
		m.variants(at, r)
	}
	return r
}

func (k kind) integer() bool { return kindInt8 <= k && k <= kindUint }

// widens reports whether every value of one kind of integer is a value of another.
func widens(from, to kind) bool {
	if from.signed() == to.signed() {
		return from.width() <= to.width()
	}
	return to.signed() && from.width() < to.width()
}

func (m *matcher) fields(at path, r *rule) {
	sources := positions(r.from.fields)
	for _, f := range r.to.fields {
		p := part{other: sources[f.name] - 1}
		if p.other >= 0 {
			p.rule = m.rule(at.field(f), r.from.fields[p.other].node, f.node)
		} else if !m.narrows {
			p.zero = m.appendZero(nil, at.field(f), f.node)
		}
		m.unfilled = m.unfilled || p.other < 0
		r.parts = append(r.parts, p)
	}
}

func (m *matcher) variants(at path, r *rule) {
	targets := positions(r.to.variants)
	for _, v := range r.from.variants {
		p := part{other: targets[v.name] - 1}
		if p.other >= 0 {
			p.rule = m.rule(at.held(v), v.node, r.to.variants[p.other].node)
		}
		r.parts = append(r.parts, p)
	}
}

// appendZero appends the encoding of a type's zero value.
func (m *matcher) appendZero(buf []byte, at path, n *node) []byte {
	switch {
	case !n.variable:
		return append(buf, make([]byte, n.size)...)
	case n.kind == kindStruct:
		for _, f := range n.fields {
			buf = m.appendZero(buf, at.field(f), f.node)
		}
		return buf
	case n.kind == kindArray:
		return append(buf, slices.Repeat(m.appendZero(nil, at.elem(n), n.elem), n.length)...)
	case n.kind == kindOrdered:
		return append(buf, 1)
	case n.kind == kindMarshaled:
		data, ok := marshalZero(n.goType)
		if !ok {
			m.refuse(at, "is new, and its zero value does not marshal")
		}
		return append(binary.AppendUvarint(buf, uint64(len(data))), data...)
	}
	return append(buf, 0)
}

// masker derives, from the rules that convert an old type, those that take a
// value of the new type to itself with the added fields at zero.
type masker map[*rule]*rule

func (m masker) rule(forward *rule) *rule {
	if forward == nil || m[forward] != nil {
		return m[forward]
	}
	n := forward.to
	r := &rule{from: n, to: n}
	m[forward] = r
	r.elem = m.rule(forward.elem)
	if n.key != nil {
		r.key, _ = match(n.key, n.key, false)
	}
	for i := range n.fields {
		r.parts = append(r.parts, part{m.rule(forward.parts[i].rule), i, forward.parts[i].zero})
	}
	for i, v := range n.variants {
		p := part{other: i}
		if old := slices.IndexFunc(forward.parts, func(p part) bool { return p.other == i }); old >= 0 {
			p.rule = m.rule(forward.parts[old].rule)
		} else {
			p.rule, _ = match(v.node, v.node, false)
		}
		r.parts = append(r.parts, p)
	}
	return r
}
