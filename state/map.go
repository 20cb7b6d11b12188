package state

import (
	"iter"
	"slices"
)

// Map is a map whose entries stay in the order in which their keys were added,
// so that Step may range over it. It is state if K and V are, and is saved about
// as fast as a slice. Get, Set and Delete take constant time on average. The zero
// Map is empty.
//
// Like a slice, a Map that is assigned to another shares its memory with it. To
// copy one, Set each entry of All in the other.
type Map[K comparable, V any] struct {
	table table[K, V] `instep:"silent"`
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.table.live }

// Get returns the value of a key, and whether the key is there.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if found := m.Ref(key); found != nil {
		return *found, true
	}
	return value, false
}

// Ref returns a pointer to the value of a key, or nil if the key is not there.
// It is valid until the next Set of a new key or the end of the Step.
func (m *Map[K, V]) Ref(key K) *V {
	if i, _ := m.table.find(key); i >= 0 {
		return &m.table.entries[i].value
	}
	return nil
}

// Set gives a key a value. A new key comes last, and any other keeps its place.
func (m *Map[K, V]) Set(key K, value V) {
	t := &m.table
	i, slot := t.find(key)
	if i >= 0 {
		t.entries[i].value = value
		return
	}
	if t.crowded() {
		t.compact()
		_, slot = t.find(key)
	}
	t.entries = append(t.entries, entry[K, V]{key, value})
	t.enter(slot)
}

// Delete removes a key, and reports whether it was there.
func (m *Map[K, V]) Delete(key K) bool {
	t := &m.table
	i, _ := t.find(key)
	if i < 0 {
		return false
	}
	t.entries[i] = entry[K, V]{}
	t.serials[i] |= deleted
	t.live--
	return true
}

// Clear removes every entry, and keeps the memory.
func (m *Map[K, V]) Clear() {
	t := &m.table
	clear(t.entries)
	t.entries, t.serials, t.slots, t.live = t.entries[:0], t.serials[:0], t.slots[:0], 0
}

// All visits the entries in order. The loop may set and delete any key: it does
// not visit one that it has added, nor one that it has deleted.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		t := &m.table
		end := t.nextSerial
		for i := 0; i < len(t.serials) && t.serials[i] < end; {
			serial := t.serials[i]
			if serial&deleted == 0 && !yield(t.entries[i].key, t.entries[i].value) {
				return
			}
			if i < len(t.serials) && t.serials[i]|deleted == serial|deleted {
				i++
			} else { // the loop has made the entries move
				i, _ = slices.BinarySearch(t.serials, serial+serialStep)
			}
		}
	}
}

// Keys is All without the values.
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		for key := range m.All() {
			if !yield(key) {
				return
			}
		}
	}
}

// Values is All without the keys.
func (m *Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, value := range m.All() {
			if !yield(value) {
				return
			}
		}
	}
}
