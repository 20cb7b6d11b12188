package client

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxWitnesses is how many members of the other side are asked for evidence, in turn.
	maxWitnesses = 3
	// witnessPatience is how long one may take to answer.
	witnessPatience = 4 * time.Second
)

// referee casts a client's ballots, and acts on the verdicts. Only a client that is
// not with the majority, or is in a tie, hears of a desync and does anything about it.
type referee struct {
	*participant
	library library
	hashes  []uint64              // of the window's ticks so far
	votes   sequenced.Queue[vote] // by poll: those that await their verdict

	disturbed bool // the last verdict was a desync for this client
	dissent   int  // how many members it had outside the majority
	stopped   bool // that desync ends this client's session
	mending   bool // it is to be repaired

	inquiry *diagnose.Case  // into the desync that the game's loop has yet to be told of
	last    instep.Desynced // the latest that it was told of
}

// vote is this client's ballot, and for a window its hashes.
type vote struct {
	ballot book.Ballot
	hashes [hashcheck.Window]uint64
}

func (r *referee) init(p *participant, hashes []uint64) {
	r.participant, r.hashes, r.library.driver = p, hashes, p.Driver
	r.votes.Reset(p.ledger.book.Polls())
}

// record takes the hash after a confirmed tick, and votes if that completes a window.
func (r *referee) record(tick instep.Tick, hash uint64) {
	over := r.Timeline.Over()
	r.hashes = append(r.hashes, hashcheck.Marked(hash, tick, over))
	if len(r.hashes) < hashcheck.Window {
		return
	}
	v := r.votes.Add()
	v.ballot = book.Ballot{Hash: hash, Sum: hashcheck.DigestOf(r.hashes)}
	if r.ledger.gameOver() {
		v.ballot.Extra = int64(over)
	}
	copy(v.hashes[:], r.hashes)
	r.library.remember(tick+1-hashcheck.Window, &v.hashes)
	r.hashes = r.hashes[:0]
}

// share takes the snapshot that the log asks of every member, and votes on it.
func (r *referee) share() {
	poll := r.votes.Next()
	v := r.votes.Add()
	v.ballot = book.Ballot{}
	if r.ledger.member == 0 {
		return
	}
	header := r.Header()
	snapshot := sequenced.Snapshot{
		Over: timeline.Endless, Hashes: r.hashes, State: r.Timeline.Settled().Append(nil), Version: header.Version, Zero: r.Game.Zero(),
	}
	if r.ledger.gameOver() {
		snapshot.Over = r.Timeline.Over()
	}
	snapshot.StateSchema, _ = header.State.MarshalBinary() // which never fails
	snapshot.InputSchema, _ = header.Input.MarshalBinary()
	encoded := sequenced.SnapshotCodec.Append(nil, &snapshot)
	v.ballot = sequenced.SnapshotBallot(encoded)
	r.library.keep(poll, encoded)
}

// list puts the ballots from a poll on into an Up.
func (r *referee) list(up *sequenced.Up, from int64) {
	up.FirstBallot, up.Ballots = max(from, r.votes.First()), up.Ballots[:0]
	if r.author.member == 0 {
		return
	}
	for n := up.FirstBallot; n < min(r.votes.Next(), up.FirstBallot+sequenced.MaxListed); n++ {
		up.Ballots = append(up.Ballots, r.votes.At(n).ballot)
	}
}

// judge acts on the verdict that the book has just been given.
func (r *referee) judge() {
	b := r.ledger.book
	if mine := r.votes.At(b.Judged - 1); mine != nil && b.Counted() {
		r.compare(mine, &b.Last, b.LastAt-hashcheck.Window)
		r.Timeline.Linger(b.LastAt)
	}
	r.votes.Drop(b.Judged)
}

