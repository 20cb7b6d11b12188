// Package diagnose narrows a desync down to its tick and its fields.
//
// A verdict names only a window of ticks. Each peer then sets aside its hashes
// and states of that window, fetches the hashes of one peer on another side to
// find the first tick that differs, and fetches that peer's state to compare.
package diagnose

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// Case is one peer's inquiry into one desync.
type Case struct {
	*Evidence
	// Event is complete once Fetch is nil.
	Event instep.Desynced
	// Fetch is what is being asked of Witness.
	Fetch   *transfer.Fetch
	Witness transport.Peer

	header    replay.Header
	bystander bool
	theirs    summary
	sides     [2][]transport.Peer
	witnesses []transport.Peer // yet to be tried
}

// Open starts the inquiry into a verdict whose window the timeline has not
// forgotten yet. own and other are the two sides to compare.
func Open(v *hashcheck.Verdict, t *timeline.Timeline, header replay.Header,
	sides [][]transport.Peer, own, other []transport.Peer, now time.Duration,
) *Case {
	c := &Case{
		Evidence: Gather(t, v.From, v.Hashes),
		Event:    instep.Desynced{Tick: v.From, FieldsTick: v.From, Sides: sides, Approximate: true},
		header:   header, bystander: v.Bystander, sides: [2][]transport.Peer{own, other}, witnesses: other,
	}
	c.askNext(now)
	return c
}

func (c *Case) ask(b int64, now time.Duration) {
	c.Fetch = transfer.NewFetch(transfer.Key{Kind: Kind, A: int64(c.from), B: b}, now)
}

func (c *Case) askNext(now time.Duration) {
	c.Fetch = nil
	if len(c.witnesses) > 0 {
		c.Witness, c.witnesses = c.witnesses[0], c.witnesses[1:]
		c.ask(0, now)
	}
}

// Advance moves an open case on. It turns to another witness if this one has
// sent nothing for patience, and closes with what it has if none is left.
func (c *Case) Advance(now, patience time.Duration) {
	data, done := c.Fetch.Data()
	switch {
	case !done && now-c.Fetch.Progressed < patience:
	case done && c.Fetch.Key.B == 0 && c.locate(data):
		c.ask(stateKey(c.Event.FieldsTick+1), now)
	case done && c.Fetch.Key.B != 0 && c.compare(data):
		c.Fetch = nil
	default:
		c.askNext(now)
	}
}

// locate finds the first tick that differs, and the first after which both
// sides have kept states that differ.
func (c *Case) locate(data []byte) bool {
	if summaryCodec.Decode(&c.theirs, data) != nil || len(c.theirs.Hashes) != hashcheck.Window {
		return false
	}
	unknown := func(tick instep.Tick) bool {
		return c.mine.Hashes[tick-c.from] == timeline.Unhashed || c.theirs.Hashes[tick-c.from] == timeline.Unhashed
	}
	differs := func(tick instep.Tick) bool {
		i := tick - c.from
		return i >= hashcheck.Window || !unknown(tick) && c.mine.Hashes[i] != c.theirs.Hashes[i]
	}
	first := c.from
	for !differs(first) {
		first++
	}
	c.Event.Tick, c.Event.FieldsTick = first, first
	for c.Event.Tick > c.from && unknown(c.Event.Tick-1) {
		c.Event.Tick-- // to the earliest that it can have been
	}
	for _, next := range c.mine.Kept {
		if next > first && differs(next-1) && slices.Contains(c.theirs.Kept, next) {
			c.Event.FieldsTick = next - 1
			return true
		}
	}
	return false
}

func (c *Case) compare(theirs []byte) bool {
	e := &c.Event
	own := c.state(e.FieldsTick + 1)
	if own == nil {
		return false
	}
	mine := own.Data()
	fields, err := c.header.State.Diff(mine, theirs)
	if err != nil {
		return false
	}
	e.Fields, e.Approximate = fields, e.FieldsTick != e.Tick || c.bystander

	report := replay.Report{
		Header: c.header, Tick: e.Tick, From: e.FieldsTick + 1, StatesTick: e.FieldsTick,
		Sides: [2]replay.Side{
			{Peers: c.sides[0], Platform: c.mine.Platform, State: mine},
			{Peers: c.sides[1], Platform: c.theirs.Platform, State: theirs},
		},
	}
	if later, _ := slices.BinarySearch(c.mine.Kept, e.Tick+1); later > 0 && c.state(c.mine.Kept[later-1]) != nil {
		report.From = c.mine.Kept[later-1]
		report.Agreed = c.state(report.From).Data()
	}
	for tick := report.From; tick <= e.FieldsTick; tick++ {
		var turn replay.Turn
		c.rows[tick-c.mine.Kept[0]].Unpack(&turn)
		report.Turns = append(report.Turns, turn)
	}
	e.Report, _ = report.MarshalBinary() // fails only above the format's limits; the fields stand without it
	return true
}
