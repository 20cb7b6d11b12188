package state

import (
	"iter"
	"strconv"
)

// Handle names an entity in a [Pool], as a pointer would, but is plain data: it
// can be state, an input or a map key. Once the entity is removed, the handle
// finds nothing, even if its slot is reused. The zero Handle never finds anything.
type Handle struct {
	index      uint32
	generation uint32
}

// Index returns the entity's slot: a small number that no other live entity of
// the pool has, and the one that a [Difference] shows.
func (h Handle) Index() int { return int(h.index) }

// String returns the slot and its generation, as in "3#1", or "none".
func (h Handle) String() string {
	if h == (Handle{}) {
		return "none"
	}
	return strconv.FormatUint(uint64(h.index), 10) + "#" + strconv.FormatUint(uint64(h.generation), 10)
}

// Pool holds entities of type T, and is state if T is. Handles and order depend
// only on the calls made, so they are the same on every peer and after a rollback.
// Add, Get and Remove take constant time. The zero Pool is empty.
//
// A pointer to an entity is valid until the next Add or the end of the Step; keep
// the Handle instead.
type Pool[T any] struct {
	slots []slot[T] `instep:"silent"`
	free  uint32    // one more than the index of the slot freed last, or 0
	count uint32
}

type slot[T any] struct {
	generation uint32 // odd while the slot is in use
	nextFree   uint32 // as Pool.free, while it is not
	value      T      `instep:"silent"`
}

func (s *slot[T]) used() bool { return s.generation&1 == 1 }

// Len returns the number of entities.
func (p *Pool[T]) Len() int { return int(p.count) }

// Add stores an entity in the slot that was freed last, or else in a new one.
func (p *Pool[T]) Add(entity T) Handle {
	i := p.free - 1
	// A decoded pool may hold any numbers, so the free list is not trusted.
	if i >= uint32(len(p.slots)) || p.slots[i].used() {
		i = uint32(len(p.slots))
		p.slots = append(p.slots, slot[T]{})
	}
	s := &p.slots[i]
	p.free = s.nextFree
	p.count++
	*s = slot[T]{generation: s.generation + 1, value: entity}
	return Handle{i, s.generation}
}

// Get returns the entity that h names, or nil if it is gone.
func (p *Pool[T]) Get(h Handle) *T {
	if h.index >= uint32(len(p.slots)) {
		return nil
	}
	if s := &p.slots[h.index]; s.used() && s.generation == h.generation {
		return &s.value
	}
	return nil
}

// Remove removes the entity that h names, and reports whether it was there.
func (p *Pool[T]) Remove(h Handle) bool {
	if p.Get(h) == nil {
		return false
	}
	s := &p.slots[h.index]
	*s = slot[T]{generation: s.generation + 1}
	p.count--
	// A slot whose generation has wrapped is retired, or old handles would find it.
	if s.generation != 0 {
		s.nextFree, p.free = p.free, h.index+1
	}
	return true
}

// Clear removes every entity. Their handles stay dead, which they would not if
// the pool were set to its zero value.
func (p *Pool[T]) Clear() {
	for i := len(p.slots) - 1; i >= 0; i-- {
		p.Remove(Handle{uint32(i), p.slots[i].generation})
	}
}

// All visits the entities in the order of their slots, which never change. The
// loop may remove any entity, and may add some: one is visited only if it takes a
// freed slot that the loop has yet to reach. After an Add, Get the current entity again.
func (p *Pool[T]) All() iter.Seq2[Handle, *T] {
	return func(yield func(Handle, *T) bool) {
		for i, n := 0, len(p.slots); i < min(n, len(p.slots)); i++ {
			if s := &p.slots[i]; s.used() && !yield(Handle{uint32(i), s.generation}, &s.value) {
				return
			}
		}
	}
}

// Values is All without the handles.
func (p *Pool[T]) Values() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, entity := range p.All() {
			if !yield(entity) {
				return
			}
		}
	}
}
