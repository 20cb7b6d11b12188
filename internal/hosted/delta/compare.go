package delta

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// This file compares bytes, eight at a time. Each function stops at the end of the shorter string.

const (
	word     = 8
	highBits = 0x8080808080808080
)

func load(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at:]) }

// differing returns a word with the high bit set in each byte in which two words differ.
func differing(a, b uint64) uint64 {
	x := a ^ b
	return (x&^highBits + ^uint64(highBits) | x) & highBits
}

// commonPrefix returns how many bytes are equal before the first that differs.
func commonPrefix(a, b []byte) int {
	const block = 256
	length, i := min(len(a), len(b)), 0
	for i+word <= length {
		if x := load(a, i) ^ load(b, i); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
		i += word
		if i == 8*word { // a long run, for which the library is faster
			for i+block <= length && bytes.Equal(a[i:i+block], b[i:i+block]) {
				i += block
			}
		}
	}
	for i < length && a[i] == b[i] {
		i++
	}
	return i
}

// commonSuffix returns how many bytes are equal after the last that differs, end on end.
func commonSuffix(a, b []byte) int {
	length, i := min(len(a), len(b)), 0
	for i+word <= length && load(a, len(a)-i-word) == load(b, len(b)-i-word) {
		i += word
	}
	for i < length && a[len(a)-i-1] == b[len(b)-i-1] {
		i++
	}
	return i
}

// differingPrefix returns how many bytes differ before the first that is equal.
func differingPrefix(a, b []byte) int {
	length, i := min(len(a), len(b)), 0
	for ; i+word <= length; i += word {
		if equal := differing(load(a, i), load(b, i)) ^ highBits; equal != 0 {
			return i + bits.TrailingZeros64(equal)/8
		}
	}
	for i < length && a[i] != b[i] {
		i++
	}
	return i
}

// distance returns how many bytes of b differ from those of a, or lie beyond its end.
func distance(a, b []byte) int {
	length, i := min(len(a), len(b)), 0
	count := len(b) - length
	for ; i+word <= length; i += word {
		count += bits.OnesCount64(differing(load(a, i), load(b, i)))
	}
	for ; i < length; i++ {
		if a[i] != b[i] {
			count++
		}
	}
	return count
}
