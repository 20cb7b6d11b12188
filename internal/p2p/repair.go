package p2p

import (
	"encoding/binary"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// repair brings this peer to the majority's state at the confirmed tick.
type repair struct {
	right   bool             // this peer has that state already
	sources []transport.Peer // the members of the majority that are yet to be tried
	fetch   *transfer.Fetch  // it begins at the first of them, and the next few help
}

func (r *referee) orderRepair(v *hashcheck.Verdict) {
	r.repair, r.apart = &repair{right: v.Mine == 0}, false
	if v.Sides == nil {
		return
	}
	tick := r.match.ledger.Confirmed()
	r.match.ledger.Check.Repaired(tick)
	r.repair.sources = r.match.nativeFirst(r.peersOf(v.Sides[0]))
	r.offer, r.offerKey, r.needed = nil, transfer.Key{Kind: repairKind, A: int64(tick)}, r.driver.Now()
}

// offerState sets a member's state aside for the others, if it is the majority's.
func (r *referee) offerState() {
	if r.repair.right {
		over := binary.LittleEndian.AppendUint64(nil, uint64(r.driver.Timeline.Over()))
		r.offer = transfer.NewBlob(r.driver.Timeline.Settled().Append(over))
	}
}

// fetchState asks each member of the majority in turn for its offer, and loads the first that is sound.
func (r *referee) fetchState(role party) {
	job := r.repair
	switch {
	case len(job.sources) == 0: // the majority is gone, and the next verdict is among the rest
		r.repair = nil
		return
	case job.fetch == nil:
		job.fetch = transfer.NewFetch(r.offerKey, r.driver.Now())
		return
	}
	role.want(job.sources[0], job.fetch)
	if job.fetch.Begun() {
		for _, other := range job.sources[1:min(len(job.sources), maxSources)] {
			role.want(other, job.fetch)
		}
	}
	r.driver.TellLoading(job.fetch)
	switch data, done := job.fetch.Data(); {
	case done && r.loadOffer(data):
		r.endRepair()
	case done || r.driver.Now()-job.fetch.Progressed >= role.patience(job.sources[0]):
		job.sources, job.fetch = job.sources[1:], nil
	}
}

func (r *referee) loadOffer(data []byte) bool {
	in, saved := wire.NewReader(data), r.driver.Game.NewSave()
	over := instep.Tick(in.Uint64())
	possible := over == timeline.Endless || 0 <= over && over <= r.match.ledger.Confirmed()
	if !in.OK() || !possible || saved.Decode(in.Rest()) != nil {
		return false
	}
	r.driver.Load(r.match.ledger.Confirmed(), saved, over)
	return true
}

func (r *referee) endRepair() {
	r.repair = nil
	if r.driver.Shown() {
		r.driver.TellResynced(r.driver.Confirmed(), r.driver.Source().Local())
	}
}
