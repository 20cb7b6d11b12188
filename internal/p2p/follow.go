package p2p

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

const (
	// askEvery is the pace of a follower's requests.
	askEvery = 80 * time.Millisecond
	// sponsorPatience is the silence after which a follower turns to another member.
	sponsorPatience = 1200 * time.Millisecond
	// outagePatience is how many timeouts a spectator waits for players who are
	// silent but still in the room.
	outagePatience = 12
)

// request is what a follower sends its sponsor, again and again. It is plain data.
type request struct {
	Attempt uint32 // a new one for each sponsor and each snapshot
	Seats   uint8  // 0 for a spectator
	Secret  roster.Secret
	Ready   bool        // it has caught up, and wants its seats now
	Unpause instep.Tick // it was a player when this pause began, and ends it
	Done    bool        // it has seen the match end

	Loaded    bool // it has a ledger, which the rest describes
	Confirmed instep.Tick
	Lineage   uint64
	Holds     []holding
}

// holding is how many bytes a follower has of one stream.
type holding struct {
	ID    roster.ID
	Bytes int64
}

var requestCodec = wire.Codec[request]()

// feed is the part of a session that follows a match through a sponsor: first a
// snapshot, then the members' streams as far as no vote can undo them.
type feed struct {
	request
	sponsor  address // of peer 0 while there is none
	snapshot *transfer.Fetch
	progress int // bytes of it that the game's loop knows of

	heard    time.Duration // when a sponsor last was
	feeder   wire.Nonce    // and which
	turned   time.Duration // when this attempt began
	supplied time.Duration // when the streams last reached as far as the sponsor says
	asked    time.Duration
	grew     time.Duration // when stable last did
	fed      bool          // in this attempt
	expected bool          // the sponsor counts on this peer as a member
	stable   instep.Tick
	silent   roster.Seats // as the sponsor reports
	depth    float64      // average ticks buffered
	starving bool
}

