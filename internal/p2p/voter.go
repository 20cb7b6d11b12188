package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// ballotEvery is the pace of ballots.
	ballotEvery = 80 * time.Millisecond
	// maxForwarded is the most segments of one stream that answer one ballot.
	maxForwarded = 8
)

var ballotCodec = wire.Codec[vote.Ballot]()

// endings is how a vote closes a stream, by its cause.
var endings = [...]wire.Ending{vote.Silence: wire.Lost, vote.Replaced: wire.Replaced, vote.Kicked: wire.Kicked}

// voter notices which members are silent, and takes this member's part in the
// vote on where their streams end. Package vote has the rules.
type voter struct {
	driver *session.Driver
	match  *match
	mesh   *mesh

	spareUntil time.Duration // nobody is suspected before, as the match has been paused
	others     []*vote.Other // the members whose streams were open at the last roll call
	ballot     vote.Ballot   // this member's latest
	received   vote.Ballot   // the message that is being read, kept to save an allocation
}

// callRoll takes a stance on each member, and tells the game's loop who is silent.
func (v *voter) callRoll() {
	var silent roster.Seats
	stable := v.mesh.stable()
	v.others = v.others[:0]
	if v.match.waiting() {
		v.spareUntil = v.driver.Now() + session.AfterPause
	}
	for _, l := range v.mesh.links {
		l.Newcomer = l.arriving()
		if l.Newcomer && stable < l.track.Admitted {
			l.expect(v.driver.Now()) // it is not told of its seats until then
		}
		l.missed = v.driver.Interrupted(l.Peer) || !v.driver.Shown()
		if l.kicked && l.silence(v.driver.Now()) >= session.InterruptAfter {
			l.FreezeFor(vote.Kicked)
		}
		l.Stance = v.stanceOn(l)
		if theirs := &l.track.Stream; !theirs.Closed() {
			l.Offset, l.Horizon = theirs.Len(), theirs.Horizon()
			v.others = append(v.others, &l.Other)
		}
		if l.track.Stream.Ending() == wire.Quit {
			v.match.ledger.Pause.Abandon(l.track.Seats)
		}
		if v.interrupted(l) {
			silent |= l.track.Seats
		}
	}
	v.match.tellSilences(silent)
}

func (v *voter) stanceOn(l *link) vote.Stance {
	switch silence := l.silence(v.driver.Now()); {
	case l.frozen() || l.track.Stream.Ending() >= wire.Lost:
		return vote.Frozen
	case silence >= v.driver.Config.Timeout && v.driver.Now() >= v.spareUntil:
		return vote.Suspect
	case silence >= l.quietAfter():
		return vote.Quiet
	}
	return vote.Heard
}

// interrupted reports whether the game's loop should believe a member to be silent.
func (v *voter) interrupted(l *link) bool {
	if l.counted() {
		return l.silence(v.driver.Now()) >= session.InterruptAfter
	}
	return v.driver.Interrupted(l.Peer) && !v.backInPause(l)
}

// backInPause reports whether a member that the match no longer counts on has been
// heard of during a pause: it has quit, or has loaded the match as another process.
// Neither shows in the log until ticks run, and the game's loop may be waiting for it.
func (v *voter) backInPause(l *link) bool {
	returned := func(c *hello.Contact) bool {
		loaded := c.Status.Phase == hello.Following && c.Status.Steady
		return c.Status.Badge == l.track.Badge && loaded && c.Nonce != l.track.Nonce && c.Fresh(v.driver.Now())
	}
	return v.match.waiting() && (l.track.Stream.Ending() == wire.Quit || slices.ContainsFunc(v.driver.Room.Contacts, returned))
}

// castBallot tells the others of this member's doubts, if it has any, and closes
// the frozen streams once all agree on them.
func (v *voter) castBallot() {
	if v.mesh.own.Stream.Closed() || v.mesh.steady() {
		return
	}
	vote.Freeze(v.others, v.driver.Now())
	v.ballot.Fill(v.mesh.own.ID, v.others)
	for _, l := range v.mesh.links {
		if waited := v.driver.Now() - l.ballotAt; waited >= v.mesh.troublePace(l, ballotEvery) && v.mesh.inTouch(l) && v.driver.Allows(l.Peer, budget.Vote, waited) {
			l.ballotAt = v.driver.Now()
			v.mesh.route(&l.address, budget.Vote, wire.Pack(v.driver.Buf, wire.KindBallot, l.Out, ballotCodec, &v.ballot))
		}
	}
	if !v.ballot.Decided(v.others) {
		return
	}
	for _, l := range v.mesh.links {
		if l.frozen() && !l.track.Stream.Closed() {
			l.track.Stream.Close(endings[l.Cause])
			v.driver.Config.Logger.Info("voted a peer out", "peer", l.Peer, "tick", l.track.Stream.Horizon())
		}
	}
}

// takeBallot notes a member's doubts, joins its freezes, and sends it what it lacks.
func (v *voter) takeBallot(from *link, body []byte) bool {
	if ballotCodec.Decode(&v.received, body) != nil {
		return false
	}
	if !from.Receive(&v.received, v.driver.Now()) {
		return true
	}
	for _, doubt := range from.Ballot.Doubts {
		if l := v.linkWith(doubt.ID); l != nil && doubt.Stance == vote.Frozen && from.counted() {
			l.Join(doubt.Cause)
		}
	}
	if waited := v.driver.Now() - from.forwardedAt; waited >= ballotEvery/2 && v.driver.Allows(from.Peer, budget.Vote, waited) {
		v.forward(from)
	}
	return true
}

func (v *voter) linkWith(id roster.ID) *link {
	if i := slices.IndexFunc(v.mesh.links, func(l *link) bool { return l.ID == id }); i >= 0 {
		return v.mesh.links[i]
	}
	return nil
}

// forward sends a member what this one holds beyond it, of the streams that it doubts.
func (v *voter) forward(to *link) {
	out := newPacker(v.mesh, &to.address, budget.Vote, []byte{byte(wire.KindForward)})
	for _, doubt := range to.Ballot.Doubts {
		t := v.match.ledger.Track(doubt.ID)
		if t == nil || t == v.mesh.own || !t.Stream.Closed() && t.Stream.Horizon() <= doubt.Horizon {
			continue
		}
		to.forwardedAt = v.driver.Now()
		var seg wire.Segment
		for n, offset := 0, doubt.Offset; n < maxForwarded && t.Stream.From(&seg, offset); n++ {
			large := n > 0 || len(seg.Data) > wire.MaxSegment/4
			if large && doubt.Stance == vote.Quiet && !v.driver.Allows(to.Peer, budget.Repair, 0) {
				break // its owner is likely to be heard again
			}
			out.add(t.ID, seg, large)
			offset += wire.MaxSegment
			if offset >= t.Stream.Len() || !v.driver.Allows(to.Peer, budget.Repair, 0) {
				break
			}
		}
	}
	out.flush()
}

func (v *voter) takeForward(from *link, body []byte) bool {
	r := wire.NewReader(body)
	return readSegments(&r, func(id roster.ID, seg wire.Segment) {
		// A frozen stream grows only by what voters hold. See package vote.
		if l := v.linkWith(id); l != nil && (!l.frozen() || from.counted() || seg.Ending != wire.Ongoing) {
			l.track.Receive(&seg)
		}
	})
}
