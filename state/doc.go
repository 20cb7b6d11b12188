// Package state copies, encodes, hashes and compares plain Go values, with the
// same bytes on every CPU. Sessions use it to save and restore a game, and a
// game needs it directly only for [Pool], its container of entities.
//
// Booleans, integers, strings, arrays, slices, maps and structs of these are
// state, exported or not. So is a type with its own MarshalBinary (or
// AppendBinary) and UnmarshalBinary. Nil and empty stay distinct. Floats,
// pointers, interfaces, funcs and channels are refused with a [TypeError],
// unless their field is tagged:
//
//	Level *Level `instep:"-"`
//
// A tagged field is never read or written.
//
// State owns its slices, and a restore writes into them. So a slice of level
// data, of a package variable or of an input must be cloned before it is stored
// in state.
//
// [Codec] works on a type known when compiling, [Value] on one known only when
// running, and [Schema] on encoded bytes, without the type. All may be used from
// several goroutines, on different values. Two faults of a game make their
// methods panic: a marshalling method that fails on a value of the game's own,
// and a value whose slices and maps nest over 1,000 deep, as they do in a cycle.
package state
