package p2p

import (
	"cmp"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// referee acts on the verdicts of the hash check: it opens an inquiry into each
// desync, and then stops the match, lets it go on or has it repaired. What it
// decides depends only on the confirmed log and the terms, so all peers decide alike.
type referee struct {
	driver *session.Driver
	match  *match

	inquiries
	hashes []uint64 // room for those of a verdict

	apart   bool    // this spectator agrees with no member
	repairs int64   // how often this spectator alone has been repaired
	repair  *repair // the one under way, during which no tick is confirmed

	offer    *transfer.Blob // this peer's state at the last repair, if it was in the majority
	offerKey transfer.Key
	needed   time.Duration // when evidence or the offer was last made or asked for
}

// party is what a referee needs of the role that it serves.
type party interface {
	// want asks a peer for the chunks of a blob whose turn has come.
	want(from transport.Peer, fetch *transfer.Fetch)
	// patience returns how long to wait for a peer to answer.
	patience(peer transport.Peer) time.Duration
	// witnesses returns the peers that may have kept a window on which all members agreed.
	witnesses() []transport.Peer
	// mend works towards the majority's state, for a peer that lacks it.
	mend()
}

func newReferee(m *match) referee { return referee{driver: m.Driver, match: m} }

func (r *referee) repairing() bool { return r.repair != nil }

// judge acts on the verdict that is due. linger keeps that window's states a while longer, for spectators.
func (r *referee) judge(role party, linger bool) {
	v := r.match.ledger.Check.Judge(r.hashes)
	r.hashes = v.Hashes
	if !v.Void {
		apart := r.driver.Config.Spectate && v.Mine < 0
		if v.Fresh || apart && !r.apart {
			r.openCase(&v, role)
		}
		r.apart = apart
		r.enforce(&v)
	}
	if linger {
		r.driver.Timeline.Linger(v.From + hashcheck.Window)
	} else {
		r.driver.Timeline.Forget(v.From + hashcheck.Window)
	}
}

// enforce applies the match's policy on desyncs, and notes the verdict that is the last.
func (r *referee) enforce(v *hashcheck.Verdict) {
	split, end := v.Sides != nil, v.From+hashcheck.Window
	repairs := &r.repairs
	if split {
		repairs = &r.match.ledger.Check.Repairs
	}
	every := r.driver.Terms.Ticks(r.driver.Config.ResyncEvery)
	switch {
	case !split && !r.apart:
	case every > 0 && end/every > v.From/every:
		r.orderRepair(v)
		return
	case r.driver.Config.OnDesync == instep.RepairOnDesync && *repairs < r.driver.Terms.MaxRepairs:
		*repairs++
		r.orderRepair(v)
		return
	case r.driver.Config.OnDesync != instep.ContinueOnDesync && every == 0:
		r.match.finish.final, r.match.finish.desynced = true, true
	}
	if end >= r.driver.Timeline.Over() {
		r.match.finish.final = true
	}
}

// tend moves the inquiries on and, once they are told of, the repair.
func (r *referee) tend(role party) {
	if len(r.cases) == 0 && r.repair == nil && r.offer == nil {
		return
	}
	switch {
	case !r.inquire(role):
		r.needed = r.driver.Now()
	case r.repairing() && r.repair.right:
		r.endRepair()
	case r.repairing():
		role.mend()
	case r.driver.Now()-r.needed > 2*fetchPatience(r.driver): // a peer may first wait that long for another source
		r.cases, r.told, r.offer = nil, 0, nil
	}
}

// startOver is for when a new snapshot replaces the ledger. It tells of the open
// inquiries with what is known by now.
func (r *referee) startOver() {
	for r.inquiring() {
		r.tellNext()
	}
	*r = referee{driver: r.driver, match: r.match, repairs: r.repairs}
}

// blob returns the evidence or the state that another peer asks for, or nil.
func (r *referee) blob(key transfer.Key) (blob *transfer.Blob) {
	if key == r.offerKey {
		blob = r.offer
	}
	for _, c := range r.cases {
		blob = cmp.Or(blob, c.Blob(key))
	}
	if blob != nil {
		r.needed = r.driver.Now()
	}
	return blob
}

// takeChunk reports whether a chunk was a sound one of a repair or of evidence.
func (r *referee) takeChunk(from transport.Peer, body []byte) bool {
	in := wire.NewReader(body)
	key := transfer.ReadKey(&in)
	if r.repairing() && r.repair.fetch != nil && r.repair.fetch.Key == key {
		return r.repair.fetch.Receive(from, &in, r.driver.Now())
	}
	for _, c := range r.cases {
		if c.Fetch != nil && c.Fetch.Key == key && c.Witness == from {
			return c.Fetch.Receive(from, &in, r.driver.Now())
		}
	}
	return false
}

func (r *referee) peersOf(ids []roster.ID) []transport.Peer {
	peers := make([]transport.Peer, len(ids))
	for i, id := range ids {
		peers[i] = r.match.ledger.Track(id).Peer
	}
	return peers
}
