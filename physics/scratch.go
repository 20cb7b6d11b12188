package physics

import "slices"

// scratch is all that a world can rebuild from its state. No result depends on whether
// it was kept or rebuilt.
type scratch struct {
	owner   *World // tells a copy of the World struct from the original
	damage  error  // why the world must not be used
	refusal error
	level   *Level

	trees  [2]tree // of the colliders of static bodies, and of the others
	leaves []leaf  // by collider

	// These follow from who is awake, and regroup renews them when they are stale.
	stale       bool
	awake       []int32
	awakeJoints []int32
	// joined is the sorted pairs of bodies that a joint keeps from colliding.
	joined      []uint64
	joinedStale bool

	// The rest is room to work in.
	found   []int32
	nearby  []int32
	marks   []bool
	spare   [2]hull
	pairs   pairFinder
	solver  solver
	islands []island
	sweeper sweeper
	walker  walker
}

// leaf is where a collider is in the trees.
type leaf struct{ tree, node int32 }

const (
	staticTree = 0
	movingTree = 1
)

// restoreFlag tells a world that package state has overwritten it. It has no bytes of its
// own, but unmarshals itself, which happens on every restore, copy and decode.
type restoreFlag struct{ yes bool }

func (restoreFlag) AppendBinary(b []byte) ([]byte, error) { return b, nil }

func (f *restoreFlag) UnmarshalBinary(data []byte) error {
	if len(data) > 0 {
		return ErrDamaged
	}
	f.yes = false
	return nil
}

// ready brings the scratch up to date, and reports whether the world is begun and sound.
// Only then may indexes in the state be trusted. It never changes the state.
func (w *World) ready() bool {
	if !w.synced.yes || w.scratch.owner != w {
		w.sync()
	}
	return w.scratch.damage == nil && w.version != 0
}

func (w *World) sync() {
	if w.scratch == nil || w.scratch.owner != w {
		w.scratch = &scratch{owner: w}
	}
	s := w.scratch
	w.synced.yes = true
	s.level, s.stale, s.joinedStale = w.findLevel(w.level), true, true
	s.damage = w.check()
	if s.damage != nil {
		return
	}
	// After a rollback most leaves are still right.
	for i := range max(len(s.leaves), len(w.colliders.items)) {
		w.index(int32(i))
	}
}

// index makes the trees agree with a slot of the colliders.
func (w *World) index(i int32) {
	s := w.scratch
	for int(i) >= len(s.leaves) {
		s.leaves = append(s.leaves, leaf{})
	}
	l, used := &s.leaves[i], w.colliders.used(i)
	var box bounds
	var which int32
	if used {
		c := &w.colliders.items[i]
		box = c.box
		if w.bodies.items[c.body].kind != Static {
			which = movingTree
		}
	}
	if l.node != 0 {
		t := &s.trees[l.tree]
		if used && l.tree == which && t.nodes[l.node].bounds == box {
			return
		}
		t.remove(l.node)
		*l = leaf{}
	}
	if used {
		*l = leaf{which, s.trees[which].insert(box, i)}
	}
}

// findStatic appends the colliders of the level and of static bodies that may meet a lane.
func (s *scratch) findStatic(found []int32, l *lane) []int32 {
	if s.level != nil {
		found = s.level.tree.find(found, l)
	}
	return s.trees[staticTree].find(found, l)
}

// findAll returns, in order, all colliders that may meet a lane. It reuses room.
func (s *scratch) findAll(room []int32, l *lane) []int32 {
	found := s.trees[movingTree].find(s.findStatic(room[:0], l), l)
	slices.Sort(found)
	return found
}

// zeroed returns n zero elements, in the memory of s if that is enough.
func zeroed[T any](s []T, n int) []T {
	s = resized(s, n)
	clear(s)
	return s
}

// resized returns n elements of any value, in the memory of s if that is enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
