package instep

import (
	"fmt"
	"strings"
	"time"

	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// Event is something that happened to a session. Tell them apart with a type
// switch, and ignore unknown ones: later releases may add some. [Effect] is an
// event too.
type Event interface{ event() }

// Gathering says who is waiting for the match to start. It comes whenever that changes.
type Gathering struct {
	// Present is the peers that want seats, this one included, in Peer order. A client
	// of a host or of a sequencer hears of the first 16.
	Present []Arrival
	Missing int // how many seats must still be taken
}

// Arrival is a peer that is waiting to play, and the number of seats that it wants.
type Arrival struct {
	Peer  transport.Peer
	Seats int
}

// Started says that this peer's game now holds the match, at Tick: 0, or later
// for a saved game, a late joiner or a spectator.
type Started struct {
	Tick  Tick
	Seed  uint64
	Local []Player
}

// Loading reports, in bytes, how much has arrived of a state that this peer needs.
type Loading struct {
	Received, Total int
}

// Joined says that a seat is Joining at Tick. Like [Left], it comes once that
// tick is confirmed, and so with the same Tick on every peer.
type Joined struct {
	Tick   Tick
	Player Player
	Peer   transport.Peer // 0 in a replay
}

// Left says that a seat is Leaving at Tick.
type Left struct {
	Tick   Tick
	Player Player
	Peer   transport.Peer // 0 in a replay, and for a player of a saved game who has not come
	Reason LeaveReason
}

// LeaveReason is why a player left.
type LeaveReason uint8

// The reasons.
const (
	Quit     LeaveReason = iota // it closed its session
	TimedOut                    // nobody heard from it for Match.Timeout
	Kicked                      // a player removed it
	Faulty                      // it sent an input that cannot be decoded
)

func (r LeaveReason) String() string { return name(r, "quit", "timed out", "kicked", "faulty") }

// Interrupted says that a peer has gone silent. [Resumed] follows or, once
// Remaining has passed, [Left]. While the match is paused, nobody times out.
type Interrupted struct {
	Peer      transport.Peer
	Players   []Player
	Remaining time.Duration
}

// Resumed says that an interrupted peer is heard again. During a pause it also
// comes when another process with that peer's token has loaded the match. For a
// peer that is dropped before it has Joined, it comes in place of [Left].
type Resumed struct {
	Peer    transport.Peer
	Players []Player
}

// Refused says that this peer turned another away. Err is the error that the
// other's Update returns.
type Refused struct {
	Peer transport.Peer
	Err  error
}

// Paused says that the match stands still with Tick next to run.
type Paused struct {
	Tick Tick
	By   Player
}

// Unpaused says that the match goes on from Tick.
type Unpaused struct {
	Tick Tick
}

// SpeedChanged says that from Tick on the match runs at Speed times its TickRate. A
// peer that comes later gets it with the tick at which it starts.
type SpeedChanged struct {
	Tick  Tick
	Speed float64
}

// LockChanged says that the free seats are locked from Tick on, or are open again.
// A peer that comes later gets it with the tick at which it starts.
type LockChanged struct {
	Tick   Tick
	Locked bool
}

// Desynced says that peers ran the same inputs and reached different states. It
// comes once per desync, on every peer.
type Desynced struct {
	Tick   Tick               // the first tick whose Step gave different states
	Fields []state.Difference // A is this peer's value, B the other side's
	Sides  [][]transport.Peer // the peers that agree with each other, the majority first

	// Approximate is set when Fields are not those of Tick but of the later
	// FieldsTick, or are missing: Match.DesyncHistory was too small to keep
	// every state, or the other side left before it had answered. It is also set,
	// and Tick may be up to 32 early, on a peer that cannot compare with those
	// who parted: one that an earlier desync had already set apart, or a
	// spectator that differs from every player and is far behind them. The same
	// goes for lockstep's HashEvery, if the cause did not repeat when run again.
	Approximate bool
	FieldsTick  Tick

	// Report is the content of a file for "instep desync show" and for
	// desync.Rerun. It is nil if the other side's state did not arrive.
	Report []byte
}

// String names the tick, the sides and the first few fields.
func (d Desynced) String() string {
	const shown = 4
	var b strings.Builder
	fmt.Fprintf(&b, "desync at tick %d between peers %v", d.Tick, d.Sides)
	if d.Approximate {
		fmt.Fprintf(&b, " (approximate: fields as of tick %d)", d.FieldsTick)
	}
	for _, field := range d.Fields[:min(shown, len(d.Fields))] {
		fmt.Fprintf(&b, "; %v", field)
	}
	if more := len(d.Fields) - shown; more > 0 {
		fmt.Fprintf(&b, "; and %d more", more)
	}
	return b.String()
}

// Resynced says that the match goes on from an agreed state, with Tick next to
// run: a desync was repaired, or this peer came back from the losing side of a
// split, or moved to the other of two matches that began in one room. Whatever
// the game's loop derived from the old state is out of date.
type Resynced struct {
	Tick  Tick
	Local []Player // may differ after a split, if a seat was taken meanwhile
}

// RecordFailed says that writing to Match.Record failed. The match goes on
// unrecorded, and Close returns the error as well.
type RecordFailed struct {
	Err error
}

// Ended says that the match is over, and that no other peer needs this one any
// more, so it is safe to Close.
type Ended struct {
	Tick Tick   // the last tick that ran
	Hash uint64 // of the final state
}

func (Gathering) event()    {}
func (Started) event()      {}
func (Loading) event()      {}
func (Joined) event()       {}
func (Left) event()         {}
func (Interrupted) event()  {}
func (Resumed) event()      {}
func (Refused) event()      {}
func (Paused) event()       {}
func (Unpaused) event()     {}
func (SpeedChanged) event() {}
func (LockChanged) event()  {}
func (Desynced) event()     {}
func (Resynced) event()     {}
func (RecordFailed) event() {}
func (Ended) event()        {}
