package sequencer

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/transport"
)

// Match describes a match that a sequencer has begun to run.
type Match struct {
	ID      uint64 // random, and the same for every sequencer that runs the match
	Version string // the first 96 bytes of [instep.Match.Version]; a player chose it
	Mode    string // "sequenced rollback" or "sequenced lockstep"
	Seed    uint64

	TickRate, Players, MaxPlayers int

	// First is the tick at which this sequencer's part begins, and so its replay.
	First instep.Tick
	// Resumed and TakenOver say that it began from a saved game, or under another sequencer.
	// Either way, the state at First is the players' word.
	Resumed, TakenOver bool
}

// Result is how a sequencer's part in a match has ended.
type Result struct {
	Match
	Outcome Outcome
	// Tick is the last that the players compared: for Finished, the game's last. It is -1 if
	// there is none. Hash is the majority's, of the state after it.
	Tick instep.Tick
	Hash uint64
	// Votes has each player that was there at the end, if the match is Finished or Desynced.
	Votes []Vote
	// RecordErr says why the replay is missing or cut short, if one was asked for.
	RecordErr error
}

// Vote is what one peer said of the end of a match.
type Vote struct {
	Peer   transport.Peer
	Seats  []instep.Player
	Voted  bool   // it answered in time
	Agreed bool   // with the majority; in a tie, with the lowest seat
	Hash   uint64 // of its last state
}

// Outcome is why a sequencer's part in a match has ended.
type Outcome uint8

// The outcomes.
const (
	Finished   Outcome = iota // the game called End, by the majority's word
	Desynced                  // the players differed, with no majority, under [instep.StopOnDesync]
	Abandoned                 // every player left, or fell silent
	Superseded                // another sequencer runs the match
	Stopped                   // the sequencer was closed
)

func (o Outcome) String() string {
	if names := [...]string{"finished", "desynced", "abandoned", "superseded", "stopped"}; int(o) < len(names) {
		return names[o]
	}
	return "outcome " + strconv.Itoa(int(o))
}

// Stats is a sequencer's figures at one moment. Counts run from New.
type Stats struct {
	// Phase is PhaseGathering while it has no match, PhaseLoading while it takes one over,
	// PhaseWaiting while it hears no player, and PhaseEnded while it sees them out.
	Phase    instep.Phase
	Tick     instep.Tick // of the next row
	TickRate int         // of the match, or 0

	// The peers that hold seats, that watch, and that wait for seats or for a match.
	Players, Spectators, Waiting int

	// Inputs counts one for each player and row, and Late those that had to be guessed.
	Inputs, Late int64
	Desyncs      int64

	PacketsSent, BytesSent         int64
	PacketsReceived, BytesReceived int64
	PacketsDropped                 int64 // malformed, or from a stranger
}

// votesOf returns what each member said in the book's last verdict.
func votesOf(b *book.Book) []Vote {
	votes := make([]Vote, len(b.Members))
	for i, m := range b.Members {
		votes[i] = Vote{Peer: m.Peer, Seats: slices.Clone(m.Seats)}
		for rank, side := range b.Last.Sides {
			if slices.Contains(side.Members, m.ID) {
				votes[i].Voted, votes[i].Agreed, votes[i].Hash = true, rank == 0, side.Ballot.Hash
			}
		}
	}
	return votes
}

// lastCompared returns the tick of the book's last verdict, or -1.
func lastCompared(b *book.Book) instep.Tick {
	return cmp.Or(instep.Tick(b.Last.Ballot.Extra), b.LastAt) - 1
}
