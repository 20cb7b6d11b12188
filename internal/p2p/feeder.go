package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// The pace of a feed is so much for each follower, between the fastest and the slowest.
	feedEach, fastestFeed, slowestFeed = 5 * time.Millisecond, 30 * time.Millisecond, 80 * time.Millisecond
	// loadingFeed is the pace of a feed that has no streams yet.
	loadingFeed = 200 * time.Millisecond
	// keepPast is how much of the streams is kept for a follower that may turn up.
	keepPast = 10 * time.Second
	// maxLag is how far a follower may fall behind before it must load anew.
	maxLag = 5 * time.Minute
)

// feeder is the part of a member that serves followers: first a snapshot, then
// the members' streams as far as no vote can undo them. It never waits for one.
type feeder struct {
	driver *session.Driver
	match  *match
	mesh   *mesh

	author      *author
	pauser      *pauser
	subscribers []*subscriber
	request     request // the message that is being read, kept to save an allocation
	library     library
	first       int // the index of the subscriber that is first in line for the budget
}

func (f *feeder) find(from *address) *subscriber {
	for _, s := range f.subscribers {
		if s.In == from.In && s.Peer == from.Peer {
			return s
		}
	}
	return nil
}

func (f *feeder) hasSpectators() bool {
	return slices.ContainsFunc(f.subscribers, (*subscriber).watches)
}

// needed reports whether a follower may still need this member: one of its own
// for the last ticks, or any for the evidence of a desync.
func (f *feeder) needed() bool {
	unfinished := func(s *subscriber) bool { return s.loaded && !s.done }
	following := func(c *hello.Contact) bool { return c.Status.Phase == hello.Following && c.Present }
	return slices.ContainsFunc(f.subscribers, unfinished) || f.match.finish.desynced && slices.ContainsFunc(f.driver.Room.Contacts, following)
}

func (f *feeder) takeRequest(from *address, body []byte) bool {
	req := &f.request
	if requestCodec.Decode(req, body) != nil || len(req.Holds) > instep.MaxSeats || req.Seats > instep.MaxSeats {
		return false
	}
	s := f.find(from)
	if s == nil || req.Attempt > s.attempt {
		if req.Loaded && req.Confirmed > f.match.ledger.Confirmed() {
			return true // there is nothing to give it yet
		}
		if s == nil {
			s = f.takeOn(from, req)
		}
		if s == nil {
			return true
		}
		s.begin(req, f.match.ledger, f.driver.Now())
		if req.Fetching && !req.Loaded {
			f.offer(s, f.library.find(req.Confirmed))
		}
	}
	if s.overtaken(req) {
		return true
	}
	if req.Unpause == f.match.ledger.Pause.At && f.match.ledger.Roster.WithBadge(s.applicant.Badge) != nil {
		f.match.ledger.Pause.Lift(req.Unpause)
	}
	if req.Release == f.match.hold.Count && f.match.ledger.Roster.WithBadge(s.applicant.Badge) != nil {
		f.pauser.release()
	}
	s.take(req, f.match.ledger.Confirmed(), f.driver.Now())
	f.offerSnapshot(s)
	return true
}

// takeOn returns a new subscriber, or nil for a peer that has no business here.
func (f *feeder) takeOn(from *address, req *request) *subscriber {
	c := f.driver.Room.Contact(from.Peer)
	if c == nil || c.Refused != roster.Welcome || from.Nonce != c.Nonce {
		return nil
	}
	identity := roster.Identity{Peer: c.Peer, Nonce: c.Nonce, Badge: req.Secret.Badge()}
	s := &subscriber{address: address{Address: from.Address}, since: f.driver.Now(), applicant: ledger.Applicant{Identity: identity, Seats: req.Seats, Named: req.Named}}
	f.subscribers = slices.DeleteFunc(f.subscribers, func(old *subscriber) bool { return old.Peer == s.Peer })
	alike := 0
	for _, other := range f.subscribers {
		if other.watches() == s.watches() {
			alike++
		}
	}

	if s.watches() && alike >= f.driver.Config.MaxSpectators {
		f.driver.Refuse(c, roster.Busy)
		return nil
	}
	if !s.watches() {
		if action, why := f.prospects(s).Answer(); action == roster.Refuse {
			f.driver.Refuse(c, why)
			return nil
		}
		if alike >= instep.MaxSeats {
			return nil
		}
	}
	f.subscribers = append(f.subscribers, s)
	return s
}

