package delta

import (
	"bytes"
	"encoding/binary"
)

// worthKeeping is the shortest run that is copied rather than written out. An
// edit costs two bytes.
const worthKeeping = 3

// worthClearing is the shortest run of zeros that gets an edit of its own.
var worthClearing = make([]byte, 5)

// editor writes a patch. It is told which runs of the next state are in the base,
// in the order of the next state, and writes out all that lies between them. So a
// poor guess at what belongs together makes a patch longer, but never wrong.
type editor struct {
	buf        []byte
	base, next []byte
	run        run // the latest, which the following one may extend
	done       int // the bytes of next that buf and kept account for
	cursor     int // in the base, after those
	kept       int // the bytes that the next edit begins by copying
}

// run is bytes that are the same in the base and in the next state.
type run struct{ base, next, length int }

func newEditor(buf, base, next []byte) editor {
	return editor{buf: binary.AppendVarint(buf, int64(len(next)-len(base))), base: base, next: next}
}

// same notes that length bytes at n in the next state are those at b in the base.
func (e *editor) same(b, n, length int) {
	switch r := &e.run; {
	case length == 0:
	case b == r.base+r.length && n == r.next+r.length:
		r.length += length
	default:
		e.commit()
		*r = run{b, n, length}
	}
}

// overlay notes what is the same when two spans are laid over each other, start on start.
func (e *editor) overlay(base, next span) {
	length := min(base.len(), next.len())
	old, now := e.base[base.start:][:length], e.next[next.start:][:length]
	for i := 0; i < length; {
		equal := commonPrefix(old[i:], now[i:])
		e.same(base.start+i, next.start+i, equal)
		i += equal
		i += differingPrefix(old[i:], now[i:])
	}
}

// commit writes the edits that lead up to the latest run, if that is worth them.
func (e *editor) commit() {
	r := e.run
	if r.length < worthKeeping || r.next < e.done {
		return
	}
	e.writeUpTo(r.next)
	if r.base > e.cursor {
		e.edit(opOn, r.base-e.cursor)
	} else if r.base < e.cursor {
		e.edit(opBack, e.cursor-r.base)
	}
	e.kept += r.length
	e.done, e.cursor = r.next+r.length, r.base+r.length
}

func (e *editor) writeUpTo(end int) {
	text := e.next[e.done:end]
	e.done, e.cursor = end, e.cursor+len(text)
	for len(text) > 0 {
		plain := len(text)
		if plain > 2*len(worthClearing) {
			if zeros := bytes.Index(text, worthClearing); zeros >= 0 {
				plain = zeros
			}
		}
		if plain > 0 {
			e.edit(opWrite, plain)
			e.buf = append(e.buf, text[:plain]...)
		}
		text = text[plain:]
		if len(text) > 0 {
			zeros := 1 + commonPrefix(text, text[1:])
			e.edit(opZeros, zeros)
			text = text[zeros:]
		}
	}
}

func (e *editor) edit(op uint64, n int) {
	e.buf = binary.AppendUvarint(binary.AppendUvarint(e.buf, uint64(e.kept)), uint64(n)<<opBits|op)
	e.kept = 0
}

// finish returns the buffer with the whole patch.
func (e *editor) finish() []byte {
	e.commit()
	e.writeUpTo(len(e.next))
	return e.buf
}