// chooseSponsor returns a member of the best side that is in reach. Followers
// spread over its members, and each turn gives the next.
func (s *Session) chooseSponsor(turn uint32) *lobby.Contact {
	var best []*lobby.Contact
	for _, c := range s.Lobby.Contacts {
		resumable := s.feed != nil && s.feed.Loaded && c.Status.Phase == lobby.Ending && c.Fresh(s.Pulse.Now)
		if !s.playable(c) && !resumable || c.Refusal != roster.Welcome || s.started && c.Status.Match != s.matchID ||
			s.started && !s.match.Spectate && !s.vouched(c) {
			continue
		}
		order := 1
		if len(best) > 0 {
			order = c.Status.Rank().Compare(best[0].Status.Rank())
		}
		if order > 0 {
			best = best[:0]
		}
		if order >= 0 {
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		return nil
	}
	return best[(uint32(s.Self)+turn)%uint32(len(best))]
}

// follow starts to follow a match from a fresh snapshot.
func (s *Session) follow(c *lobby.Contact) {
	s.feed = &feed{heard: s.Pulse.Now}
	s.feed.Seats = s.Status.Seats
	if s.feed.Seats > 0 {
		s.feed.Secret = s.Secret
	}
	s.Lobby.Announce()
	s.turnTo(c)
}

// turnTo begins a new attempt with a sponsor, from the ledger if one is loaded.
func (s *Session) turnTo(c *lobby.Contact) {
	f := s.feed
	f.sponsor = s.addressOf(c.Peer, c.Nonce)
	if f.Loaded {
		s.ledger.Rewind()
	}
	s.attempt()
}

// reload gives up the ledger for a new snapshot. The game stands still meanwhile.
func (s *Session) reload() {
	s.hide()
	s.feed.Loaded = false
	s.attempt()
}

func (s *Session) attempt() {
	f, now := s.feed, s.Pulse.Now
	s.attempts++
	f.Attempt, f.turned, f.asked, f.fed, f.stable = s.attempts, now, now-askEvery, false, 0
	f.snapshot, f.progress = nil, 0
	if !f.Loaded {
		f.snapshot = transfer.NewFetch(transfer.Key{Kind: snapshotKind, A: int64(f.Attempt)}, now)
	}
}

// tendFeed keeps a follower supplied with a sponsor, and tells it what is needed.
func (s *Session) tendFeed() {
	f, now := s.feed, s.Pulse.Now
	c := s.Lobby.Contact(f.sponsor.Peer)
	if c != nil && c.Nonce == f.sponsor.Nonce && c.Refusal != roster.Busy && c.Refusal.Err() != nil {
		s.fail(c.Refusal.Err())
		return
	}
	stuck := f.snapshot != nil && now-f.snapshot.Progressed > s.match.Timeout
	lost := c == nil || c.Nonce != f.sponsor.Nonce || c.Refusal != roster.Welcome || c.Status.Phase == lobby.Gone ||
		now-max(f.heard, f.turned) > sponsorPatience
	if (lost || stuck) && !s.finish.done {
		c = s.chooseSponsor(f.Attempt)
		if c == nil {
			s.doWithoutSponsor()
			return
		}
		s.turnTo(c)
	}
	if !f.Loaded || !f.fed || s.ledger.Ready() || f.stable <= s.ledger.Confirmed() || s.halted() {
		f.supplied = now
	} else if now-f.supplied > s.match.Timeout+time.Second {
		s.reload() // the sponsor has confirmed what it cannot pass on
	}
	if f.Loaded {
		s.announceFeed()
		s.ledger.Trim(s.ledger.Confirmed() - s.Terms.Ticks(keepPast))
	}
	f.Ready = f.Loaded && f.fed && f.Seats > 0 && f.stable-s.ledger.Confirmed() < s.rules.Lead/4 && (s.started || s.closeEnough(c))
	if now-f.asked >= askEvery && s.err == nil && (!s.finish.done || now-s.finish.doneAt < time.Second) {
		s.ask()
	}
}

func (s *Session) announceFeed() {
	f := s.feed
	silent := f.silent
	for _, t := range s.ledger.Tracks {
		leaving := t.Stream.Closed() && s.interrupted&t.Seats != 0
		if leaving || t.Nonce == f.feeder && s.Pulse.Now-f.heard >= node.InterruptAfter {
			silent |= t.Seats
		}
	}
	s.announce(silent)
}

// doWithoutSponsor waits for one to turn up, but not for ever.
func (s *Session) doWithoutSponsor() {
	f, waited := s.feed, s.Pulse.Now-s.feed.heard
	if f.Loaded {
		s.announceFeed()
	}
	switch {
	case !s.started && s.obstacle() != nil:
		s.fail(s.obstacle())
	case !s.started:
		s.gatherAgain()
	case f.Loaded && s.ledger.Ready() && !s.halted(), waited < s.match.Timeout:
	case !s.match.Spectate:
		s.secede()
	case waited >= outagePatience*s.match.Timeout || !slices.ContainsFunc(s.Lobby.Contacts, func(c *lobby.Contact) bool {
		return c.Present && c.Status.Seats > 0 && c.Status.Match == s.matchID && c.Status.Phase < lobby.Ending
	}):
		s.fail(instep.ErrAbandoned)
	}
}

func (s *Session) ask() {
	f := s.feed
	f.asked, f.Done, f.Holds = s.Pulse.Now, s.finish.done, f.Holds[:0]
	if f.Loaded {
		f.Confirmed, f.Lineage = s.ledger.Confirmed(), s.ledger.Roster.Lineage
		for _, t := range s.ledger.Tracks {
			f.Holds = append(f.Holds, holding{t.ID, t.Stream.Len()})
		}
	}
	s.post(&f.sponsor, wire.Pack(s.Buf, wire.KindFollow, f.sponsor.Out, requestCodec, &f.request))
}

func (s *Session) takeFeed(from *address, body []byte) bool {
	f, r := s.feed, wire.NewReader(body)
	h := readFeedHeader(&r)
	if f == nil || from.Peer != f.sponsor.Peer || !r.OK() || h.attempt != f.Attempt {
		return false
	}
	f.heard, f.feeder = s.Pulse.Now, f.sponsor.Nonce
	switch {
	case !f.Loaded:
		return true
	case h.reload:
		s.reload()
		return true
	case h.stable > f.stable:
		f.grew = s.Pulse.Now
		fallthrough
	case h.stable == f.stable:
		f.fed, f.stable, f.silent, f.expected = true, h.stable, h.silent, h.pass != 0
	}
	s.ledger.Pause.Lift(h.lifted)
	s.pass = cmp.Or(h.pass, s.pass)
	return readSegments(&r, func(id roster.ID, seg wire.Segment) {
		if t := s.ledger.Track(id); t != nil {
			t.Receive(&seg)
		}
	})
}

// fetchSnapshot asks for more of the snapshot, and loads it once it is all there.
func (s *Session) fetchSnapshot() {
	f := s.feed
	s.want(&f.sponsor, f.snapshot)
	s.reportProgress(f.snapshot, &f.progress)
	data, done := f.snapshot.Data()
	if !done {
		return
	}
	var snap snapshot
	if snapshotCodec.Decode(&snap, data) != nil || s.started && snap.Match != s.matchID {
		return // the attempt times out
	}
	restored, value := ledger.Restore(s.rules, &snap.Ledger), s.game.State().New()
	if restored == nil || value.Decode(snap.State) != nil {
		return
	}
	for s.desyncs.inquiring() { // with what is known by now
		s.tell(s.desyncs.cases[s.desyncs.told])
	}
	s.ledger, s.desyncs, s.finish = restored, desyncs{repairs: s.desyncs.repairs}, finish{}
	s.enter(snap.Match, snap.Seed)
	s.hide()
	s.load(value, timeline.Endless)
	f.Loaded, f.snapshot, f.starving, f.asked = true, nil, true, s.Pulse.Now-askEvery
	if s.match.Spectate {
		s.show()
	}
}

// claimSeats makes a follower the member that it was admitted as, once every
// other member is known to expect it.
func (s *Session) claimSeats() {
	f, own := s.feed, s.ownTrack()
	if own != nil && !own.Stream.Closed() && f.expected && f.stable >= own.Admitted && s.ledger.Confirmed() <= own.From {
		s.takeSeats()
		s.show()
	}
}
