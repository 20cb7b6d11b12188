package node

import (
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/lobby/internal/board"
	"github.com/instep-netcode/instep/lobby/internal/chat"
	"github.com/instep-netcode/instep/state"
)

// The most of each that one message holds.
const (
	linesAtOnce    = 16
	commandsAtOnce = 4
)

// offer is a follower's first message: who it is, and all that it knows.
type offer struct {
	Secret roster.Secret
	Card   board.Card
	Marks  []chat.Mark
	Board  board.Board // empty for a host
}

// report is each later message of a follower.
type report struct {
	Card     []board.Card // one, or none if it is unchanged
	Commands []board.Command
	Lines    []chat.Line
}

// news is each message of a keeper. The first patches an empty board, and has Marks.
type news struct {
	Patch board.Patch
	Marks []chat.Mark
	Lines []chat.Line
}

var (
	offerCodec  = wire.Codec[offer]()
	reportCodec = wire.Codec[report]()
	newsCodec   = wire.Codec[news]()
)

// messageLimit returns the most bytes in a message that has a board of so many members.
func messageLimit(members uint16) int {
	const besidesMembers, member = 48 << 10, board.MaxProfile + 128
	return besidesMembers + 2*member*int(members)
}

// encode takes the message by value, so that only one that is sent goes to the heap.
func encode[T any](codec state.Codec[T], message T) []byte { return codec.Append(nil, &message) }
