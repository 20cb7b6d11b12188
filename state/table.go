package state

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"
)

// table is the inside of a Map: its entries in order, and a hash index of them.
//
// A copy takes all of it, so a rollback rebuilds nothing. The encoding has only
// the live entries, so neither the gaps nor the index may show in what a Map does.
type table[K comparable, V any] struct {
	book    `instep:"silent"` // first, so that it lies at the Map's own address
	entries []entry[K, V]     `instep:"silent"`
}

type entry[K comparable, V any] struct {
	key   K
	value V
}

// book is the part of a table that is the same for all types.
type book struct {
	// serials has an ascending number for each entry, by which a loop finds its
	// place after the entries have moved.
	serials []uint64 `instep:"silent"`
	// slots is probed linearly. Each is 0, or one more than an entry's index. Its
	// length is 0, or a power of two that is at least twice the number of entries.
	slots      []uint32 `instep:"silent"`
	live       int
	nextSerial uint64
}

const (
	deleted    = 1 // the bit of a serial that marks a gap
	serialStep = 2
)

// hashSeed differs between processes, so that nobody can choose keys that collide.
var hashSeed = maphash.MakeSeed()

// find returns the index of a key's entry, or else -1 and the slot that it would take.
func (t *table[K, V]) find(key K) (index, slot int) {
	if len(t.slots) == 0 {
		return -1, -1
	}
	mask, free := len(t.slots)-1, -1
	for slot = int(maphash.Comparable(hashSeed, key)) & mask; t.slots[slot] != 0; slot = (slot + 1) & mask {
		i := int(t.slots[slot] - 1)
		if t.serials[i]&deleted != 0 {
			if free < 0 {
				free = slot
			}
		} else if t.entries[i].key == key {
			return i, slot
		}
	}
	if free >= 0 {
		return -1, free
	}
	return -1, slot
}

// crowded reports whether the table must be compacted before it takes another
// entry: its index is half full, or an eighth of its entries are gaps.
func (b *book) crowded() bool {
	return 2*len(b.serials) >= len(b.slots) || b.live < len(b.serials)-len(b.serials)/8
}

// enter books the entry that has just been appended.
func (b *book) enter(slot int) {
	b.serials = append(b.serials, b.nextSerial)
	b.slots[slot] = uint32(len(b.serials))
	b.nextSerial += serialStep
	b.live++
}

// compact closes the gaps.
func (t *table[K, V]) compact() {
	kept := 0
	for i, serial := range t.serials {
		if serial&deleted == 0 {
			t.entries[kept], t.serials[kept] = t.entries[i], serial
			kept++
		}
	}
	clear(t.entries[kept:])
	t.entries, t.serials = t.entries[:kept], t.serials[:kept]
	t.reindex()
}

// reindex makes the index anew, with room for at least an eighth more entries.
// There must be no gaps.
func (t *table[K, V]) reindex() {
	size := 2 << bits.Len(uint(t.live+t.live/8))
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	for i := range t.entries {
		slot := int(maphash.Comparable(hashSeed, t.entries[i].key)) & (size - 1)
		for t.slots[slot] != 0 {
			slot = (slot + 1) & (size - 1)
		}
		t.slots[slot] = uint32(i + 1)
	}
}

// indexed is a pointer to a table of any types.
type indexed interface{ reindex() }

// isOrdered reports whether t is a Map, or is defined from one.
func isOrdered(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && reflect.PointerTo(t.Field(0).Type).Implements(reflect.TypeFor[indexed]())
}

// orderedEntries returns the type of a Map's slice of entries.
func orderedEntries(t reflect.Type) reflect.Type { return t.Field(0).Type.Field(1).Type }

func orderedTypes(t reflect.Type) (key, value reflect.Type) {
	entryType := orderedEntries(t).Elem()
	return entryType.Field(0).Type, entryType.Field(1).Type
}

func isMapEntry(t reflect.Type) bool {
	return t.PkgPath() == ownPath && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).Name == "key"
}

// entriesOffset is where the slice of entries lies in a Map of any types.
var entriesOffset = int(reflect.TypeFor[table[bool, bool]]().Field(1).Offset)

// appendOrdered encodes each stretch of a Map's live entries as it would a slice.
func (e *encoder) appendOrdered(buf []byte, p *plan, v addr) []byte {
	b, entries, entryPlan := v.book(), v.add(entriesOffset).slice(), p.elem.elem
	buf = binary.AppendUvarint(buf, uint64(b.live)+1)
	if b.live == 0 || len(entryPlan.wire) == 0 {
		return append(buf, make([]byte, b.live)...)
	}
	e.enter(p)
	start := 0
	for i, gaps := 0, len(b.serials)-b.live; gaps > 0; i++ {
		if b.serials[i]&deleted == 0 {
			continue
		}
		buf = e.append(buf, entryPlan, entries.data.add(start*entryPlan.size), i-start)
		if e.hashing && len(buf) > longRun {
			buf = e.stream(buf, nil)
		}
		start = i + 1
		gaps--
	}
	if start < entries.len {
		buf = e.append(buf, entryPlan, entries.data.add(start*entryPlan.size), entries.len-start)
	}
	e.depth--
	return buf
}

func (w writer) decodeOrdered(p *plan, v addr, c *cursor) error {
	b, entries := v.book(), v.add(entriesOffset).slice()
	err := w.decodeSlice(p.elem, entries, c)
	if w.fresh {
		*b = book{}
	}
	b.serials, b.slots, b.live, b.nextSerial = b.serials[:0], b.slots[:0], entries.len, 0
	for range b.live {
		b.serials = append(b.serials, b.nextSerial)
		b.nextSerial += serialStep
	}
	if b.live > 0 {
		v.pointer(p.table).Interface().(indexed).reindex()
	}
	return err
}
