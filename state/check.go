package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// dataError is a fault in encoded bytes. Its path is built while the check unwinds.
type dataError struct {
	steps  []string // innermost first
	reason string
}

func badData(format string, args ...any) *dataError {
	return &dataError{reason: fmt.Sprintf(format, args...)}
}

func (e *dataError) in(step string) *dataError {
	e.steps = append(e.steps, step)
	return e
}

func (e *dataError) inField(f field) *dataError {
	if f.silent {
		return e
	}
	return e.in("." + f.name)
}

func (e *dataError) Error() string {
	const shown = 32
	var at string
	for _, step := range e.steps[max(0, len(e.steps)-shown):] {
		at = step + at
	}
	if at != "" {
		at = " at " + strings.TrimPrefix(at, ".")
	}
	return "state: bad data" + at + ": " + e.reason
}

const (
	cutShort     = "it ends too soon, so it is cut short or of another type"
	nestsTooDeep = "slices, maps and pointers nest over %d deep"
)

// checker accepts exactly the canonical encodings, without allocating. Everything
// else that reads encoded bytes runs after it and trusts them.
type checker struct {
	native bool // an int must fit this CPU's
	unique bool // the keys of a Map are checked for repeats, which is not needed just to skip it
	depth  int
}

func (c checker) whole(n *node, data []byte) error {
	c.unique = true
	rest, err := c.value(n, data)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return badData("%d bytes follow the value, so it is damaged or of another type", len(rest))
	}
	return nil
}

// value returns what follows the first value in data.
func (c checker) value(n *node, data []byte) (rest []byte, err *dataError) {
	if len(data) < n.size {
		return nil, badData(cutShort)
	}
	if !n.picky {
		return data[n.size:], nil
	}
	switch n.kind {
	case kindBool:
		if data[0] > 1 {
			return nil, badData("a bool is %d, not 0 or 1", data[0])
		}
	case kindInt, kindUint:
		x := binary.LittleEndian.Uint64(data)
		if c.native && (n.kind == kindInt && x != uint64(int(x)) || n.kind == kindUint && x != uint64(uint(x))) {
			return nil, badData("%s does not fit the 32-bit %s of this CPU; declare the field as %[2]s64", scalarText(n.kind, data), kinds[n.kind].name)
		}
	case kindFloat32, kindFloat64:
		if bits := integer(n.kind, data); bits != canonicalBits(n.kind, bits) {
			return nil, badData("a NaN has the bits %#x, not those that every NaN is encoded as", bits)
		}
	case kindPointer, kindInterface:
		return c.held(n, data)
	case kindString, kindMarshaled:
		length, data, err := checkCount(data)
		if err != nil {
			return nil, err
		}
		if length > uint64(len(data)) {
			return nil, badData(cutShort)
		}
		return data[length:], nil
	case kindArray:
		return c.elements(n.elem, data, n.length)
	case kindSlice, kindMap, kindOrdered:
		return c.entries(n, data)
	case kindStruct:
		return c.fields(n, data)
	}
	return data[n.size:], nil
}

func (c checker) fields(n *node, data []byte) (rest []byte, err *dataError) {
	for _, f := range n.fields {
		if len(data) >= f.size && (!f.picky || f.kind == kindBool && data[0] <= 1) {
			data = data[f.size:] // the usual case, without a call
		} else if data, err = c.value(f.node, data); err != nil {
			return nil, err.inField(f)
		}
	}
	return data, nil
}

func checkCount(data []byte) (uint64, []byte, *dataError) {
	count, width := binary.Uvarint(data)
	switch {
	case width == 0:
		return 0, nil, badData(cutShort)
	case width < 0 || width > 1 && data[width-1] == 0:
		return 0, nil, badData("a length is not in its shortest form")
	}
	return count, data[width:], nil
}

func (c checker) elements(elem *node, data []byte, count int) (rest []byte, err *dataError) {
	if !elem.picky {
		return data[count*elem.size:], nil
	}
	for i := range count {
		if data, err = c.value(elem, data); err != nil {
			return nil, err.in(fmt.Sprintf("[%d]", i))
		}
	}
	return data, nil
}

