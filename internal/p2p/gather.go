package p2p

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/transport"
)

// mismatchLinger is how long a peer that is about to fail keeps saying why, if
// the other does not show that it knows.
const mismatchLinger = time.Second

// drawSeed returns the seed of a match that was given none. Unlike a nonce it
// owes nothing to the token, so a match in virtual time repeats.
func (s *Session) drawSeed() uint64 {
	return max(xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, uint64(s.Epoch.UnixNano())), uint64(s.Self)), 1)
}

func (s *Session) applicant() ledger.Applicant {
	return ledger.Applicant{
		Identity: roster.Identity{Peer: s.Self, Nonce: s.Lobby.Nonce, Badge: s.Status.Badge},
		Seats:    s.Status.Seats,
	}
}

// gather looks for a match to join, or for the players to start one with.
func (s *Session) gather() {
	now := s.Pulse.Now
	for _, c := range s.Lobby.Contacts {
		if s.playable(c) && c.Status.Tick == 0 && c.Status.Counts(s.Lobby.Nonce) && s.foundWith(&c.Status) {
			return
		}
	}
	if c := s.chooseSponsor(0); c != nil {
		s.follow(c)
		return
	}
	if err := s.obstacle(); err != nil {
		s.fail(err)
		return
	}
	if s.match.Spectate {
		return
	}

	leader := s.Lobby.Leader(s.Self, now)
	if c := s.Lobby.Contact(leader); c != nil && !s.closeEnough(c) {
		leader = 0
	}
	if leader != s.Status.Leader {
		s.Status.Leader = leader
		s.Lobby.Announce()
	}
	if leader == s.Self {
		s.lead()
	}
}

// playable reports whether a contact is a member of a match that this peer could be in.
func (s *Session) playable(c *lobby.Contact) bool {
	return c.Status.Phase == lobby.Playing && c.Differs == nil && c.Fresh(s.Pulse.Now)
}

// closeEnough reports whether a peer that this one would depend on is known to
// be within MaxLatency, and fails the session if it is known not to be.
func (s *Session) closeEnough(c *lobby.Contact) bool {
	within, known := c.Within(s.match.MaxLatency)
	if known && !within {
		s.fail(instep.ErrLatency)
	}
	return within
}

// obstacle returns why this peer cannot have a match in this room, if that is known.
func (s *Session) obstacle() error {
	now, busy := s.Pulse.Now, false
	for _, c := range s.Lobby.Contacts {
		// Nobody gives up on a match because of a peer that only follows it.
		matters := c.Status.Phase == lobby.Playing || c.Status.Phase == lobby.Gathering && c.Status.Seats > 0
		switch {
		case c.Nonce == 0 || !matters || now-c.Heard > 2*mismatchLinger:
		case c.Differs != nil && (c.Refusal == roster.Mismatch || now-c.Since > mismatchLinger):
			return node.Mismatch(c)
		case c.Refusal == roster.Busy:
			busy = true
		case c.Refusal.Err() != nil:
			return c.Refusal.Err()
		}
	}
	if busy {
		return instep.ErrFull
	}
	return nil
}

// refuseMismatches turns away those who seek a match on other terms.
func (s *Session) refuseMismatches() {
	for _, c := range s.Lobby.Contacts {
		if c.Differs != nil && c.Status.Phase == lobby.Gathering && s.Status.Phase <= lobby.Playing {
			s.Refuse(c, roster.Mismatch)
		}
	}
}

// lead starts the match once enough players have named this peer.
func (s *Session) lead() {
	now, badges := s.Pulse.Now, []roster.Badge{s.Status.Badge}
	for _, c := range s.Lobby.Contacts {
		if !c.Candidate(now) {
			continue
		}
		if within, known := c.Within(s.match.MaxLatency); known && !within {
			s.Refuse(c, roster.TooFar)
		} else if slices.Contains(badges, c.Status.Badge) {
			s.Refuse(c, roster.TokenInUse)
		}
		badges = append(badges, c.Status.Badge)
	}
	contacts, start := s.Lobby.Founders(s.Self, s.match.Local, s.match.MaxLatency, now)
	if !start {
		return
	}
	founders := []ledger.Applicant{s.applicant()}
	for _, c := range contacts {
		founders = append(founders, ledger.Applicant{
			Identity: roster.Identity{Peer: c.Peer, Nonce: c.Nonce, Badge: c.Status.Badge}, Seats: c.Status.Seats,
		})
	}
	s.pass = s.Secret.Pass(s.Lobby.Nonce)
	s.found(s.Lobby.Nonce, cmp.Or(s.match.Seed, s.drawSeed()), founders)
}

