// Package sequenced tests whole matches that go through a sequencer, in virtual time:
// scenarios, the campaign, and the benchmark of 128 players.
//
// Each seed of the campaign draws players, spectators, links and sequencers, and piles
// faults on them. Whatever it draws, these must hold:
//
//   - a confirmed tick is the same on all who stay, and follows from the tick before;
//   - no order runs twice or out of turn, and none of a player who stays is lost;
//   - events and effects tell exactly what the confirmed ticks did;
//   - only a client that is corrupt, or in a tie, hears of a desync, which names the field;
//   - play goes on within 5 s of a sequencer's death;
//   - in the end all who are left play one match at full speed, and end it alike;
//   - the sequencer's result is what they were told, and its replay verifies.
package sequenced
