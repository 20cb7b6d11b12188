package sequencer

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// guest is a client in one visit.
type guest struct {
	*applicant
	player *player // nil unless it is a member
	powers transport.Powers

	advice   sequenced.Advice // Wait while it needs a snapshot, and then how it comes by the match
	arrived  int64            // the book's step when the visit began
	snapshot *snapshot        // that it is to load
	visiting bool             // it has sent an Up, and so is sent the log

	sender stream.Sender
	timing clocksync.Link
	number uint16 // of the last Down
	sentAt time.Duration
	sentTo int64 // the book's step then

	step                            int64 // of its own book
	ready, abstains, done, complete bool  // as in an Up
	ballots                         sequenced.Queue[book.Ballot]
	askedAt                         time.Duration // when its requests were last dealt with
	fetchingUntil                   time.Duration // until when it is told that its evidence is on its way
}

// player is what the sequencer knows of a member besides the book. It outlasts visits.
type player struct {
	id     roster.ID
	guest  *guest // nil between visits
	heard  time.Duration
	buffer buffer
	credit int // the bytes that its inputs may add to the log
}

// loading reports whether the guest has no state of the match.
func (g *guest) loading() bool {
	return !g.visiting && (g.advice == sequenced.Wait || g.advice == sequenced.Load)
}

func (g *guest) hear(now time.Duration) {
	g.heard = now
	if g.player != nil {
		g.player.heard = now
	}
}

// takeBallots keeps the ballots of an Up that answer polls which there have been.
func (g *guest) takeBallots(up *sequenced.Up, polls int64) {
	if up.FirstBallot > g.ballots.Next() { // it has loaded the match since those polls
		g.ballots.Drop(min(up.FirstBallot, polls))
	}
	for i, ballot := range up.Ballots {
		if n := up.FirstBallot + int64(i); n == g.ballots.Next() && n < polls {
			*g.ballots.Add() = ballot
		}
	}
}

func (p *player) silent(now time.Duration) bool { return now-p.heard >= session.InterruptAfter }

// holds reports whether the member has the match's state or a snapshot of it, as far as is known.
func (p *player) holds() bool { return p.guest == nil || p.guest.advice != sequenced.Wait }
