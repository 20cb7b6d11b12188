// Package physics simulates rigid bodies and characters in the plane, with the
// same bits on every CPU.
//
// A [World] is plain state. Make it a field of the game's struct and call
// [World.Step] on each tick; saving, rollback, late joins and replays then need
// no further code.
//
//	var w physics.World
//	w.Gravity = fixed.V2(0, -10*fixed.One)
//	w.Add(physics.BodyDef{}, physics.Box(20*fixed.One, fixed.Half))
//	crate := w.Add(physics.BodyDef{Kind: physics.Dynamic, Pos: at}, physics.Box(fixed.Half, fixed.Half))
//	w.Step(f.DT)
//	pos := w.Pos(crate)
//
// Lengths are tuned for metres, not pixels. Angles are in radians and run from
// +X toward +Y.
//
// Nothing here panics. An id of something that was removed finds nothing: getters
// return zero and setters do nothing. A value out of range is clamped. What cannot
// be built is refused, and [World.Err] gives the reason.
//
// The solver uses soft constraints in substeps, speculative contacts and warm
// starting, as Erin Catto describes them. The manual is docs/physics.md.
package physics
