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
	// MaxSequencedSeats is the most seats in a match with [Match.Sequenced].
	MaxSequencedSeats = 256
	// MaxInput is the most bytes that one seat's input for one tick may encode to.
	MaxInput = 64 << 10
	// MaxState is the most bytes of encoded state that one peer sends another.
	MaxState = 64 << 20
	// MinSpeed is the lowest speed of play; see [Director].
	MinSpeed = 0.25
	// MaxSpeed is the highest speed of play.
	MaxSpeed = 4.0
)

// Match holds the settings that every network model shares. Zero values mean
// the defaults.
type Match struct {
	// The terms. Peers that differ in any of them get a [MismatchError].

	// Players is the seats that must be taken before tick 0. The default is 2.
	Players int
	// MaxPlayers is the seats in the match. Those beyond Players are left for late
	// joiners. The default is Players.
	MaxPlayers int
	// TickRate is the ticks per second. The default is 60.
	TickRate int
	// Version names the game's build, and whatever else decides how it plays.
	Version string
	// Seed seeds Frame.Rand. By default one is drawn anew for each match.
	Seed uint64
	// Reserve is how long a timed-out player's seat is kept from strangers. If it is
	// negative, the seat is not kept. The default is 1 minute.
	Reserve time.Duration
	// OnDesync says what follows a desync. The default is [StopOnDesync].
	OnDesync DesyncPolicy
	// MaxRepairs is how many repairs [RepairOnDesync] makes before it stops the match
	// after all. The default is 3.
	MaxRepairs int
	// ResyncEvery is an interval at which peers that differ take the majority's state.
	// These repairs have no cap, and with them no desync stops the match. By default
	// there are none.
	ResyncEvery time.Duration
	// Sequenced makes a rollback or lockstep match send its inputs through the room's
	// sequencer, which waits for nobody; see package sequencer. It allows up to
	// [MaxSequencedSeats] seats. It means nothing with no Conn, or with a host.
	Sequenced bool

	// This peer's part.

	// Local is the seats on this machine. The default is the length of Seats, or else 1,
	// or all of Players if there is no Conn.
	Local int
	// Seats is the seats that this peer wants, in any order. It gets just those, or
	// [ErrSeatTaken]. By default it gets those that its Token held last, or else the
	// lowest that are free.
	Seats []Player
	// JoinOnly keeps this peer from starting a match of its own. It counts towards
	// Players, but waits for a peer that does not set it, or for a running match.
	JoinOnly bool
	// Resume is a saved game to go on from, as [Saver] wrote it. New reads it to its
	// end. One player's copy is enough, as the others fetch it before the match starts.
	Resume io.Reader
	// OnMismatch says what this peer does before the start about another that cannot play
	// with it, as with a different Version. The default is [StopOnMismatch].
	OnMismatch MismatchPolicy
	// Spectate makes this peer watch, holding no seat.
	Spectate bool
	// Token is a secret that wins this peer's seats back after a restart. The default
	// is a random one.
	Token string
	// Timeout is the silence after which a peer is dropped. The default is 5 s.
	Timeout time.Duration
	// MaxLatency is the round trip above which a peer is refused. By default there is
	// no limit.
	MaxLatency time.Duration
	// MaxSpectators is the most spectators that this peer serves. If it is negative,
	// it serves none. The default is 32.
	MaxSpectators int
	// MaxUpload is the most bits a second that this session sends, counting 90 bytes
	// of headers for each packet. It is at least 32,000. Whatever the limit, a few
	// small packets a second go to each peer. By default the session uses what it
	// finds the line to carry.
	MaxUpload int
	// Dilation tunes how this peer's ticks are stretched or shortened, so that its
	// inputs arrive neither late nor too early.
	Dilation pace.Dilation
	// DesyncHistory is the bytes of past states that are kept to explain a desync. The
	// default is 32 MiB.
	DesyncHistory int
	// Logger receives the session's log. By default nothing is logged.
	Logger *slog.Logger

	// The replay.

	// Record receives the replay, a block at a time, from Update and Close.
	Record io.Writer
	// RecordMeta is the game's own notes in the header, such as names and the map.
	RecordMeta map[string]string
	// RecordEveryHash stores the hash of every tick. By default one is stored for each
	// second.
	RecordEveryHash bool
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

// MismatchPolicy says what happens before the start when peers differ in something that
// they must agree on, such as Match.Version. Once a match is running, only the newcomer fails.
type MismatchPolicy uint8

// The policies.
const (
	StopOnMismatch   MismatchPolicy = iota // Update returns a *MismatchError
	RefuseOnMismatch                       // only those fail who differ from the player that arrived first
)

func (p MismatchPolicy) String() string { return name(p, "stop", "refuse") }
