package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// encoder holds the buffers that encoding and hashing reuse.
type encoder struct {
	buf     []byte // for callers that have no buffer of their own
	scratch []byte // for a type that marshals itself
	depth   int

	// While hashing, a long run goes straight to the hasher, not through the buffer.
	hashing, streamed bool
	hasher            xxh3.Hasher
}

const (
	longRun    = 16 << 10
	fullBuffer = 1 << 20 // a longer one would be out of the cache before it is hashed
)

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder() *encoder { return encoders.Get().(*encoder) }

// release must not be deferred around append: a panic leaves e unfit for reuse.
func (e *encoder) release() { encoders.Put(e) }

func (p *plan) append(buf []byte, v addr) []byte {
	if p.flat {
		return append(buf, v.bytes(p.size)...)
	}
	e := newEncoder()
	buf = e.append(buf, p, v, 1)
	e.release()
	return buf
}

func (p *plan) hash(v addr) uint64 {
	if p.flat {
		return xxh3.Hash(v.bytes(p.size))
	}
	e := newEncoder()
	e.hashing, e.streamed = true, false
	e.buf = e.append(e.buf[:0], p, v, 1)
	e.hashing = false
	var sum uint64
	if e.streamed {
		_, _ = e.hasher.Write(e.buf)
		sum = e.hasher.Sum64()
	} else {
		sum = xxh3.Hash(e.buf)
	}
	e.release()
	return sum
}

func (p *plan) equal(a, b addr) bool {
	if p.flat {
		return bytes.Equal(a.bytes(p.size), b.bytes(p.size))
	}
	e := newEncoder()
	e.buf = e.append(e.buf[:0], p, a, 1)
	split := len(e.buf)
	e.buf = e.append(e.buf, p, b, 1)
	equal := bytes.Equal(e.buf[:split], e.buf[split:])
	e.release()
	return equal
}

// append encodes count consecutive values.
func (e *encoder) append(buf []byte, p *plan, first addr, count int) []byte {
	if p.flat {
		return e.appendRun(buf, first.bytes(count*p.size))
	}
	if isOneRun(p.wire, p.size) {
		return e.appendFloats(buf, p.wire[0].op, first.bytes(count*p.size))
	}
	if count >= 4 && p.tabular() {
		for i := 0; i < count; i += batch {
			buf = appendBatch(buf, p, first.add(i*p.size), min(batch, count-i))
			if e.hashing && len(buf) > fullBuffer {
				buf = e.stream(buf, nil)
			}
		}
		return buf
	}
	for i := range count {
		for j := range p.wire {
			s := &p.wire[j]
			v := first.add(i*p.size + s.offset)
			if s.op == opRun && s.n < longRun {
				buf = append(buf, v.bytes(s.n)...)
			} else {
				buf = e.appendPart(buf, s, v)
			}
		}
	}
	return buf
}

func (e *encoder) appendRun(buf, run []byte) []byte {
	if len(run) < longRun || !e.hashing {
		return append(buf, run...)
	}
	return e.stream(buf, run)
}

// stream hashes buf and then run, and returns buf emptied.
func (e *encoder) stream(buf, run []byte) []byte {
	if !e.streamed {
		e.streamed = true
		e.hasher.Reset()
	}
	_, _ = e.hasher.Write(buf)
	_, _ = e.hasher.Write(run)
	return buf[:0]
}

func (e *encoder) appendPart(buf []byte, s *step, v addr) []byte {
	switch s.op {
	case opRun:
		return e.appendRun(buf, v.bytes(s.n))
	case opSlice:
		return e.appendSlice(buf, s.plan, v.slice())
	case opInteger:
		return appendInteger(buf, kind(s.n), v.bytes(s.plan.size))
	case opString:
		return append(binary.AppendUvarint(buf, uint64(len(*v.string()))), *v.string()...)
	case opMarshaled:
		data := e.mustMarshal(s.plan.typ, v)
		return append(binary.AppendUvarint(buf, uint64(len(data))), data...)
	case opFloat32, opFloat64:
		return e.appendFloats(buf, s.op, v.bytes(s.n))
	case opPointer:
		return e.appendPointer(buf, s.plan, *v.link())
	case opInterface:
		return e.appendInterface(buf, s.plan, v.iface())
	case opOrdered:
		return e.appendOrdered(buf, s.plan, v)
	case opArray:
		return e.append(buf, s.plan, v, s.n)
	}
	return e.appendMap(buf, s.plan, v.value(s.plan.typ))
}

func appendInteger(buf []byte, k kind, memory []byte) []byte {
	start := len(buf)
	buf = append(buf, memory...)
	if !littleEndian {
		slices.Reverse(buf[start:])
	}
	if !tooWide(k) {
		return buf
	}
	if k.signed() && buf[len(buf)-1] >= 0x80 {
		return append(buf, 0xff, 0xff, 0xff, 0xff)
	}
	return append(buf, 0, 0, 0, 0)
}

func (e *encoder) enter(p *plan) {
	e.depth++
	if e.depth > maxValueDepth {
		tooDeep(p)
	}
}

func (e *encoder) appendSlice(buf []byte, p *plan, h *header) []byte {
	if h.data.isNil() {
		return append(buf, 0)
	}
	buf = binary.AppendUvarint(buf, uint64(h.len)+1)
	if h.len == 0 || len(p.elem.wire) == 0 {
		return append(buf, make([]byte, h.len)...)
	}
	e.enter(p)
	buf = e.append(buf, p.elem, h.data, h.len)
	e.depth--
	return buf
}

// appendMap encodes the entries in Go's order, then rewrites them in the order of their keys' bytes.
func (e *encoder) appendMap(buf []byte, p *plan, m reflect.Value) []byte {
	if m.IsNil() {
		return append(buf, 0)
	}
	buf = binary.AppendUvarint(buf, uint64(m.Len())+1)
	if m.Len() == 0 || len(p.key.wire)+len(p.elem.wire) == 0 {
		return append(buf, make([]byte, m.Len())...)
	}
	e.enter(p)
	hashing := e.hashing
	e.hashing = false

	start := len(buf)
	entries := make([][2]int, 0, m.Len())
	key, elem := reflect.New(p.key.typ), reflect.New(p.elem.typ)
	var iter reflect.MapIter
	for iter.Reset(m); iter.Next(); {
		key.Elem().SetIterKey(&iter)
		elem.Elem().SetIterValue(&iter)
		from := len(buf)
		buf = e.append(e.append(buf, p.key, target(key), 1), p.elem, target(elem), 1)
		entries = append(entries, [2]int{from - start, len(buf) - start})
	}
	// No key's encoding is a prefix of another's, so whole entries sort as their keys do.
	e.scratch = append(e.scratch[:0], buf[start:]...)
	slices.SortFunc(entries, func(a, b [2]int) int { return bytes.Compare(e.scratch[a[0]:a[1]], e.scratch[b[0]:b[1]]) })
	buf = buf[:start]
	for _, entry := range entries {
		buf = append(buf, e.scratch[entry[0]:entry[1]]...)
	}

	e.hashing = hashing
	e.depth--
	return buf
}
