// Package report is for a game's backend: it reads what a server posts at the end of
// each sequenced match. The server runs no game code, so a report says only what the
// players agreed on. To learn who won, and that it was by the rules, run its replay
// with replay.Verify.
//
// docs/results.md has the format, for backends in other languages.
package report

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// Report is the end of one sequencer's part in a match.
type Report struct {
	// ID names this report, which may come more than once.
	ID string `json:"id"`
	// Time is when the part ended.
	Time time.Time `json:"time"`
	// Room is the room's name. One with a code is named like "duel/KQ7-M4X".
	Room string `json:"room"`

	// Match is the same in the reports of all sequencers that have served the match. Like
	// the terms after it, it comes from the players.
	Match      uint64 `json:"match,string"`
	Version    string `json:"version"`
	Mode       string `json:"mode"`
	Seed       uint64 `json:"seed,string"`
	TickRate   int    `json:"tickRate"`
	MaxPlayers int    `json:"maxPlayers"`

	// First is the tick at which this part, and so its replay, begins.
	First     instep.Tick `json:"first"`
	Resumed   bool        `json:"resumed"`   // the match began from a saved game
	TakenOver bool        `json:"takenOver"` // another sequencer served it before

	Outcome Outcome `json:"outcome"`
	// Tick is the last that the players compared, or -1. In a match that is Finished it
	// is the game's last.
	Tick instep.Tick `json:"tick"`
	// Hash is the majority's, of the state after Tick. In a tie it is the lowest seat's.
	Hash uint64 `json:"hash,string"`
	// Players are those who were there at the end, if the match is Finished or Desynced.
	Players []Player `json:"players"`
	// Leavers are the seats that were given up before that, in order: the last 1,024.
	Leavers []Leaver `json:"leavers"`

	// Replay is nil if the server keeps none, or lost this one.
	Replay *Replay `json:"replay"`
	// ReplayError says why the replay is missing or cut short, if one should have been kept.
	ReplayError string `json:"replayError,omitempty"`
}

// Outcome says how a sequencer's part ended. Later releases may add more.
type Outcome string

// The outcomes.
const (
	Finished   Outcome = "finished"   // the game ended
	Desynced   Outcome = "desynced"   // the players' states differed, and that stopped the match
	Abandoned  Outcome = "abandoned"  // every player left
	Superseded Outcome = "superseded" // another sequencer has the match
	Stopped    Outcome = "stopped"    // the server stopped; the match may go on with another
)

// Player is one peer with seats, and what it said of the end.
type Player struct {
	// Subject is whom its room token named, or empty.
	Subject string          `json:"subject"`
	Peer    transport.Peer  `json:"peer"`
	Seats   []instep.Player `json:"seats"`
	Voted   bool            `json:"voted"`  // it gave a hash
	Agreed  bool            `json:"agreed"` // that was the majority's
	Hash    uint64          `json:"hash,string"`
}

// Leaver is a seat that a peer gave up.
type Leaver struct {
	Subject string         `json:"subject"`
	Peer    transport.Peer `json:"peer"`
	Seat    instep.Player  `json:"seat"`
	Tick    instep.Tick    `json:"tick"`
	Reason  string         `json:"reason"` // an instep.LeaveReason, as text
}

// Replay describes the file that the server has kept.
type Replay struct {
	File   string `json:"file"` // within the server's folder for them
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"` // in hex
}