func (c checker) entries(n *node, data []byte) ([]byte, *dataError) {
	claimed, data, err := checkCount(data)
	if err == nil && claimed == 0 && n.kind == kindOrdered {
		return nil, badData("a state.Map is never nil")
	}
	if err != nil || claimed <= 1 {
		return data, err
	}
	if claimed-1 > uint64(len(data))/uint64(n.entrySize()) {
		return nil, badData("%d elements cannot fit in the %d bytes left", claimed-1, len(data))
	}
	c.depth++
	if c.depth > maxValueDepth {
		return nil, badData(nestsTooDeep, maxValueDepth)
	}
	count := int(claimed - 1)
	if n.padded() {
		if bytes.Count(data[:count], []byte{0}) < count || n.kind.keyed() && count > 1 {
			return nil, badData("elements without contents must each be a zero byte, and a map has at most one")
		}
		return data[count:], nil
	}
	if n.kind == kindSlice {
		return c.elements(n.elem, data, count)
	}
	if n.kind == kindOrdered {
		return c.ordered(n, data, count)
	}
	var previous []byte
	for i := range count {
		rest, err := c.value(n.key, data)
		if err != nil {
			return nil, err.in("[key]")
		}
		key := data[:len(data)-len(rest)]
		if i > 0 && bytes.Compare(previous, key) >= 0 {
			return nil, badData("map keys are repeated or out of order")
		}
		if data, err = c.value(n.elem, rest); err != nil {
			return nil, err.in("[" + brief(n.key, key) + "]")
		}
		previous = key
	}
	return data, nil
}

// ordered checks the entries of a Map.
func (c checker) ordered(n *node, data []byte, count int) ([]byte, *dataError) {
	var keys *keySet
	if c.unique {
		keys = newKeySet(data, count)
		defer keys.release()
	}
	for range count {
		rest, err := c.value(n.key, data)
		if err != nil {
			return nil, err.in("[key]")
		}
		key := data[:len(data)-len(rest)]
		if c.unique && !keys.add(data, len(key)) {
			return nil, badData("the key %s is repeated", brief(n.key, key))
		}
		if data, err = c.value(n.elem, rest); err != nil {
			return nil, err.in("[" + brief(n.key, key) + "]")
		}
	}
	return data, nil
}

// held checks a pointer or an interface.
func (c checker) held(n *node, data []byte) ([]byte, *dataError) {
	number, data, err := checkCount(data)
	if err != nil || number == 0 {
		return data, err
	}
	if n.kind == kindPointer && number > 1 {
		return nil, badData("a pointer starts with %d, not 0 or 1", number)
	}
	if n.kind == kindInterface && number > uint64(len(n.variants)) {
		return nil, badData("an interface holds type number %d of %d", number, len(n.variants))
	}
	c.depth++
	if c.depth > maxValueDepth {
		return nil, badData(nestsTooDeep, maxValueDepth)
	}
	held := n.choice(int(number))
	if data, err = c.value(held.node, data); err != nil {
		return nil, err.in(string(path(nil).held(held)))
	}
	return data, nil
}

// cursor reads bytes that a checker has accepted.
type cursor struct{ data []byte }

func (c *cursor) take(n int) []byte {
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) uvarint() int {
	x, width := binary.Uvarint(c.data)
	c.data = c.data[width:]
	return int(x)
}

// blob reads a string, or what a type marshaled itself to.
func (c *cursor) blob() []byte { return c.take(c.uvarint()) }

// count reads the length of an array, slice or map, or -1 for nil, and any padding.
func (c *cursor) count(n *node) int {
	if n.kind == kindArray {
		return n.length
	}
	count := c.uvarint() - 1
	if count > 0 && n.padded() {
		c.take(count)
	}
	return count
}

// value reads one whole value.
func (c *cursor) value(n *node) []byte {
	if !n.variable {
		return c.take(n.size)
	}
	rest, _ := checker{}.value(n, c.data)
	return c.take(len(c.data) - len(rest))
}
