package state

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/instep-netcode/instep/fixed"
)

// maxText is about how many bytes of a value a Difference shows.
const maxText = 120

// integer returns a scalar's bits, extended to 64.
func integer(k kind, data []byte) uint64 {
	var x uint64
	for i, b := range data[:k.width()] {
		x |= uint64(b) << (8 * i)
	}
	unused := 64 - 8*k.width()
	if k.signed() {
		return uint64(int64(x<<unused) >> unused)
	}
	return x
}

func scalarText(k kind, data []byte) string {
	switch x := integer(k, data); {
	case k == kindBool:
		return strconv.FormatBool(x != 0)
	case k == kindNum:
		return fixed.Num(x).String()
	case k.float():
		return strconv.FormatFloat(floatOf(k, x), 'g', -1, 8*k.width())
	case k.signed():
		return strconv.FormatInt(int64(x), 10)
	default:
		return strconv.FormatUint(x, 10)
	}
}

func blobText(k kind, data []byte) string {
	if k == kindString {
		return strconv.Quote(string(data))
	}
	return "0x" + hex.EncodeToString(data)
}

// excerpt shows a long string or marshaled value only around the byte at focus.
func excerpt(k kind, data []byte, focus int) string {
	const context = maxText / 4
	var before, after string
	if len(data) > focus+context && len(data) > 2*context {
		data, after = data[:max(focus+context, 2*context)], "..."
	}
	if focus >= 2*context {
		data, before = data[focus-context:], "..."
	}
	return before + blobText(k, data) + after
}

func shorten(text string) string {
	if len(text) <= maxText {
		return text
	}
	cut := maxText
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	return text[:cut] + "..."
}

// brief shows the start of an encoded value, much as %+v would.
func brief(n *node, data []byte) string { return shorten(text(n, data, maxText)) }

// fullText shows all of an encoded value.
func fullText(n *node, data []byte) string { return text(n, data, math.MaxInt-1) }

func text(n *node, data []byte, limit int) string {
	p := printer{cursor: cursor{data}, limit: limit}
	p.print(n)
	return p.out.String()
}

// printer stops soon after it has written limit bytes.
type printer struct {
	cursor
	out   strings.Builder
	limit int
}

func (p *printer) print(n *node) {
	if p.out.Len() > p.limit {
		return
	}
	switch n.kind {
	case kindStruct:
		p.list("{", len(n.fields), "}", func(i int) {
			p.out.WriteString(n.fields[i].name + ":")
			p.print(n.fields[i].node)
		})
	case kindArray, kindSlice:
		p.list("[", p.count(n), "]", func(int) { p.print(n.elem) })
	case kindPointer, kindInterface:
		p.held(n)
	case kindMap, kindOrdered:
		p.list("map[", p.count(n), "]", func(int) {
			p.print(n.key)
			p.out.WriteByte(':')
			p.print(n.elem)
		})
	case kindString, kindMarshaled:
		data := p.blob()
		p.out.WriteString(blobText(n.kind, data[:min(len(data), p.limit+1)]))
	default:
		p.out.WriteString(scalarText(n.kind, p.take(n.size)))
	}
}

func (p *printer) held(n *node) {
	number := p.uvarint()
	if number == 0 {
		p.out.WriteString("nil")
		return
	}
	held := n.choice(number)
	if n.kind == kindPointer {
		p.out.WriteByte('&')
		p.print(held.node)
		return
	}
	p.list(held.name+"(", 1, ")", func(int) { p.print(held.node) })
}

func (p *printer) list(open string, count int, closing string, item func(i int)) {
	if count < 0 {
		p.out.WriteString("nil")
		return
	}
	p.out.WriteString(open)
	for i := 0; i < count && p.out.Len() <= p.limit; i++ {
		if i > 0 {
			p.out.WriteByte(' ')
		}
		item(i)
	}
	p.out.WriteString(closing)
}
