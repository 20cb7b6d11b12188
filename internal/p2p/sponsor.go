package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// keepPast is how much of the streams is kept for a follower that may turn up.
	keepPast = 10 * time.Second
	// maxLag is how far a follower may fall behind before it must load anew.
	maxLag = 5 * time.Minute
	// snapshotEvery is the least time between two snapshots. Followers share one.
	snapshotEvery = time.Second
	// snapshotKind is that of a snapshot's key, whose A is the follower's attempt.
	snapshotKind = 's'
)

// snapshot is all that a follower needs besides the streams. It is plain data.
type snapshot struct {
	Match  wire.Nonce
	Seed   uint64
	Ledger ledger.Snapshot
	State  []byte
}

var snapshotCodec = wire.Codec[snapshot]()

// sponsor is the part of a member that serves followers. It never waits for one.
type sponsor struct {
	followers []*follower
	request   request
	allowance transfer.Allowance // shared by peers that are neither members nor its followers

	snapshot *transfer.Blob // the latest, while it is recent
	tick     instep.Tick
	takenAt  time.Duration

	recalled []recollection
}

// follower is one peer that this member feeds.
type follower struct {
	address
	applicant ledger.Applicant
	attempt   uint32
	ready     bool
	done      bool
	loaded    bool
	reload    bool        // its ledger cannot be continued from this one
	confirmed instep.Tick // or its snapshot's tick
	senders   []trackSender
	snapshot  *transfer.Blob
	allowance transfer.Allowance

	since, heard, fedAt time.Duration
	admitting           instep.Tick // the note that admits it is confirmed by this tick
}

func (f *follower) watches() bool { return f.applicant.Seats == 0 }

type trackSender struct {
	id roster.ID
	stream.Sender
}

func (sp *sponsor) find(from *address) *follower {
	for _, f := range sp.followers {
		if f.In == from.In && f.Peer == from.Peer {
			return f
		}
	}
	return nil
}

func (s *Session) takeFollow(from *address, body []byte) bool {
	req := &s.sponsor.request
	if s.member == nil || requestCodec.Decode(req, body) != nil || len(req.Holds) > instep.MaxSeats || req.Seats > instep.MaxSeats {
		return false
	}
	f := s.sponsor.find(from)
	if f == nil || req.Attempt > f.attempt {
		if req.Loaded && req.Confirmed > s.ledger.Confirmed() {
			return true // there is nothing to give it yet
		}
		if f == nil {
			f = s.welcome(from, req)
			if f == nil {
				return true
			}
		}
		f.attempt, f.snapshot, f.senders, f.loaded = req.Attempt, nil, nil, req.Loaded
		f.reload = req.Loaded && !s.ledger.Continues(req.Confirmed, req.Lineage)
		f.confirmed = req.Confirmed
		if !req.Loaded || f.reload {
			f.confirmed = s.ledger.Confirmed()
		}
	}
	if req.Attempt < f.attempt || req.Loaded && req.Confirmed < f.confirmed && !f.reload {
		return true
	}
	if req.Unpause == s.ledger.Pause.At && s.ledger.Roster.Wearer(f.applicant.Badge) != nil {
		s.ledger.Pause.Lift(req.Unpause)
	}
	f.heard, f.ready, f.done = s.Pulse.Now, req.Ready, req.Done
	if req.Loaded && !f.reload {
		f.loaded, f.snapshot, f.confirmed = true, nil, min(req.Confirmed, s.ledger.Confirmed())
		f.acknowledge(req.Holds)
	}
	return true
}

// welcome takes on a new follower, unless it has no business here.
func (s *Session) welcome(from *address, req *request) *follower {
	c, sp := s.Lobby.Contact(from.Peer), &s.sponsor
	if c == nil || c.Refused != roster.Welcome || from.In != s.addressOf(c.Peer, c.Nonce).In {
		return nil
	}
	f := &follower{address: s.addressOf(c.Peer, c.Nonce), since: s.Pulse.Now, applicant: ledger.Applicant{
		Identity: roster.Identity{Peer: c.Peer, Nonce: c.Nonce, Badge: req.Secret.Badge()}, Seats: req.Seats,
	}}
	sp.followers = slices.DeleteFunc(sp.followers, func(old *follower) bool { return old.Peer == f.Peer })
	alike := 0
	for _, other := range sp.followers {
		if (other.applicant.Seats == 0) == (req.Seats == 0) {
			alike++
		}
	}
	switch refusal := s.ledger.Place(f.applicant); {
	case req.Seats == 0 && alike >= s.match.MaxSpectators:
		s.Refuse(c, roster.Busy)
	case req.Seats > 0 && (refusal == roster.Full && !s.vacating() || refusal == roster.Banned):
		s.Refuse(c, refusal)
	case req.Seats == 0 || alike < instep.MaxSeats:
		sp.followers = append(sp.followers, f)
		return f
	}
	return nil
}

