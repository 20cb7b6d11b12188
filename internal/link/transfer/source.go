package transfer

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

const (
	// A source is asked again soon after a chunk has come, and else at the idle pace.
	askSoon, askIdle = 30 * time.Millisecond, 120 * time.Millisecond
	// firstShare is how many chunks a source is asked for until it has sent some.
	firstShare = 64
	// lapsesAfter is the silence after which others are asked for a source's chunks.
	lapsesAfter = 3 * time.Second
)

// source is a peer that a fetch asks for chunks.
type source struct {
	peer  transport.Peer
	share []int // the chunks that it is asked for, some of which may have come

	got     int           // how many chunks it has sent
	gotAt   time.Duration // when it last did, or was first asked
	askedAt time.Duration
	foreign bool // it has another blob under the key
}

func (s *source) due(now time.Duration) bool {
	pace := askIdle
	if s.gotAt > s.askedAt {
		pace = askSoon
	}
	return !s.foreign && now-s.askedAt >= pace
}

// appendShare appends the source's share as runs of chunks, as many as a Want holds.
func (s *source) appendShare(buf []byte) []byte {
	for runs, rest := 0, s.share; runs < maxRuns && len(rest) > 0; runs++ {
		count := 1
		for count < len(rest) && rest[count] == rest[0]+count {
			count++
		}
		buf = wire.AppendCount(wire.AppendCount(buf, rest[0]), count)
		rest = rest[count:]
	}
	return buf
}
