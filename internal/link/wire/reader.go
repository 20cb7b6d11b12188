package wire

import (
	"encoding/binary"
	"math"
)

// maxNumber bounds every varint, so that sums of a few cannot overflow.
const maxNumber = math.MaxInt64 >> 8

// Reader takes numbers and bytes off the front of untrusted data. After the
// first fault it returns zeros, so a caller checks OK once, at the end.
type Reader struct {
	data []byte
	bad  bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// OK reports whether everything asked for so far was there.
func (r *Reader) OK() bool { return !r.bad }

// Len returns the number of bytes left.
func (r *Reader) Len() int { return len(r.data) }

func (r *Reader) fail() { r.data, r.bad = nil, true }

// Bytes returns the next n bytes, without copying them.
func (r *Reader) Bytes(n int64) []byte {
	if n > int64(len(r.data)) {
		r.fail()
		return nil
	}
	head := r.data[:n:n]
	r.data = r.data[n:]
	return head
}

// Rest returns all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(int64(len(r.data))) }

// Sized returns bytes that [AppendSized] wrote.
func (r *Reader) Sized() []byte { return r.Bytes(r.Count()) }

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if len(r.data) == 0 {
		r.fail()
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// Uint16 returns the next two bytes, little-endian.
func (r *Reader) Uint16() uint16 { return uint16(r.Byte()) | uint16(r.Byte())<<8 }

// Uint32 returns the next four bytes, little-endian.
func (r *Reader) Uint32() uint32 { return uint32(r.Uint16()) | uint32(r.Uint16())<<16 }

// Uint64 returns the next eight bytes, little-endian.
func (r *Reader) Uint64() uint64 { return uint64(r.Uint32()) | uint64(r.Uint32())<<32 }

// Count returns an unsigned varint.
func (r *Reader) Count() int64 {
	if len(r.data) > 0 && r.data[0] < 0x80 {
		n := r.data[0]
		r.data = r.data[1:]
		return int64(n)
	}
	return r.longCount()
}

func (r *Reader) longCount() int64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 || v > maxNumber {
		r.fail()
		return 0
	}
	r.data = r.data[n:]
	return int64(v)
}

// Signed returns a zigzag varint.
func (r *Reader) Signed() int64 {
	v := r.Count()
	return v>>1 ^ -(v & 1)
}

// AppendCount appends n, which is not negative, as an unsigned varint.
func AppendCount[N ~int | ~int64 | ~uint32](buf []byte, n N) []byte {
	return binary.AppendUvarint(buf, uint64(n))
}

// AppendSized appends data behind its length.
func AppendSized(buf, data []byte) []byte {
	return append(AppendCount(buf, len(data)), data...)
}
