package p2p

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/diagnose"
	"github.com/instep-netcode/instep/internal/p2p/hashcheck"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxCases is how many desyncs a peer keeps the evidence of at one time.
	maxCases = 2
	// repairKind is that of the key of the majority's state, whose A is its tick.
	repairKind = 'r'
)

// desyncs is what a session does about verdicts.
type desyncs struct {
	hashes []uint64
	cases  []*diagnose.Case // oldest first
	told   int              // how many of them the game's loop knows of
	last   instep.Desynced
	apart  bool // this follower agrees with no member

	repair  *repair // under way; no tick is confirmed meanwhile
	repairs int64   // of this spectator alone

	offer    *transfer.Blob // this peer's state at the last repair, if it was in the majority
	offerKey transfer.Key
	needed   time.Duration // when evidence or the offer was last made or asked for
}

// repair brings this peer to the majority's state at the confirmed tick.
type repair struct {
	right    bool // it has that state already
	sources  []transport.Peer
	fetch    *transfer.Fetch
	progress int
}

func (d *desyncs) busy() bool { return len(d.cases) > 0 || d.repair != nil || d.offer != nil }

// inquiring reports whether a desync has yet to be told of.
func (d *desyncs) inquiring() bool { return d.told < len(d.cases) }

// judge acts on the verdict that is due. What it decides for the match depends
// only on the confirmed log and the terms, so all peers decide alike.
func (s *Session) judge() {
	d, check := &s.desyncs, &s.ledger.Check
	v := check.Judge(d.hashes)
	d.hashes = v.Hashes
	if !v.Void {
		s.enforce(&v)
	}
	if slices.ContainsFunc(s.sponsor.followers, (*follower).watches) {
		s.timeline.Linger(v.From + hashcheck.Window)
	} else {
		s.timeline.Forget(v.From + hashcheck.Window)
	}
}

func (s *Session) enforce(v *hashcheck.Verdict) {
	d, check, end := &s.desyncs, &s.ledger.Check, v.From+hashcheck.Window
	split, apart := v.Sides != nil, s.match.Spectate && v.Mine < 0
	if v.Fresh || apart && !d.apart {
		s.openCase(v)
	}
	d.apart = apart

	repairs := &d.repairs
	if split {
		repairs = &check.Repairs
	}
	every := s.Terms.Ticks(s.match.ResyncEvery)
	switch {
	case !split && !apart:
	case every > 0 && end/every > v.From/every:
		s.orderRepair(v)
		return
	case s.match.OnDesync == instep.RepairOnDesync && *repairs < s.Terms.MaxRepairs:
		*repairs++
		s.orderRepair(v)
		return
	case s.match.OnDesync != instep.ContinueOnDesync && every == 0:
		s.finish.final, s.finish.desynced = true, true
	}
	s.finish.final = s.finish.final || end >= s.timeline.Over()
}

func (s *Session) openCase(v *hashcheck.Verdict) {
	var sides [][]transport.Peer
	for _, ids := range v.Sides {
		sides = append(sides, s.peersOf(ids))
	}
	own, other := []transport.Peer{s.Self}, []transport.Peer(nil)
	if v.Sides == nil { // a spectator's own desync, of which only its sponsor may have kept anything
		var members []transport.Peer
		for _, t := range s.ledger.Tracks {
			members = append(members, t.Peer)
		}
		sides, other = append(sides, members, own), []transport.Peer{s.feed.sponsor.Peer}
	} else {
		other = sides[v.Against]
		if v.Mine >= 0 {
			own = sides[v.Mine]
		}
	}

	d := &s.desyncs
	if len(d.cases) == maxCases {
		if d.told == 0 {
			s.tell(d.cases[0])
		}
		d.cases, d.told = slices.Delete(d.cases, 0, 1), d.told-1
	}
	d.cases = append(d.cases, diagnose.Open(v, s.timeline, s.header(), sides, own, other, s.Pulse.Now))
	d.needed = s.Pulse.Now
}

func (s *Session) tell(c *diagnose.Case) {
	s.desyncs.told++
	s.desyncs.last = c.Event
	s.match.Logger.Warn(c.Event.String())
	s.Queue.Push(c.Event)
	if s.shown {
		s.recorder.Note(c.Event)
		s.recorder.Flush(s.timeline.Settled())
	}
}