// vacating reports whether a member has left whose seats are not free yet.
func (s *Session) vacating() bool {
	return slices.ContainsFunc(s.member.links, func(l *link) bool { return l.track.Stream.Ending() == wire.Quit })
}

func (f *follower) acknowledge(holds []holding) {
	f.senders = f.senders[:min(len(f.senders), len(holds))]
	for i, h := range holds {
		if i == len(f.senders) || f.senders[i].id != h.ID {
			f.senders = append(f.senders[:i], trackSender{id: h.ID})
		}
		f.senders[i].Ack(h.Bytes)
	}
}

// tendFollowers drops those that are gone, seats those that are ready, and frees
// the part of the streams that nobody needs.
func (s *Session) tendFollowers() {
	sp, now := &s.sponsor, s.Pulse.Now
	needed := s.stable()
	sp.followers = slices.DeleteFunc(sp.followers, func(f *follower) bool {
		l, c := s.linkTo(f.Peer), s.Lobby.Contact(f.Peer)
		if c != nil && c.Status.Phase == lobby.Gone {
			s.liftPauseOf(f)
		}
		seated := l != nil && l.met && l.In == f.In
		return seated || c == nil || c.Refused != roster.Welcome || c.Status.Phase == lobby.Gone || now-f.heard > s.match.Timeout
	})
	for _, f := range sp.followers {
		f.reload = f.reload || s.ledger.Confirmed()-f.confirmed > s.Terms.Ticks(maxLag)
		if !f.reload {
			needed = min(needed, f.confirmed)
		}
		if f.applicant.Seats > 0 {
			s.consider(f)
		}
	}
	if now-sp.takenAt >= snapshotEvery {
		sp.snapshot = nil
	}
	sp.recalled = slices.DeleteFunc(sp.recalled, func(r recollection) bool { return now-r.asked >= s.match.Timeout })
	s.ledger.Trim(needed - s.Terms.Ticks(keepPast))
}

// liftPauseOf ends a pause that a follower began before it was dropped as a member.
func (s *Session) liftPauseOf(f *follower) {
	for _, l := range s.member.links {
		if !l.counted() && l.track.Badge == f.applicant.Badge {
			s.ledger.Pause.Abandon(l.track.Seats)
		}
	}
}

// consider admits a follower that wants seats, when it can be.
func (s *Session) consider(f *follower) {
	m, c := s.member, s.Lobby.Contact(f.Peer)
	wearer := s.ledger.Roster.Wearer(f.applicant.Badge)
	if wearer != nil && wearer.Nonce == f.applicant.Nonce || s.ledger.Confirmed() < f.admitting || s.ending() {
		return
	}
	within, known := c.Within(s.match.MaxLatency)
	switch refusal := s.ledger.Place(f.applicant); {
	case known && !within:
		s.Refuse(c, roster.TooFar)
	case wearer != nil:
		// Its last process still has the seats. If that is silent, the token shows why.
		if l := s.linkTo(wearer.Peer); l != nil && (!l.counted() || l.Peer == f.Peer || s.silence(l) >= node.InterruptAfter) {
			l.Stance = vote.Frozen
		} else if l == nil || l.met && s.Pulse.Now-f.since > s.match.Timeout {
			s.Refuse(c, roster.TokenInUse)
		}
	case refusal == roster.TokenInUse || refusal == roster.Full && s.vacating():
	case refusal != roster.Welcome:
		s.Refuse(c, refusal)
	case f.ready && s.Pulse.Now-f.heard < node.QuietAfter && within && !s.halted() && len(m.notes) == 0:
		m.notes = append(m.notes, ledger.Note{Kind: ledger.NoteAdmit, Applicant: f.applicant})
		f.admitting = m.track.Stream.Horizon() + 1
	}
}

// snapshotFor returns the snapshot of a follower's present attempt, if there can be one yet.
func (s *Session) snapshotFor(f *follower, key transfer.Key) *transfer.Blob {
	sp := &s.sponsor
	if f == nil || f.loaded || key.A != int64(f.attempt) {
		return nil
	}
	if f.snapshot != nil || s.ending() || s.desyncs.repair != nil {
		return f.snapshot
	}
	c := s.Lobby.Contact(f.Peer)
	if c == nil || c.Refused != roster.Welcome {
		return nil
	}
	if sp.snapshot == nil {
		snap := snapshot{Match: s.matchID, Seed: s.seed, Ledger: s.ledger.Snapshot(), State: s.timeline.Settled().Append(nil)}
		if len(snap.State) > instep.MaxState {
			s.Refuse(c, roster.TooLarge)
			return nil
		}
		sp.snapshot, sp.tick, sp.takenAt = transfer.NewBlob(snapshotCodec.Append(nil, &snap)), snap.Ledger.Tick, s.Pulse.Now
	}
	f.snapshot, f.confirmed = sp.snapshot, sp.tick
	return f.snapshot
}
