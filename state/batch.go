package state

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// tabular reports whether the length of a value's encoding can be known without
// encoding it: it has only runs, strings, and slices whose elements are a run.
func (p *plan) tabular() bool {
	for i := range p.wire {
		switch s := &p.wire[i]; {
		case s.op.isRun(), s.op == opString:
		case s.op == opSlice && s.plan.elem.flat && s.plan.elem.size > 0:
		default:
			return false
		}
	}
	return true
}

// appendBatch encodes up to batch values of a tabular plan. It works out where
// each will start, and then takes each step for all of them in one tight loop,
// which is twice as fast as choosing a step for each field of each value.
func appendBatch(buf []byte, p *plan, first addr, count int) []byte {
	var table [batch]int
	at := table[:count] // each value's variable length at first, then its place in buf
	fixed := 0
	for j := range p.wire {
		switch s := &p.wire[j]; s.op {
		case opRun, opFloat32, opFloat64:
			fixed += s.n
		case opString:
			measureStrings(at, first.add(s.offset), p.size)
		default:
			measureSlices(at, first.add(s.offset), p.size, s.plan.elem.size)
		}
	}
	end := len(buf)
	for i, variable := range at {
		at[i] = end
		end += fixed + variable
	}
	if end == len(buf) {
		return buf
	}
	buf = slices.Grow(buf, end-len(buf))[:end]

	written := 0 // by runs, which are the same for all and so are left out of at
	for j := range p.wire {
		switch s := &p.wire[j]; s.op {
		case opRun:
			putRuns(addrOf(&buf[written]), at, first.add(s.offset), p.size, s.n)
			written += s.n
		case opFloat32, opFloat64:
			for i, offset := range at {
				encodeFloats(s.op, buf[written+offset:], first.add(i*p.size+s.offset).bytes(s.n))
			}
			written += s.n
		case opString:
			putStrings(buf[written:], at, first.add(s.offset), p.size)
		default:
			putSlices(buf[written:], at, first.add(s.offset), p.size, s.plan.elem.size)
		}
	}
	return buf
}

func uvarintSize(x int) int {
	if x < 0x80 {
		return 1
	}
	return (bits.Len(uint(x)) + 6) / 7
}

func measureStrings(sizes []int, first addr, stride int) {
	for i := range sizes {
		n := len(*first.add(i * stride).string())
		sizes[i] += uvarintSize(n) + n
	}
}

func measureSlices(sizes []int, first addr, stride, elemSize int) {
	for i := range sizes {
		n := first.add(i * stride).slice().len
		sizes[i] += uvarintSize(n+1) + n*elemSize
	}
}

func putRuns(out addr, at []int, first addr, stride, n int) {
	switch {
	case n > 32:
		for i, offset := range at {
			copy(out.add(offset).bytes(n), first.add(i*stride).bytes(n))
		}
	case n >= 16:
		putChunks[[16]byte](out, at, first, stride, n-16)
	case n >= 8:
		putChunks[[8]byte](out, at, first, stride, n-8)
	case n >= 4:
		putChunks[[4]byte](out, at, first, stride, n-4)
	case n >= 2:
		putChunks[[2]byte](out, at, first, stride, n-2)
	default:
		putChunks[[1]byte](out, at, first, stride, 0)
	}
}

// putChunks covers each run with a chunk at its start and another at last.
func putChunks[T chunk](out addr, at []int, first addr, stride, last int) {
	for i, offset := range at {
		to, from := out.add(offset), first.add(i*stride)
		move[T](to, from, 0)
		if last > 0 {
			move[T](to, from, last)
		}
	}
}

func putStrings(out []byte, at []int, first addr, stride int) {
	for i := range at {
		text := *first.add(i * stride).string()
		at[i] += binary.PutUvarint(out[at[i]:], uint64(len(text)))
		at[i] += copy(out[at[i]:], text)
	}
}

func putSlices(out []byte, at []int, first addr, stride, elemSize int) {
	for i, offset := range at {
		h := first.add(i * stride).slice()
		n := h.len * elemSize
		if n >= 16 && n < 127 {
			out[offset] = byte(h.len + 1)
			to, from := addrOf(&out[offset+1]), h.data
			for done := 0; done < n-16; done += 16 {
				move[[16]byte](to, from, done)
			}
			move[[16]byte](to, from, n-16)
			at[i] = offset + 1 + n
			continue
		}
		count := h.len + 1
		if h.data.isNil() {
			count = 0
		}
		offset += binary.PutUvarint(out[offset:], uint64(count))
		at[i] = offset + copy(out[offset:], h.data.bytes(n))
	}
}
