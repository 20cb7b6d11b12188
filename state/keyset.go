package state

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
)

// keySet finds a repeated key among the encoded entries of a Map.
type keySet struct {
	data []byte
	// slots is probed linearly. Each is 0, or how many bytes of data remain where a key starts.
	slots []int
}

var keySets = sync.Pool{New: func() any { return new(keySet) }}

// newKeySet returns an empty set for up to count keys that lie in data.
func newKeySet(data []byte, count int) *keySet {
	s := keySets.Get().(*keySet)
	size := 1 << bits.Len(uint(count+count/2))
	s.data, s.slots = data, slices.Grow(s.slots[:0], size)[:size]
	clear(s.slots)
	return s
}

func (s *keySet) release() {
	s.data = nil
	keySets.Put(s)
}

// add reports whether the key at the front of rest, which is a tail of the data, is new.
func (s *keySet) add(rest []byte, keySize int) bool {
	key, mask := rest[:keySize], len(s.slots)-1
	slot := int(maphash.Bytes(hashSeed, key)) & mask
	for ; s.slots[slot] != 0; slot = (slot + 1) & mask {
		// No key's encoding is a prefix of another's.
		if bytes.HasPrefix(s.data[len(s.data)-s.slots[slot]:], key) {
			return false
		}
	}
	s.slots[slot] = len(rest)
	return true
}
