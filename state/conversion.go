package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Conversion reads the values that an older build of a game has encoded, such as
// the states and inputs of a replay. Fields are matched by name, at every depth:
//
//   - an added field starts at zero, unless the type is an [Upgrader];
//   - a removed field is dropped, and a moved one keeps its value;
//   - an integer may become one that holds all of its values;
//   - an interface may gain types, and lose those that the value does not hold.
//
// A Conversion never changes, and may be used from several goroutines.
type Conversion struct {
	old, current *Schema
	forward      *rule
	mask         *rule
	backward     *rule // nil if the old layout has a field that the current one lacks
}

// NewConversion returns the conversion from an old layout to the current one,
// or an error that names each field that has changed in any other way.
func NewConversion(old, current *Schema) (*Conversion, error) {
	forward, m := match(old.root, current.root, false)
	if m.refusals != nil {
		return nil, errors.New("state: cannot convert from the old layout: " + strings.Join(m.refusals, "; ") +
			"; give such a field a new name, and fill it in an Upgrade method")
	}
	c := &Conversion{old: old, current: current, forward: forward, mask: masker{}.rule(forward)}
	if backward, m := match(current.root, old.root, true); !m.unfilled && m.refusals == nil {
		c.backward = backward
	}
	return c, nil
}

// Upgrader is a state or an input that finishes its own conversion, when it is read from
// a replay or a saved game of an older build.
type Upgrader interface {
	// Upgrade is called on a value that has just been converted from another
	// layout, to fill the fields that should not start at zero. It must depend on
	// nothing but the two values, so that every peer gets the same.
	Upgrade(old Old) error
}

// Old is a value as an older build encoded it. It is valid until Upgrade returns.
type Old struct {
	schema *Schema
	data   []byte
}

// Has reports whether the old layout had a field. The path has no indexes, as in
// "Ships[].Fuel" or "Weapon.(Bow).Arrows".
func (o Old) Has(path string) bool {
	s := pathSearch{wanted: path, seen: map[pathStep]bool{}}
	return s.reaches(nil, o.schema.root)
}

// pathSearch looks for a path in a type.
type pathSearch struct {
	wanted string
	seen   map[pathStep]bool // a type can lead back to itself without adding to the path
}

type pathStep struct {
	node   *node
	length int
}

func (s pathSearch) reaches(at path, n *node) bool {
	step := pathStep{n, len(at)}
	if n == nil || s.seen[step] || !strings.HasPrefix(s.wanted, string(at)) {
		return false
	}
	s.seen[step] = true
	return string(at) == s.wanted || s.reaches(at.elem(n), n.elem) ||
		slices.ContainsFunc(n.fields, func(f field) bool { return s.reaches(at.field(f), f.node) }) ||
		slices.ContainsFunc(n.variants, func(v field) bool { return s.reaches(at.held(v), v.node) })
}

// Decode converts the old value to the type that pointer points to, which need
// declare only the fields that are wanted. That is how to read one that has been
// removed or renamed. It calls no Upgrade method.
func (o Old) Decode(pointer any) error {
	v, err := Of(pointer)
	if err != nil {
		return err
	}
	c, err := NewConversion(o.schema, v.Schema())
	if err != nil {
		return err
	}
	data, err := c.convert(o.data)
	if err != nil {
		return err
	}
	return v.Decode(data)
}

// Decode sets v, which must have the current layout, from data in the old one.
// If the two differ and v is an [Upgrader], it then calls Upgrade. It does not
// trust or keep data, and after an error v is unchanged.
func (c *Conversion) Decode(v Value, data []byte) error {
	if !v.Schema().same(c.current) {
		return fmt.Errorf("state: a %s does not have the layout that this conversion leads to", v.plan.typ)
	}
	if c.old.same(c.current) {
		return v.Decode(data)
	}
	converted, err := c.convert(data)
	if err != nil {
		return err
	}
	upgrader, upgrades := v.Interface().(Upgrader)
	if !upgrades {
		return v.Decode(converted)
	}
	before := v.New()
	before.CopyFrom(v)
	if err := v.Decode(converted); err != nil {
		return err
	}
	if err = upgrader.Upgrade(Old{c.old, data}); err == nil {
		err = v.Check()
	}
	if err != nil {
		v.CopyFrom(before)
		return fmt.Errorf("state: upgrading a %s: %w", v.plan.typ, err)
	}
	return nil
}

// Diff lists the first [MaxDifferences] places where a value in the current
// layout (A) and one in the old (B) differ, among the fields that both have.
func (c *Conversion) Diff(current, old []byte) ([]Difference, error) {
	a, err := rewrite(c.mask, current)
	if err != nil {
		return nil, fmt.Errorf("first value: %w", err)
	}
	b, err := c.convert(old)
	if err != nil {
		return nil, fmt.Errorf("second value: %w", err)
	}
	return c.current.diff(a, b), nil
}

// Reversible reports whether the current layout still has every field of the old.
func (c *Conversion) Reversible() bool { return c.backward != nil }

// Revert returns a value of the current layout as the old build would have
// encoded it, so that it can be checked against a hash of that time. It fails if
// the conversion is not Reversible, or the old layout cannot hold the value.
func (c *Conversion) Revert(current []byte) ([]byte, error) {
	if !c.Reversible() {
		return nil, errors.New("state: the old layout has fields that are gone, so no value can be put back into it")
	}
	return rewrite(c.backward, current)
}

func (c *Conversion) convert(old []byte) ([]byte, error) { return rewrite(c.forward, old) }

// rewrite checks its result too: map keys that lose a field can become equal.
func rewrite(r *rule, data []byte) ([]byte, error) {
	if err := (checker{}).whole(r.from, data); err != nil {
		return nil, err
	}
	w := rewriter{out: make([]byte, 0, len(data))}
	if err := w.value(r, &cursor{data}); err != nil {
		return nil, err
	}
	return w.out, checker{}.whole(r.to, w.out)
}
