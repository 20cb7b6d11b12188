package delta

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

// pairing compares one list with what it was. For each element it picks the one
// in the base that it most likely came from.
type pairing struct {
	*Differ
	list  *shape
	depth int
	old   elements
	count int // of the elements in the next state

	at       int // the element in the next state whose turn it is
	expected int // the one in the base that follows the last one's partner
	index    index
	likeness likeness
}

// run pairs all the elements, given the start of the first, and returns the end of the last.
func (p *pairing) run(start int) int {
	baseEnd := p.old.start(p.old.count)
	for p.at < p.count {
		if p.expected < p.old.count {
			from := p.old.start(p.expected)
			unchanged := p.old.within(p.expected, commonPrefix(p.base[from:baseEnd], p.next[start:]), p.count-p.at)
			p.at, p.expected = p.at+unchanged, p.expected+unchanged
			length := p.old.start(p.expected) - from
			p.out.same(from, start, length)
			start += length
			if p.at == p.count {
				break
			}
		}
		element := span{start, p.next.skip(p.list.elem, start, p.depth)}
		partner, found := p.partner(element)
		p.pair(p.list.elem, p.old.at(partner), element, p.depth)
		if found {
			p.expected = partner + 1
		}
		p.at, start = p.at+1, element.end
	}
	return start
}

// partner returns the element of the base to compare one with. For a new key that
// is a neighbour, whose value may be much the same, and found is false.
func (p *pairing) partner(element span) (partner int, found bool) {
	if p.list.key == nil {
		return p.mostAlike(element), true
	}
	key := p.next[element.start:p.next.skip(p.list.key, element.start, p.depth)]
	for p.list.kind == sorted && p.expected < p.old.count && bytes.Compare(p.identity(p.expected), key) < 0 {
		p.expected++
	}
	for i := p.expected; i < min(p.expected+2, p.old.count); i++ {
		if bytes.HasPrefix(p.base[p.old.start(i):], key) {
			return i, true
		}
	}
	if p.list.kind == keyed {
		if i, ok := p.lookUp(key); ok {
			return i, true
		}
	}
	return min(p.expected, p.old.count-1), false
}

// identity returns what an element of the base is known by: its key, or else all of it.
func (p *pairing) identity(i int) []byte {
	element := p.old.at(i)
	if p.list.key != nil {
		element.end = p.base.skip(p.list.key, element.start, p.depth)
	}
	return p.base.of(element)
}

// lookUp returns the element of the base that has an identity. Its first call
// indexes the list.
func (p *pairing) lookUp(identity []byte) (int, bool) {
	if p.index == nil {
		p.index = p.scratch.newIndex(p.old.count)
		for i := range p.old.count {
			p.index.add(xxh3.Hash(p.identity(i)), i)
		}
	}
	for _, i := range p.index.bucket(xxh3.Hash(identity)) {
		if i >= 0 && bytes.HasPrefix(p.base[p.old.start(int(i)):], identity) {
			return int(i), true
		}
	}
	return 0, false
}
