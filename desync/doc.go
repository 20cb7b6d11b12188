// Package desync finds, in go test, the bugs that would make peers disagree.
// One line is a whole test:
//
//	func TestNoDesync(t *testing.T) { desync.Test(t, NewWorld) }
//
// [Test] makes up matches and plays each in all the ways that a peer might: twice,
// with rollbacks, from a decoded state and over a faulty network. It shrinks a
// failure and names the tick, the fields and the likely cause. [Fuzz] does the
// same under go test -fuzz. [Golden] checks one CPU or Go version against
// another. [Rerun] examines the report of a desync in a live match.
//
// A test binary that imports the package has four more flags:
//
//	-desync.runs N       play N matches, in place of Config.Runs
//	-desync.duration 1m  go on exploring for a minute, in place of Config.Duration
//	-desync.seed N       make the matches from seed N, in place of Config.Seed
//	-desync.update       have Golden record its files
package desync
