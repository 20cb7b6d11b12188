// Package replay records matches, and plays, verifies and reads the recordings.
//
// To record, set [instep.Match.Record]. A replay holds the first state, every
// confirmed input, a hash each second and a keyframe now and then, together
// with a description of the game's types.
//
//   - [Play] runs a replay as an [instep.Session], so a game's loop needs no
//     change, and adds pause, speed, single steps and seeks.
//   - [Verify] runs it flat out, and says where this build leaves the recording.
//     Package replaytest does that for a folder.
//   - [Reader] streams its inputs and states without the game.
//   - [Repair] saves what it can of a file that was cut short or damaged.
//   - [Writer] records a game that is stepped outside a session.
//
// A [Report] is the file that explains a desync, and a [SavedGame] the one that a
// match goes on from. No file is trusted: each size has a limit, and each block a
// checksum. docs/replay-format.md gives the bytes.
package replay
