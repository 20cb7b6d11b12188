// Package instep is the vocabulary of deterministic multiplayer games.
//
// A game is one plain struct with one Step method, see [Game]. Saving,
// restoring, hashing, late joins, replays and fuzzing all follow from that
// struct, and the same game runs under each network model:
//
//   - rollback, for fighting and action games: local input shows at once, and
//     wrong guesses about the others are run again;
//   - lockstep, for large worlds: a tick runs once, when every input is in;
//   - authority, for players who cannot trust or wait for each other: a host is
//     in charge.
//
// Each of those packages makes a [Session] from a game and a [Match]. The game's
// loop calls Update once per refresh, reads the [Event] values, and draws. [Sim]
// steps a game with no network, for its unit tests.
//
// One word means one thing throughout: a peer is a machine, a player or seat is
// a stream of inputs, a tick is one step of the simulation, a frame is what Step
// receives, and a refresh is a drawn picture.
package instep
