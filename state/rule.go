package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// maxConverted is the most bytes that a value may grow to by the fields added to it.
const maxConverted = 256 << 20

// rule rewrites the encoded values of one type as those of another.
type rule struct {
	from, to  *node
	key, elem *rule
	// parts has one for each field of to, or for each variant of from.
	parts []part
}

// part says where a field comes from, or which variant another becomes.
type part struct {
	*rule        // nil if the other type has no field or variant of that name
	other int    // its index in the other type
	zero  []byte // the encoding of a field that has no rule
}

// rewriter applies rules to a value that a checker has accepted.
type rewriter struct {
	out []byte
}

func (w *rewriter) value(r *rule, c *cursor) *dataError {
	switch r.from.kind {
	case kindStruct:
		return w.fields(r, c)
	case kindArray, kindSlice, kindMap, kindOrdered:
		return w.entries(r, c)
	case kindPointer, kindInterface:
		return w.held(r, c)
	case r.to.kind:
		w.out = append(w.out, c.value(r.from)...)
		return nil
	}
	return w.integer(r.from.kind, r.to.kind, c.take(r.from.size))
}

func (w *rewriter) integer(from, to kind, data []byte) *dataError {
	x, start := integer(from, data), len(w.out)
	w.out = binary.LittleEndian.AppendUint64(w.out, x)[:start+to.width()]
	if integer(to, w.out[start:]) != x || from.signed() != to.signed() && int64(x) < 0 {
		return badData("%s does not fit a %s", scalarText(from, data), kinds[to].name)
	}
	return nil
}

func (w *rewriter) fields(r *rule, c *cursor) *dataError {
	sources := make([][]byte, 0, 16)
	for _, f := range r.from.fields {
		sources = append(sources, c.value(f.node))
	}
	for i, p := range r.parts {
		if p.rule == nil {
			w.out = append(w.out, p.zero...)
			continue
		}
		c := cursor{sources[p.other]}
		if err := w.value(p.rule, &c); err != nil {
			return err.inField(r.to.fields[i])
		}
	}
	if len(w.out) > maxConverted {
		return badData("it grows to over %d bytes", maxConverted)
	}
	return nil
}

func (w *rewriter) held(r *rule, c *cursor) *dataError {
	number := c.uvarint()
	if number == 0 {
		w.out = append(w.out, 0)
		return nil
	}
	held, p := r.from.choice(number), part{rule: r.elem}
	if r.from.kind == kindInterface {
		p = r.parts[number-1]
	}
	if p.rule == nil {
		return badData("it holds a %s, which is no longer registered", held.name)
	}
	w.out = binary.AppendUvarint(w.out, uint64(p.other)+1)
	if err := w.value(p.rule, c); err != nil {
		return err.in(string(path(nil).held(held)))
	}
	return nil
}

func (w *rewriter) entries(r *rule, c *cursor) *dataError {
	count := c.count(r.from)
	if r.to.kind != kindArray {
		w.out = binary.AppendUvarint(w.out, uint64(count+1))
	}
	if count > 0 && r.to.padded() {
		w.out = append(w.out, make([]byte, count)...)
	}
	var starts []int
	for i := range count {
		var key []byte
		if r.key != nil {
			starts, key = append(starts, len(w.out)), c.value(r.from.key)
			if err := w.value(r.key, &cursor{key}); err != nil {
				return err.in("[key]")
			}
		}
		switch err := w.value(r.elem, c); {
		case err != nil && r.key != nil:
			return err.in("[" + brief(r.from.key, key) + "]")
		case err != nil:
			return err.in(fmt.Sprintf("[%d]", i))
		}
	}
	if r.to.kind == kindMap && count > 1 {
		w.sortEntries(starts)
	}
	return nil
}

// sortEntries puts a map's entries in the order of their rewritten keys.
func (w *rewriter) sortEntries(starts []int) {
	entries, end := make([][]byte, len(starts)), len(w.out)
	for i, start := range slices.Backward(starts) {
		entries[i], end = slices.Clone(w.out[start:end]), start
	}
	slices.SortFunc(entries, bytes.Compare)
	w.out = append(w.out[:end], slices.Concat(entries...)...)
}
