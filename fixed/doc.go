// Package fixed is game math that gives the same bits on every CPU and in the
// browser: Q32.32 numbers ([Num]), the functions of package math, vectors
// ([Vec2], [Vec3], [Quat]), shapes with overlap tests, ray casts and sweeps, a
// [Grid] for neighbour queries, and random numbers ([Rand]).
//
// # Rules
//
// [Num.Mul], [Num.Div] and [Sqrt] round to nearest, ties away from zero, so a
// mirrored match plays mirrored. The other functions of a Num are within one
// step (2^-32) of the true value; [Exp], [Exp2], [Pow] and [Tan] are within one
// step or 2^-40 of the value, whichever is larger. Angles are in radians.
//
// A result out of range saturates at [Min] or [Max]. No function but
// [MustParse] panics, because a step on guessed inputs meets states that real
// play never does: each says what it returns where mathematics has no answer.
// Go's own + and - wrap around, so every function takes every int64.
//
// Every result bit is part of the replay format, and stays the same in every
// release. All types but Grid are plain, comparable data that can live in a
// game's state.
//
// # Shapes
//
// A shape contains its boundary, but shapes that only touch do not overlap, so
// after a push-out they no longer do. [Hit] has the rules of casts and sweeps.
// Shapes need their coordinates and sizes within ±2^28 (268 million); beyond
// that, results are still the same everywhere but may be wrong.
package fixed

// In this package's comments, "Qn" is an integer that counts 2^-n.

//go:generate go run ./internal/gen tables.go
