// Package census reads a game's state as a list of numbers, again and again,
// and learns how each of its fields behaves: whether it changes at all, seldom
// or all the time, by how much, and whether the players have a say in it.
package census

import (
	"reflect"
	"slices"
)

// Leaf is one number in the state: a boolean, a number, the length of a list,
// or the hash of a string. A leaf that the state lacks for now counts as zero.
type Leaf struct {
	Field *Field
	ID    uint64 // no other leaf has it
	Value int64

	// Next and Previous are the neighbours that belong to the same thing, as X
	// and Y do. Either may be nil.
	Next, Previous *Leaf

	before            int64 // the value in the reading before
	readAt, changedAt int   // numbers of readings
}

// Changed reports whether the leaf's value differs from that of the reading before.
func (l *Leaf) Changed() bool { return l.Value != l.before }

// Census follows the leaves of one type of state.
type Census struct {
	root    node
	fields  []*Field
	byPath  map[string]*Field
	last    map[uint64]*Leaf // the newest leaf of each thing, which has no Next yet
	leaves  uint64
	reading int

	present, absent []*Leaf // in this reading, and scratch space for the one before
	changed         []*Leaf
	blindReadings   int
}

// New returns a census that has read nothing.
func New() *Census { return &Census{byPath: map[string]*Field{}, last: map[uint64]*Leaf{}} }

// Jump reads a state that does not follow from the last one, and learns nothing.
// Like all methods that read, it takes an addressable value that package state accepts.
func (c *Census) Jump(world reflect.Value) { c.read(world) }

// Follow reads a state that play has led to from the last one. It returns the
// leaves that changed, in a slice that is valid until the next reading.
func (c *Census) Follow(world reflect.Value) []*Leaf {
	c.read(world)
	for _, leaf := range c.changed {
		leaf.Field.note(leaf, leaf.changedAt == c.reading-1)
		leaf.changedAt = c.reading
	}
	return c.changed
}

// FollowBlind is Follow for play without aim, which shows what is easy to change.
func (c *Census) FollowBlind(world reflect.Value) {
	c.blindReadings++
	for _, leaf := range c.Follow(world) {
		if f := leaf.Field; f.countedAt != c.reading {
			f.countedAt = c.reading
			f.blindChanges++
		}
	}
}

// Contrast learns which fields the players steer. Each call of play must go
// on from the state that was read last, for the same time but with other inputs.
func (c *Census) Contrast(play func() reflect.Value) {
	c.read(play())
	moved := slices.Clone(c.changed)
	c.read(play())
	for _, leaf := range c.changed {
		leaf.Field.steered++
	}
	for _, leaf := range moved {
		if !leaf.Changed() && leaf.Field.countedAt != c.reading {
			leaf.Field.countedAt = c.reading
			leaf.Field.passive++
		}
	}
}

// Leaves returns the leaves of the last reading, in a slice that is valid until the next.
func (c *Census) Leaves() []*Leaf { return c.present }

// Restless reports whether the field changes as a position or a timer does. A
// change to any other field is an event, such as a door that opens.
func (c *Census) Restless(f *Field) bool { return 16*f.blindChanges > c.blindReadings || f.flows() }

// Unchanged returns the paths of the fields that were never seen to change, and
// the number of all fields. Those in a list that stayed empty are not known.
func (c *Census) Unchanged() (paths []string, all int) {
	for _, f := range c.fields {
		if f.changes == 0 {
			paths = append(paths, f.Path)
		}
	}
	return paths, len(c.fields)
}

func (c *Census) read(world reflect.Value) {
	c.reading++
	c.present, c.absent, c.changed = c.absent[:0], c.present, c.changed[:0]
	c.visit(&c.root, world, 1)
	for _, leaf := range c.present {
		if leaf.Changed() {
			c.changed = append(c.changed, leaf)
		}
	}
	for _, leaf := range c.absent {
		if leaf.readAt != c.reading {
			leaf.before, leaf.Value = 0, 0
		}
	}
}

// add adds to the value that the node's leaf has in this reading.
func (c *Census) add(n *node, value int64) {
	if n.leaf == nil {
		n.leaf = c.newLeaf(n)
	}
	leaf := n.leaf
	if leaf.readAt != c.reading {
		leaf.before, leaf.Value, leaf.readAt = leaf.Value, 0, c.reading
		c.present = append(c.present, leaf)
	}
	leaf.Value += value
}

func (c *Census) newLeaf(n *node) *Leaf {
	field := c.byPath[n.path]
	if field == nil {
		field = &Field{Path: n.path}
		c.byPath[n.path], c.fields = field, append(c.fields, field)
	}
	c.leaves++
	leaf := &Leaf{Field: field, ID: c.leaves}
	if previous := c.last[n.owner]; previous != nil {
		previous.Next, leaf.Previous = leaf, previous
	}
	c.last[n.owner] = leaf
	return leaf
}