// tend drops the followers that are gone, seats those that are ready, and frees
// the part of the streams that nobody needs.
func (f *feeder) tend() {
	needed := f.mesh.stable()
	f.subscribers = slices.DeleteFunc(f.subscribers, f.release)
	for _, s := range f.subscribers {
		if f.match.ledger.Confirmed()-s.confirmed > f.driver.Terms.Ticks(maxLag) {
			s.reload = true
		}
		if !s.reload {
			needed = min(needed, s.confirmed)
		}
		if !s.watches() {
			f.consider(s)
		}
	}
	f.library.expire(f.driver.Now(), fetchPatience(f.driver), f.match.ledger.Confirmed()-f.driver.Terms.Ticks(maxLag))
	for _, kept := range f.library.snapshots {
		needed = min(needed, kept.tick) // whoever loads it may turn to this feeder
	}
	f.match.ledger.Trim(needed - f.driver.Terms.Ticks(keepPast))
}

// release reports whether a follower needs no more feeding, as it is seated or gone.
func (f *feeder) release(s *subscriber) bool {
	l, c := f.mesh.linkTo(s.Peer), f.driver.Room.Contact(s.Peer)
	if c != nil && c.Status.Phase == hello.Gone {
		f.liftPauseOf(s)
		return true
	}
	seated := l != nil && l.met && l.In == s.In
	return seated || c == nil || c.Refused != roster.Welcome || f.driver.Now()-s.heard > f.driver.Config.Timeout
}

// liftPauseOf ends a pause that a follower began before it was dropped as a member.
func (f *feeder) liftPauseOf(s *subscriber) {
	for _, l := range f.mesh.links {
		if !l.counted() && l.track.Badge == s.applicant.Badge {
			f.match.ledger.Pause.Abandon(l.track.Seats)
			f.pauser.abandon(l.track.Seats)
		}
	}
}

// feed sends to each follower whose turn has come, as far as the budget allows.
func (f *feeder) feed() {
	count, first, passed := len(f.subscribers), f.first, false
	pace := min(max(feedEach*time.Duration(count), fastestFeed), slowestFeed)
	for i := range count {
		at := (first + i) % count
		s := f.subscribers[at]
		waited := f.driver.Now() - s.fedAt
		switch {
		case waited < pace || !s.loaded && waited < loadingFeed || f.driver.Now()-s.heard >= feederPatience:
		case f.driver.Allows(s.Peer, budget.Feed, waited):
			f.feedOne(s)
		case !passed:
			f.first, passed = at, true
		}
	}
}

// feedAll sends to every follower, due or not.
func (f *feeder) feedAll() {
	for _, s := range f.subscribers {
		f.feedOne(s)
	}
}

func (f *feeder) feedOne(s *subscriber) {
	s.fedAt = f.driver.Now()
	h := feedHeader{attempt: s.attempt, reload: s.reload, stable: f.mesh.stable(), lifted: f.match.ledger.Pause.Lifted, silent: f.match.silentSeats(), hold: f.match.hold}
	if l := f.mesh.linkTo(s.Peer); l != nil && l.In == s.In && l.counted() {
		h.pass = f.match.pass
	}
	if s.snapshot != nil {
		h.offers, h.stable = true, s.snapshot.tick
	}
	var header [48]byte
	out := newPacker(f.mesh, &s.address, budget.Feed, h.append(header[:0]))
	for i := range s.senders {
		if t := f.match.ledger.Track(s.senders[i].id); t != nil && !s.reload {
			f.pack(&out, t, &s.senders[i].Sender, h.stable)
		}
	}
	out.send()
}

// pack adds what a follower is due of one stream. Unless that is closed, which is
// final, it claims no tick from stable on.
func (f *feeder) pack(out *packer, t *ledger.Track, sender *stream.Sender, stable instep.Tick) {
	if !sender.Continues(&t.Stream) {
		return
	}
	var seg wire.Segment
	add := func(repair bool) {
		if seg.Ending == wire.Ongoing {
			seg.Horizon = min(seg.Horizon, stable)
		}
		out.add(t.ID, seg, repair)
	}
	path := f.driver.Budget.Path(out.to.Peer)
	add(sender.Next(&seg, &t.Stream, path))
	for sender.More(&seg, &t.Stream, path) {
		add(true)
	}
}
