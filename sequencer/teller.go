package sequencer

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
)

const (
	// Once most members agree, the others are waited for this long, so that the verdict can name
	// them: in mid-match, and at its end.
	stragglers, lastStragglers = 500 * time.Millisecond, 2 * time.Second
	// pollPatience is the longest that a poll waits for a majority. After that the ballots that have come decide.
	pollPatience = 5 * time.Second
)

// teller counts the ballots, and writes the verdicts. Rows never wait for it.
type teller struct {
	*run
	opened  sequenced.Queue[time.Duration] // by poll: since when it has been open
	sides   []book.Side                    // of the poll that is being counted
	dissent int                            // how many members the last window had outside the majority
}

// judge writes the verdicts that are due, oldest first.
func (t *teller) judge() {
	b := t.book
	t.opened.Drop(b.Judged)
	for t.opened.Next() < b.Polls() {
		*t.opened.Add() = t.now()
	}
	for len(b.Open) > 0 && b.Stage != book.Closed {
		opened := t.opened.At(b.Judged)
		if t.warden.deaf {
			*opened = t.now()
		}
		if !t.decided(t.count(), t.now()-*opened) {
			return
		}
		t.announce()
	}
}

// count sorts the ballots of the oldest poll into sides, and returns how many have yet to come.
func (t *teller) count() (awaited int) {
	poll := t.book.Judged
	t.sides = t.sides[:0]
	for i, p := range t.players {
		m, g := &t.book.Members[i], p.guest
		switch {
		case g != nil && g.ballots.At(poll) != nil && poll >= m.FirstPoll:
			side := t.sideOf(*g.ballots.At(poll))
			side.Members = append(side.Members, m.ID)
		case poll < m.FirstPoll || g != nil && (g.abstains || g.loading() || poll < g.ballots.First()):
		case !t.door.succeeded(p, m):
			awaited++
		}
	}
	if len(t.sides) > 1 {
		slices.SortFunc(t.sides, func(a, b book.Side) int {
			return cmp.Or(cmp.Compare(len(b.Members), len(a.Members)), cmp.Compare(t.lowestSeat(a), t.lowestSeat(b)))
		})
	}
	return awaited
}

func (t *teller) sideOf(ballot book.Ballot) *book.Side {
	for i := range t.sides {
		if t.sides[i].Ballot == ballot {
			return &t.sides[i]
		}
	}
	t.sides = slices.Grow(t.sides, 1)[:len(t.sides)+1]
	side := &t.sides[len(t.sides)-1]
	side.Ballot, side.Members = ballot, side.Members[:0]
	return side
}

func (t *teller) lowestSeat(side book.Side) instep.Player {
	lowest := instep.Player(instep.MaxSequencedSeats)
	for _, id := range side.Members {
		lowest = min(lowest, t.book.Member(id).Seats[0])
	}
	return lowest
}

func (t *teller) decided(awaited int, age time.Duration) bool {
	if awaited == 0 || age >= pollPatience {
		return true
	}
	others := awaited
	for _, side := range t.sides[min(1, len(t.sides)):] {
		others += len(side.Members)
	}
	switch {
	case len(t.sides) == 0 || len(t.sides[0].Members) <= others:
		return false
	case t.book.Open[0].Share:
		return true
	case t.sides[0].Ballot.Extra != 0:
		return age >= lastStragglers
	}
	return age >= stragglers
}

// announce writes the verdict on the poll that has just been counted, and passes it on.
func (t *teller) announce() {
	b := t.book
	poll, verdict := b.Open[0], book.Verdict{Void: len(t.sides) == 0}
	if !verdict.Void {
		verdict.Ballot = t.sides[0].Ballot
		verdict.Tied = len(t.sides) > 1 && len(t.sides[1].Members) == len(t.sides[0].Members)
	}
	if len(t.sides) > 1 || !poll.Share && verdict.Final(&b.Terms) {
		verdict.Sides = t.sides
	}
	t.write(book.Event{Kind: book.Judge, Verdict: verdict})
	for _, g := range t.door.guests {
		g.ballots.Drop(b.Judged)
	}
	if poll.Share {
		t.depot.judged(b.Judged-1, t.sides)
	}
	if !b.Counted() {
		return
	}
	t.tellDissent(poll.Tick - hashcheck.Window)
	if b.Stage != book.Playing {
		t.result.Votes = votesOf(b)
	}
	if t.scribe != nil {
		t.scribe.agreed(t.log, poll.Tick, b.Last.Ballot)
	}
}

// tellDissent tells of a desync in the window from a tick, if more members differ than did before.
func (t *teller) tellDissent(from instep.Tick) {
	dissent := 0
	for _, side := range t.sides[1:] {
		dissent += len(side.Members)
	}
	if dissent > t.dissent {
		event := instep.Desynced{Tick: from, FieldsTick: from, Approximate: true}
		for _, side := range t.sides {
			event.Sides = append(event.Sides, t.book.PeersOf(side.Members))
		}
		t.counts.Desyncs++
		t.config.Logger.Warn(event.String())
		t.events.Push(event)
	}
	t.dissent = dissent
}
