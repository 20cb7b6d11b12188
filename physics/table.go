package physics

// table holds things in slots that are reused. Unlike a state.Pool it can be indexed
// directly, which the inner loops need. Slot 0 is never handed out, so that 0 can
// mean none.
type table[T any] struct {
	items       []T
	generations []uint32 // odd while the slot is in use
	free        []int32
}

// slot is the id of something in a table.
type slot struct {
	index      int32
	generation uint32
}

func (t *table[T]) start() {
	var none T
	t.items, t.generations = append(t.items[:0], none), append(t.generations[:0], 0)
}

func (t *table[T]) len() int { return max(len(t.items)-1-len(t.free), 0) }

// used is safe on a table of any content.
func (t *table[T]) used(i int32) bool {
	return i > 0 && int(i) < min(len(t.items), len(t.generations)) && t.generations[i]&1 == 1
}

// get returns the item that s names, or nil. It is safe on a table of any content.
func (t *table[T]) get(s slot) *T {
	if !t.used(s.index) || t.generations[s.index] != s.generation {
		return nil
	}
	return &t.items[s.index]
}

func (t *table[T]) slot(i int32) slot { return slot{i, t.generations[i]} }

func (t *table[T]) add(item T) int32 {
	if len(t.free) == 0 {
		t.items, t.generations = append(t.items, item), append(t.generations, 1)
		return int32(len(t.items) - 1)
	}
	i := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.items[i] = item
	t.generations[i]++
	return i
}

func (t *table[T]) remove(i int32) {
	var none T
	t.items[i] = none
	t.generations[i]++
	t.free = append(t.free, i)
}

// sound reports whether the free list holds each unused slot exactly once. It needs a
// mark for each item, all false.
func (t *table[T]) sound(marks []bool) bool {
	if len(t.items) == 0 || len(t.items) > MaxShapes+1 || len(t.items) != len(t.generations) || t.generations[0] != 0 {
		return false
	}
	for _, i := range t.free {
		if i <= 0 || int(i) >= len(t.items) || marks[i] {
			return false
		}
		marks[i] = true
	}
	for i := 1; i < len(t.items); i++ {
		if marks[i] == t.used(int32(i)) {
			return false
		}
	}
	return true
}