// foundWith starts the match that a leader has put this peer in.
func (s *Session) foundWith(status *lobby.Status) bool {
	var founders []ledger.Applicant
	for _, m := range status.Members {
		founders = append(founders, ledger.Applicant{Identity: m.Identity, Seats: uint8(m.Seats.Len())})
	}
	s.pass = status.Pass
	return slices.Contains(founders, s.applicant()) && s.found(status.Match, status.Seed, founders)
}

func (s *Session) found(id wire.Nonce, seed uint64, founders []ledger.Applicant) bool {
	s.ledger = ledger.Found(s.rules, founders)
	if s.ledger == nil {
		return false
	}
	s.enter(id, seed)
	s.takeSeats()
	return true
}

func (s *Session) enter(id wire.Nonce, seed uint64) {
	s.matchID, s.seed = id, seed
	s.game.Reseed(seed)
}

// gatherAgain forgets a match that vanished before the game's loop heard of it.
func (s *Session) gatherAgain() {
	s.ledger, s.feed, s.matchID, s.Status.Leader = nil, nil, 0, 0
	s.desyncs, s.finish, s.Counts.Hash = desyncs{}, finish{}, s.Terms.FirstState
	s.timeline.Load(0, s.first, timeline.Endless)
	s.timeline.Muted = false
	s.Renew()
}

// greet sends the hellos that are due. Members that hear each other need none.
func (s *Session) greet() {
	now, described := s.Pulse.Now, false
	seeking := s.member == nil && (s.feed == nil || s.feed.sponsor.Peer == 0 || !s.match.Spectate)
	for _, c := range s.Lobby.Contacts {
		l := s.linkTo(c.Peer)
		if l != nil && l.met && l.Stance == vote.Heard && !l.track.Stream.Closed() || !c.Due(now, seeking || l != nil) {
			continue
		}
		if !described {
			s.describe()
			described = true
		}
		if l != nil && l.track.Nonce == c.Nonce {
			s.Status.Pass = s.pass
		}
		s.Greet(c)
		s.Status.Pass = 0
	}
}

// describe brings the status up to date.
func (s *Session) describe() {
	st := &s.Status
	st.Members, st.Match, st.Seed = st.Members[:0], s.matchID, s.seed
	switch {
	case s.feed != nil:
		st.Phase = lobby.Following
		return
	case s.member == nil:
		st.Phase = lobby.Gathering
		return
	case s.ending():
		st.Phase = lobby.Ending
	default:
		st.Phase = lobby.Playing
	}
	st.Tick, st.Steady, st.Proof = s.ledger.Confirmed(), s.member.steady(), s.pass.Proof(s.Self)
	for _, t := range s.ledger.Tracks {
		l := s.linkTo(t.Peer)
		st.Members = append(st.Members, lobby.Member{
			Identity: t.Identity, Seats: t.Seats, Out: t.Stream.Closed() || l != nil && l.frozen(),
		})
	}
}

// sayGoodbye tells the room that this session is over. After a mismatch it
// repeats its last status instead, so that the other side fails alike.
func (s *Session) sayGoodbye(why error) {
	if s.Lobby.Nonce == 0 {
		return
	}
	s.describe()
	if _, mismatched := errors.AsType[*instep.MismatchError](why); !mismatched {
		s.Status.Phase = lobby.Gone
	}
	for range node.Goodbyes {
		for _, c := range s.Lobby.Contacts {
			s.Greet(c)
		}
	}
}

func (s *Session) peersOf(ids []roster.ID) []transport.Peer {
	peers := make([]transport.Peer, len(ids))
	for i, id := range ids {
		peers[i] = s.ledger.Track(id).Peer
	}
	return peers
}
