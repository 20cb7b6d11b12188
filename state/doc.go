// Package state copies, encodes, hashes and compares plain Go values, with the
// same bytes on every CPU. Sessions use it to save and restore a game, and a
// game needs it directly only for its containers, [Pool] and [Map], and for [Register].
//
// Booleans, integers, strings, arrays, slices, maps and structs of these are
// state, exported or not. So is a type with its own MarshalBinary (or
// AppendBinary) and UnmarshalBinary. Nil and empty stay distinct. Floats,
// pointers and interfaces are state where a game asks for that, and are otherwise
// refused with a [TypeError], as funcs and channels always are:
//
//	Pos    Vec    `instep:"float"` // the floats under this field
//	Boss   *Orc   `instep:"owned"` // a pointer that nothing else shares
//	Weapon Weapon                  // after state.Register[Weapon](Sword{}, &Bow{})
//	Level  *Level `instep:"-"`     // not state: never read or written
//
// State owns its slices, and a restore writes into them. So a slice of level
// data, of a package variable or of an input must be cloned before it is stored
// in state.
//
// [Codec] works on a type known when compiling, [Value] on one known only when
// running, and [Schema] on encoded bytes, without the type. All may be used from
// several goroutines, on different values. Three faults of a game make their
// methods panic: a marshalling method that fails on a value of the game's own, a
// value whose slices and maps nest over 1,000 deep, as they do in a cycle, and
// what [Value.Check] reports.
package state
