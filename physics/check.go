package physics

import (
	"errors"
	"fmt"
)

// ErrDamaged is wrapped by [World.Err] if the world was decoded from bytes that no
// world gives.
var ErrDamaged = errors.New("physics: the world's state is damaged")

// check finds what would make an index go out of range or a loop run for ever. Numbers
// need no check: any value gives some result.
func (w *World) check() error {
	switch {
	case w.version == 0 && w.isBlank():
		if len(w.colliders.items)+len(w.colliders.free)+len(w.bodies.free)+len(w.joints.free) > 0 {
			return fmt.Errorf("%w in its tables", ErrDamaged)
		}
		return nil
	case w.version != Version:
		return fmt.Errorf("physics: the world is of solver version %d, and this program has version %d", w.version, Version)
	case w.level != 0 && w.scratch.level == nil:
		return fmt.Errorf("%w %016x; give it to SetLevel or KnowLevels when making the game", ErrLevel, w.level)
	case !w.bodies.sound(w.marks(len(w.bodies.items))),
		!w.colliders.sound(w.marks(len(w.colliders.items))),
		!w.joints.sound(w.marks(len(w.joints.items))):
		return fmt.Errorf("%w in its tables", ErrDamaged)
	case !w.soundBodies():
		return fmt.Errorf("%w in its bodies and shapes", ErrDamaged)
	case !w.soundJoints():
		return fmt.Errorf("%w in its joints", ErrDamaged)
	case !w.soundContacts(w.contacts), !w.soundContacts(w.resting):
		return fmt.Errorf("%w in its contacts", ErrDamaged)
	}
	return nil
}

func (w *World) marks(n int) []bool {
	w.scratch.marks = zeroed(w.scratch.marks, n)
	return w.scratch.marks
}

// soundBodies also checks that each collider is in the list of exactly one body.
func (w *World) soundBodies() bool {
	if w.bodies.items[0] != (body{rot: rot{cos: one}}) {
		return false
	}
	unlisted := w.colliders.len()
	for i := int32(1); int(i) < len(w.bodies.items); i++ {
		b := &w.bodies.items[i]
		if !w.bodies.used(i) {
			if *b != (body{}) {
				return false
			}
			continue
		}
		if b.kind > Dynamic || b.kind == Static && b.awake || b.nextAsleep < 0 || int(b.nextAsleep) >= len(w.bodies.items) {
			return false
		}
		for k := b.first; k != 0; k = w.colliders.items[k].sibling {
			if unlisted == 0 || !w.colliders.used(k) {
				return false
			}
			unlisted--
			if c := &w.colliders.items[k]; c.body != i || c.count < 1 || c.count > MaxCorners {
				return false
			}
		}
	}
	return unlisted == 0
}

func (w *World) soundJoints() bool {
	for i := range w.joints.items {
		j := &w.joints.items[i]
		if w.joints.used(int32(i)) && (j.a != 0 && !w.bodies.used(j.a) || j.b != 0 && !w.bodies.used(j.b)) {
			return false
		}
	}
	return true
}

func (w *World) soundContacts(contacts []contact) bool {
	var inLevel int
	if w.scratch.level != nil {
		inLevel = len(w.scratch.level.colliders)
	}
	for i := range contacts {
		c := &contacts[i]
		for _, k := range [...]int32{c.a, c.b} {
			if k < 0 && int(^k) >= inLevel || k >= 0 && !w.colliders.used(k) {
				return false
			}
		}
	}
	return true
}