func (r *referee) compare(mine *vote, v *book.Verdict, from instep.Tick) {
	odd, dissent := mine.ballot != v.Ballot, 0
	for _, side := range v.Sides[min(1, len(v.Sides)):] {
		dissent += len(side.Members)
	}
	switch disturbed := odd || v.Tied; {
	case disturbed && !r.disturbed:
		r.openInquiry(mine, v, from)
	case dissent > r.dissent && slices.Contains(witnesses(v.Sides[0].Members), r.ledger.member):
		r.library.evidence(from) // now, at the same step as those who will ask for it
	}
	r.disturbed, r.dissent = odd || v.Tied, dissent
	if odd && !r.mending && !v.Stops(&r.Terms) {
		r.enforce(from)
	}
}

// enforce applies the match's policy to this client, which differs from the majority in a window.
func (r *referee) enforce(from instep.Tick) {
	switch every := r.Terms.Ticks(r.Config.ResyncEvery); {
	case every > 0:
		r.mending = (from+hashcheck.Window)/every > from/every
	case r.Config.OnDesync == instep.RepairOnDesync && r.repairs < r.Terms.MaxRepairs:
		r.repairs++
		r.mending = true
	case r.Config.OnDesync != instep.ContinueOnDesync:
		r.stopped = true
	}
}

func witnesses[T any](side []T) []T { return side[:min(len(side), maxWitnesses)] }

func (r *referee) openInquiry(mine *vote, v *book.Verdict, from instep.Tick) {
	r.tellNow()
	b, own := r.ledger.book, []transport.Peer{r.Self}
	var sides [][]transport.Peer
	for _, side := range v.Sides {
		peers := b.PeersOf(side.Members)
		if side.Ballot == mine.ballot {
			own = peers
		}
		sides = append(sides, peers)
	}
	if len(sides) == 0 { // all who voted agree, and this client was late or is a spectator
		var others []transport.Peer
		for _, m := range b.Members {
			if m.Peer != r.Self {
				others = append(others, m.Peer)
			}
		}
		sides = append(sides, others)
	}
	if !slices.ContainsFunc(v.Sides, func(s book.Side) bool { return s.Ballot == mine.ballot }) {
		sides = append(sides, own)
	}
	other := sides[0]
	if mine.ballot == v.Ballot {
		other = sides[1]
	}
	verdict := hashcheck.Verdict{From: from, Hashes: mine.hashes[:]}
	r.inquiry = diagnose.Open(&verdict, r.Timeline, r.Header(), sides, own, witnesses(other), r.Now())
	r.library.add(from, r.inquiry.Evidence)
}

func (r *referee) inquiring() bool { return r.inquiry != nil }

// done reports whether this client has the last verdict, and needs nothing more of the others.
func (r *referee) done() bool {
	return r.ledger.book.Stage != book.Playing && !r.inquiring() && !r.mending
}

// tend moves the inquiry on. Evidence comes by way of the sequencer, so each Want ends with the witness.
func (r *referee) tend() {
	c := r.inquiry
	if c == nil {
		return
	}
	if c.Fetch != nil {
		if r.head.Fetching && r.line.steady() {
			c.Fetch.Progressed = r.Now()
		}
		c.Advance(r.Now(), witnessPatience)
	}
	if c.Fetch == nil || r.complete() {
		r.tellNow()
		return
	}
	if want := c.Fetch.Want(r.Buf, r.line.to.Peer, r.Now()); want != nil {
		r.Post(&r.line.to, budget.Vote, binary.LittleEndian.AppendUint32(want, uint32(c.Witness)))
	}
}

func (r *referee) takeChunk(in *wire.Reader) bool {
	c, key := r.inquiry, transfer.ReadKey(in)
	return c != nil && c.Fetch != nil && c.Fetch.Key == key && c.Fetch.Receive(r.line.to.Peer, in, r.Now())
}

// tellNow tells the game's loop of the desync that is being looked into, with what is known by now.
func (r *referee) tellNow() {
	if r.inquiring() {
		r.last, r.inquiry = r.inquiry.Event, nil
		r.Config.Logger.Warn(r.last.String())
		r.TellDesynced(r.last)
	}
}
