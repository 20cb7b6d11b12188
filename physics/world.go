package physics

import (
	"errors"

	"github.com/instep-netcode/instep/fixed"
)

// Version numbers the solver. A world records the version that began it, and the result
// bits of a version never change.
const Version = 1

// ErrFull is wrapped by the reason for a refusal when a world is at [MaxShapes].
var ErrFull = errors.New("physics: the world is full")

// World holds bodies and joints. The zero World is empty and has no gravity.
//
// It is state, down to the impulses that the next step starts from, so a restored or
// decoded world goes on with the same bits as the original. Copy it only through package
// state, as sessions do. It is for one goroutine at a time, queries included.
type World struct {
	// Gravity is the acceleration of dynamic bodies.
	Gravity fixed.Vec2
	// Substeps is how many parts a step is solved in. More are stiffer and slower. The
	// default gives 240 a second: 4 at 60 ticks a second.
	Substeps int32
	// NoSleep keeps every dynamic body awake.
	NoSleep bool

	version uint32     // is 0 until the first change
	level   uint64     // the fingerprint of the Level
	gravity fixed.Vec2 // Gravity at the last step
	noSleep bool       // NoSleep at the last step
	substep fixed.Num  // the length of the last substep, which turns impulses into forces

	bodies    table[body] // slot 0 is the level's body
	colliders table[collider]
	joints    table[joint]
	contacts  []contact // those with a body that is awake
	resting   []contact // the others
	events    []Event   // of the last step
	pending   []Event   // for the next step to report

	synced  restoreFlag
	levels  []*Level `instep:"-"`
	scratch *scratch `instep:"-"`
}

// Err returns why the world stands still, if its state is damaged, is of a later solver or
// names an unknown level. Otherwise it returns the reason for the last refusal by Add,
// AddShape, AddMover or Join, or nil.
//
// It is for logs and tests. A refusal is not state, so a game's Step must not branch on
// it; test for the zero id instead.
func (w *World) Err() error {
	if !w.ready() && w.scratch.damage != nil {
		return w.scratch.damage
	}
	return w.scratch.refusal
}

// edit prepares the world for a change, and reports whether one may be made.
func (w *World) edit() bool {
	if w.version == 0 && w.isBlank() {
		w.version = Version
		w.bodies.start()
		w.colliders.start()
		w.joints.start()
		w.bodies.items[0].rot = rot{cos: one}
		w.synced.yes = false
	}
	return w.ready()
}

// isBlank reports whether the world has nothing in it, not even the level's body.
func (w *World) isBlank() bool { return len(w.bodies.items) == 0 }
