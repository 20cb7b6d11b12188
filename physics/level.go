package physics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/instep-netcode/instep/state"
)

// ErrLevel is wrapped by [World.Err] while the world's state names a level that this
// copy of the world was never given.
var ErrLevel = errors.New("physics: unknown level")

// Level is static geometry that is not state, and so costs nothing to save, hash or
// send. It never changes, and any number of worlds and goroutines may share it.
//
// Where a body is expected, the zero [BodyID] stands for the level.
type Level struct {
	colliders   []collider
	tree        tree
	fingerprint uint64 // is never 0, which stands for no level
}

// NewLevel returns a level of these shapes, or the reason why one is refused.
func NewLevel(shapes ...Shape) (*Level, error) {
	l := new(Level)
	for i := range shapes {
		s := &shapes[i]
		if err := s.Err(); err != nil {
			return nil, fmt.Errorf("shape %d of the level: %w", i, err)
		}
		if len(l.colliders)+s.len() > MaxShapes {
			return nil, fmt.Errorf("%w: a level has over %d convex shapes and links", ErrShape, MaxShapes)
		}
		for k := range s.len() {
			c := s.collider(k)
			if !inWorld(c.origin.fixed()) {
				return nil, fmt.Errorf("shape %d of the level: %w", i, refusePoint(c.origin.fixed()).err)
			}
			c.box = c.bounds(pose{c.origin, rot{cos: one}})
			l.tree.insert(c.box, ^int32(len(l.colliders)))
			l.colliders = append(l.colliders, c)
		}
	}
	l.fingerprint = fingerprintOf(&l.colliders)
	return l, nil
}

func fingerprintOf(colliders *[]collider) uint64 {
	// The type is plain, so For cannot fail.
	codec, _ := state.For[[]collider]() //instep:allow it only caches the plan of a type
	return codec.Hash(colliders) | 1
}

// SetLevel makes l the world's level, in place of any other. A nil l is none.
//
// The state records only a fingerprint of l. So each peer builds the level itself, and
// sets it in the function that makes the game. A game that changes levels in mid-match
// also calls [World.KnowLevels] there.
func (w *World) SetLevel(l *Level) {
	w.KnowLevels(l)
	var fingerprint uint64
	if l != nil {
		fingerprint = l.fingerprint
	}
	if fingerprint == w.level || !w.edit() {
		return
	}
	w.dropContacts(func(c *contact) bool { return c.a < 0 || c.b < 0 })
	w.level, w.scratch.level = fingerprint, l
	for i := range w.bodies.items {
		w.disturb(int32(i))
	}
}

// KnowLevels lets the world find these levels when a restored or decoded state names
// one of them. It does not change the state.
func (w *World) KnowLevels(levels ...*Level) {
	for _, l := range levels {
		if l != nil && w.findLevel(l.fingerprint) == nil {
			w.levels = append(slices.Clip(w.levels), l)
			w.synced.yes = false
		}
	}
}

func (w *World) findLevel(fingerprint uint64) *Level {
	for _, l := range w.levels {
		if l.fingerprint == fingerprint {
			return l
		}
	}
	return nil
}
