package instep

import (
	"io"
	"log/slog"
	"time"

	"github.com/instep-netcode/instep/pace"
)

const (
	// DefaultTickRate is the ticks per second of a match that names none.
	DefaultTickRate = 60
	// MaxSeats is the most seats in a match between equal peers.
	MaxSeats = 16
	// MaxInput is the most bytes that one seat's input for one tick may encode to.
	MaxInput = 64 << 10
	// MaxState is the most bytes of encoded state that one peer sends another.
	MaxState = 64 << 20
)

// Match holds the settings that every network model shares. Zero values mean
// the defaults, which are given after each semicolon.
type Match struct {
	// The terms. Peers that differ in any of them get a [MismatchError].

	Players     int           // seats that must be taken before tick 0; 2
	MaxPlayers  int           // more than Players leaves seats for late joiners; Players
	TickRate    int           // ticks per second; 60
	Version     string        // the game's build, and whatever else decides how it plays
	Seed        uint64        // seeds Frame.Rand; drawn anew for each match
	Reserve     time.Duration // how long a timed-out player's seat is kept from strangers; 1 minute, negative for not at all
	OnDesync    DesyncPolicy  // StopOnDesync
	MaxRepairs  int           // repairs before RepairOnDesync stops the match after all; 3
	ResyncEvery time.Duration // at this interval, peers that differ take the majority's state, with no cap, and no desync stops the match; never

	// This peer's part.

	Local         int           // seats on this machine; 1, or all of Players with no Conn
	Spectate      bool          // watch, holding no seat
	Token         string        // a secret that wins this peer's seats back after a restart; a random one
	Timeout       time.Duration // silence after which a peer is dropped; 5 s
	MaxLatency    time.Duration // round trip above which a peer is refused; none
	MaxSpectators int           // spectators that this peer serves; 32, negative for none
	Dilation      pace.Dilation // how input buffers are held at their target
	DesyncHistory int           // bytes of past states kept to explain a desync; 32 MiB
	Logger        *slog.Logger  // silent

	// The replay.

	Record          io.Writer         // receives the replay, a block at a time, from Update and Close
	RecordMeta      map[string]string // the game's own notes in the header, such as names and the map
	RecordEveryHash bool              // store the hash of every tick, not one a second
}

// DesyncPolicy says what follows a [Desynced] event.
type DesyncPolicy uint8

// The policies.
const (
	StopOnDesync     DesyncPolicy = iota // Update returns a *DesyncError
	ContinueOnDesync                     // each side plays on in its own state
	RepairOnDesync                       // all take the majority's state, or on a tie the lowest seat's
)

func (p DesyncPolicy) String() string { return name(p, "stop", "continue", "repair") }
