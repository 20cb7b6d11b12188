// Package sequenced is what a sequencer and its clients say to each other.
// docs/protocol.md describes the conversations.
//
// A client sends [Apply] until an [Answer] tells it how to come by the match. That
// begins a visit, in which it sends [Up] and is sent [Down]. Whatever goes wrong, be it
// a desync, a long absence or the sequencer's death, the remedy is another visit.
package sequenced

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// Apply asks for a visit. It is plain data.
type Apply struct {
	Visit    uint32 // a later one replaces an earlier
	Terms    terms.Terms
	Secret   roster.Secret // zero for a spectator
	Seats    uint8
	Named    []instep.Player
	JoinOnly bool
	Timeout  time.Duration
	Save     hello.Save

	Match uint64 // that the client is in, or 0
	Place Place  // how far it has come, or zero if it must load the match
}

// Place is a client's book, by its hashes.
type Place struct {
	Held   bool // the client has a book, and the state that goes with it
	Seated bool
	Step   int64
	Chain  uint64
	Sum    uint64
}

// Advice is what an Answer tells a client to do.
type Advice uint8

// The advice.
const (
	Gather  Advice = iota // there is no match yet
	Wait                  // there is one, or it is being taken over
	Begin                 // start from the first state, or from the saved game
	Load                  // fetch the snapshot
	Proceed               // go on from your place
	Refused
	Unknown // that visit is over, or never began: apply for another
)

// Answer answers an Apply. It is plain data.
type Answer struct {
	Visit  uint32
	Advice Advice

	Refusal roster.Refusal
	Terms   []terms.Terms  // for a mismatch: the match's
	Peer    transport.Peer // and a peer that has them

	Arrivals []hello.Arrival // for Gather: the first of them
	Missing  uint16

	Match, Seed uint64
	Snapshot    int64 // for Load: the A of its key
	Powers      transport.Powers
	Member      roster.ID // that the client is, or 0
	Used        int64     // the number of the first input of the visit
}

// Beacon is what a sequencer that runs a match tells other sequencers. It is plain data.
type Beacon struct {
	Match uint64
	Heard uint16 // how many members it hears that have the state
	Firm  bool   // those are more than it has lost, so it gives way to no other
}

// Compare is positive if b has the better claim to its match.
func (b Beacon) Compare(other Beacon) int {
	switch {
	case b.Firm == other.Firm:
		return cmp.Compare(b.Heard, other.Heard)
	case b.Firm:
		return 1
	}
	return -1
}

// The kinds of blob, besides saved games and evidence.
const (
	SnapshotKind = 's' // a Snapshot, from a member; A is the number of its poll
	LoadingKind  = 'l' // a Loading, from the sequencer; A is the same
	HandoverKind = 't' // a Handover, from a member; A is its step
)

// Snapshot is what every member makes at a Share, byte for byte the same. It is plain data.
type Snapshot struct {
	Over   instep.Tick // the timeline's
	Hashes []uint64    // of the window's ticks so far
	State  []byte

	// What a replay needs besides.
	Version                  string
	StateSchema, InputSchema []byte
	Zero                     []byte // the zero input
}

// SnapshotBallot returns the vote for an encoded snapshot. Unlike a state's hash, it cannot be forged.
func SnapshotBallot(encoded []byte) book.Ballot {
	sum := sha256.Sum256(encoded)
	return book.Ballot{Hash: binary.LittleEndian.Uint64(sum[:]), Sum: binary.LittleEndian.Uint32(sum[8:]), Extra: int64(len(encoded))}
}

// Sound reports whether a snapshot can be of a tick.
func (s *Snapshot) Sound(tick instep.Tick) bool {
	return len(s.Hashes) == int(tick%hashcheck.Window) && (s.Over == timeline.Endless || 0 < s.Over && s.Over <= tick)
}

// Loading is all that a client needs to take up a match. It is plain data.
type Loading struct {
	Book, Snapshot []byte
}

// Handover is all that a sequencer needs to take up a match. It is plain data.
type Handover struct {
	Book  []byte // as it was some seconds ago
	Steps [][]byte
}

// The codecs of the messages.
var (
	ApplyCodec    = wire.Codec[Apply]()
	AnswerCodec   = wire.Codec[Answer]()
	BeaconCodec   = wire.Codec[Beacon]()
	SnapshotCodec = wire.Codec[Snapshot]()
	LoadingCodec  = wire.Codec[Loading]()
	HandoverCodec = wire.Codec[Handover]()
)
