// Package sequencer puts the inputs of a rollback or lockstep match in order, for up
// to 256 players. It runs no game code, so one sequencer serves any game.
//
// Each player sends its inputs to the sequencer alone. That closes one row of inputs on
// each tick of its own clock, and sends the rows to all. It waits for nobody: an input
// that is late is guessed, and runs on a later tick.
//
// A game only sets [instep.Match.Sequenced]. The sequencer is one more peer in the room:
//
//	seq, err := sequencer.New(conn, sequencer.Config{Allow: transport.MayPause})
//	...
//	err = seq.Update(time.Now()) // once a tick, or more often
//
// It can also share a Conn with a player, through [Sequencer.Local], and "instep serve"
// runs one for any room that asks. If it dies, the players carry on with another.
// docs/sequencer.md is the manual.
package sequencer
