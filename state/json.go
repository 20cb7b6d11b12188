package state

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// AppendJSON appends an encoded value to buf as JSON on one line. A fixed.Num is
// its exact decimal, nil is null, a map is an object, and a type that marshals
// itself is a string of hexadecimal. An interface is an object with one member,
// named for the type that it holds. NaN and the infinities are strings.
// After an error it returns buf as it was.
func (s *Schema) AppendJSON(buf, data []byte) ([]byte, error) {
	if err := s.check(data); err != nil {
		return buf, err
	}
	return appendJSON(buf, s.root, &cursor{data}), nil
}

func appendJSON(buf []byte, n *node, c *cursor) []byte {
	switch n.kind {
	case kindStruct:
		buf = append(buf, '{')
		for i, f := range n.fields {
			buf = append(append(append(comma(buf, i), '"'), f.name...), '"', ':')
			buf = appendJSON(buf, f.node, c)
		}
		return append(buf, '}')
	case kindArray, kindSlice, kindMap, kindOrdered:
		return appendJSONEntries(buf, n, c)
	case kindPointer, kindInterface:
		return appendJSONHeld(buf, n, c)
	case kindFloat32, kindFloat64:
		if x := floatOf(n.kind, integer(n.kind, c.data)); math.IsNaN(x) || math.IsInf(x, 0) {
			return appendJSONString(buf, cellText(n, c))
		}
	case kindString, kindMarshaled:
		return appendJSONString(buf, cellText(n, c))
	case kindNum:
		return appendExact(buf, integer(kindNum, c.take(n.size)))
	}
	return append(buf, scalarText(n.kind, c.take(n.size))...)
}

func appendJSONHeld(buf []byte, n *node, c *cursor) []byte {
	number := c.uvarint()
	if number == 0 {
		return append(buf, "null"...)
	}
	held := n.choice(number)
	if n.kind == kindPointer {
		return appendJSON(buf, held.node, c)
	}
	buf = append(appendJSONString(append(buf, '{'), held.name), ':')
	return append(appendJSON(buf, held.node, c), '}')
}

func appendJSONEntries(buf []byte, n *node, c *cursor) []byte {
	count := c.count(n)
	if count < 0 {
		return append(buf, "null"...)
	}
	brackets := "[]"
	if n.kind.keyed() {
		brackets = "{}"
	}
	buf = append(buf, brackets[0])
	for i := range count {
		buf = comma(buf, i)
		if n.kind.keyed() {
			buf = append(appendJSONString(buf, cellText(n.key, c)), ':')
		}
		buf = appendJSON(buf, n.elem, c)
	}
	return append(buf, brackets[1])
}

func comma(buf []byte, i int) []byte {
	if i > 0 {
		return append(buf, ',')
	}
	return buf
}

func appendJSONString(buf []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	for _, r := range string(quoted) {
		// JSON allows DEL, the C1 controls and the marks that turn text round, but a terminal acts on them.
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			buf = fmt.Appendf(buf, `\u%04x`, r)
		} else {
			buf = utf8.AppendRune(buf, r)
		}
	}
	return buf
}

// appendExact writes every digit of a Q32.32 number: at most 32 follow the point.
func appendExact(buf []byte, bits uint64) []byte {
	const fraction = 1<<32 - 1
	if int64(bits) < 0 {
		buf, bits = append(buf, '-'), -bits
	}
	buf = strconv.AppendUint(buf, bits>>32, 10)
	if bits&fraction != 0 {
		buf = append(buf, '.')
	}
	for bits&fraction != 0 {
		bits = bits & fraction * 10
		buf = append(buf, '0'+byte(bits>>32))
	}
	return buf
}
