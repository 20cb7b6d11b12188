package delta

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The errors of [Apply].
var (
	ErrMalformed = errors.New("delta: the patch is damaged, or was made from another base")
	ErrTooLarge  = errors.New("delta: the patch describes a state that is over the limit")
)

// The operations of an edit.
const (
	opWrite = iota
	opZeros
	opOn
	opBack
	opBits = 2
)

// maxMove bounds an edit and the cursor, so that their sums cannot overflow.
const maxMove = 1 << 32

// Apply appends to buf the state that a patch makes of base. The two must not
// share memory. On an error it returns buf as long as it was.
//
// The patch is not trusted. Apply refuses one whose result is over limit bytes
// before it allocates, and takes time in proportion to the patch and the result.
// It does not check that the result is an encoding of anything: decoding does.
func Apply(buf, base, patch []byte, limit int) ([]byte, error) {
	growth, read := binary.Varint(patch)
	if read <= 0 || growth < -int64(len(base)) {
		return buf, ErrMalformed
	}
	if growth > int64(limit)-int64(len(base)) {
		return buf, ErrTooLarge
	}
	size := len(base) + int(growth)
	buf = slices.Grow(buf, size)
	if !edit(buf[len(buf):len(buf)+size], base, patch[read:]) {
		return buf, ErrMalformed
	}
	return buf[:len(buf)+size], nil
}

// edit fills all of result, and reports whether the edits were sound.
func edit(result, base, edits []byte) bool {
	var cursor int64
	keep := func(n uint64) bool {
		if n == 0 {
			return true
		}
		if n > uint64(len(result)) || cursor < 0 || cursor+int64(n) > int64(len(base)) {
			return false
		}
		result = result[copy(result[:n], base[cursor:]):]
		cursor += int64(n)
		return true
	}
	for len(edits) > 0 {
		kept, read := binary.Uvarint(edits)
		if read <= 0 || !keep(kept) {
			return false
		}
		edits = edits[read:]
		code, read := binary.Uvarint(edits)
		if read <= 0 || code>>opBits > maxMove {
			return false
		}
		edits = edits[read:]

		switch op, n := code&(1<<opBits-1), int64(code>>opBits); {
		case op == opOn:
			cursor += n
		case op == opBack:
			cursor -= n
		case op == opZeros && n <= int64(len(result)):
			clear(result[:n])
			result, cursor = result[n:], cursor+n
		case op == opWrite && n <= int64(min(len(result), len(edits))):
			copy(result, edits[:n])
			result, edits, cursor = result[n:], edits[n:], cursor+n
		default:
			return false
		}
		if cursor < -maxMove || cursor > maxMove {
			return false
		}
	}
	return keep(uint64(len(result)))
}