func (s *Session) orderRepair(v *hashcheck.Verdict) {
	d, tick := &s.desyncs, s.ledger.Confirmed()
	d.repair, d.apart = &repair{right: v.Mine == 0}, false
	if v.Sides == nil {
		return
	}
	s.ledger.Check.Repaired(tick)
	s.sponsor.snapshot = nil
	d.offer, d.offerKey, d.needed = nil, transfer.Key{Kind: repairKind, A: int64(tick)}, s.Pulse.Now
	d.repair.sources = s.peersOf(v.Sides[0])
	if d.repair.right && s.member != nil {
		over := binary.LittleEndian.AppendUint64(nil, uint64(s.timeline.Over()))
		d.offer = transfer.NewBlob(s.timeline.Settled().Append(over))
	}
}

// tendDesyncs moves the inquiries on and, once they are told of, the repair.
func (s *Session) tendDesyncs() {
	d, now := &s.desyncs, s.Pulse.Now
	for d.inquiring() {
		c := d.cases[d.told]
		if c.Fetch != nil {
			patience := s.patience(c.Witness)
			if slices.Equal(c.Event.Sides[1], []transport.Peer{s.Self}) && s.match.Spectate {
				patience = min(patience, sponsorPatience) // as long as it takes to turn to another
			}
			c.Advance(now, patience)
		}
		if c.Fetch != nil {
			s.wantFrom(c.Witness, c.Fetch)
			d.needed = now
			return
		}
		s.tell(c)
	}
	switch {
	case d.repair != nil:
		s.tendRepair()
	case now-d.needed > 2*s.match.Timeout:
		d.cases, d.told, d.offer = nil, 0, nil
	}
}

// patience returns how long to wait for a peer to answer.
func (s *Session) patience(peer transport.Peer) time.Duration {
	if l := s.linkTo(peer); s.member != nil && (l == nil || l.frozen()) {
		return 0
	}
	return s.match.Timeout
}

func (s *Session) wantFrom(peer transport.Peer, fetch *transfer.Fetch) {
	if from, ok := s.lookUp(peer); ok {
		s.want(&from, fetch)
	}
}

func (s *Session) tendRepair() {
	d, r, now := &s.desyncs, s.desyncs.repair, s.Pulse.Now
	switch {
	case r.right:
	case s.member == nil:
		d.repair = nil
		s.reload()
		return
	case len(r.sources) == 0: // the majority is gone, and the next verdict is among the rest
		d.repair = nil
		return
	case r.fetch == nil:
		r.fetch, r.progress = transfer.NewFetch(d.offerKey, now), 0
		return
	default:
		s.wantFrom(r.sources[0], r.fetch)
		s.reportProgress(r.fetch, &r.progress)
		if data, done := r.fetch.Data(); !done || !s.loadRepair(data) {
			if done || now-r.fetch.Progressed >= s.patience(r.sources[0]) {
				r.sources, r.fetch = r.sources[1:], nil
			}
			return
		}
	}
	d.repair = nil
	if s.shown {
		s.recorder.Begin(s.header(), s.Confirmed(), s.timeline.Settled())
		s.emit(instep.Resynced{Tick: s.Confirmed(), Local: slices.Clone(s.Local())})
	}
}

func (s *Session) loadRepair(data []byte) bool {
	r, value := wire.NewReader(data), s.game.State().New()
	over := instep.Tick(r.Uint64())
	if !r.OK() || over < 0 || over > s.ledger.Confirmed() && over != timeline.Endless || value.Decode(r.Rest()) != nil {
		return false
	}
	s.load(value, over)
	return true
}

// blob returns the evidence or the state that another peer asks for, or nil.
func (d *desyncs) blob(key transfer.Key, now time.Duration) (blob *transfer.Blob) {
	if key == d.offerKey {
		blob = d.offer
	}
	for _, c := range d.cases {
		blob = cmp.Or(blob, c.Blob(key))
	}
	if blob != nil {
		d.needed = now
	}
	return blob
}

// fetch returns the fetch that a chunk from a peer belongs to, or nil.
func (d *desyncs) fetch(from transport.Peer, key transfer.Key) *transfer.Fetch {
	if r := d.repair; r != nil && r.fetch != nil && r.fetch.Key == key && r.sources[0] == from {
		return r.fetch
	}
	for _, c := range d.cases {
		if c.Fetch != nil && c.Fetch.Key == key && c.Witness == from {
			return c.Fetch
		}
	}
	return nil
}
