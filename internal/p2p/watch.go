package p2p

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// echoSlack is how much longer a member may go without showing that it hears this one.
const echoSlack = time.Second

var ballotCodec = wire.Codec[vote.Ballot]()

// silence returns how long the link has not worked in both directions.
func (s *Session) silence(l *link) time.Duration {
	return s.Pulse.Now - min(l.heard, l.timing.Answered+echoSlack)
}

// watchMembers notices silence, and takes this peer's part in the vote on it.
func (s *Session) watchMembers() {
	m := s.member
	var interrupted roster.Seats
	m.fellows = m.fellows[:0]
	stable := s.stable()
	for _, l := range m.links {
		l.Newcomer = !l.met && l.track.Admitted > 0
		if l.Newcomer && stable < l.track.Admitted {
			l.expect(s.Pulse.Now) // it is not told of its seats until then
		}
		silence := s.silence(l)
		switch {
		case l.frozen() || l.track.Stream.Ending() == wire.Lost:
			l.Stance = vote.Frozen
		case silence >= s.match.Timeout:
			l.Stance = vote.Suspect
		case silence >= node.QuietAfter:
			l.Stance = vote.Quiet
		default:
			l.Stance = vote.Heard
		}
		if !l.track.Stream.Closed() {
			l.Offset, l.Horizon = l.track.Stream.Len(), l.track.Stream.Horizon()
			m.fellows = append(m.fellows, &l.Fellow)
		}
		if l.track.Stream.Ending() == wire.Quit {
			s.ledger.Pause.Abandon(l.track.Seats)
		}
		if l.counted() && silence >= node.InterruptAfter || !l.counted() && s.interrupted&l.track.Seats != 0 && !s.backInPause(l) {
			interrupted |= l.track.Seats
		}
	}
	s.announce(interrupted)
	s.gossipRoutes()
	if !m.track.Stream.Closed() {
		s.castBallot()
	}
}

// backInPause reports whether a member that was dropped during a pause has come
// back. It cannot be seated until ticks run, and the others may be waiting for it.
func (s *Session) backInPause(l *link) bool {
	return s.ledger.Pause.On() && slices.ContainsFunc(s.Lobby.Contacts, func(c *lobby.Contact) bool {
		return c.Status.Badge == l.track.Badge && c.Status.Phase == lobby.Following && c.Nonce != l.track.Nonce && c.Fresh(s.Pulse.Now)
	})
}

func (s *Session) castBallot() {
	m := s.member
	if m.steady() {
		return
	}
	vote.Freeze(m.fellows, s.Pulse.Now)
	m.ballot.Fill(m.track.ID, m.fellows)
	for _, l := range m.links {
		if s.inTouch(l) {
			s.post(&l.address, wire.Pack(s.Buf, wire.KindBallot, l.Out, ballotCodec, &m.ballot))
		}
	}
	if !m.ballot.Decided(m.fellows) {
		return
	}
	for _, l := range m.links {
		if l.frozen() && !l.track.Stream.Closed() {
			l.track.Stream.Close(wire.Lost)
			s.match.Logger.Info("voted a peer out", "peer", l.Peer, "tick", l.track.Stream.Horizon())
		}
	}
}

// takeBallot notes a member's doubts, and sends it what it lacks of those streams.
func (s *Session) takeBallot(l *link, body []byte) bool {
	m := s.member
	if ballotCodec.Decode(&m.received, body) != nil {
		return false
	}
	if !l.Receive(&m.received, s.Pulse.Now) {
		return true
	}
	for _, d := range l.Ballot.Doubts {
		if d.Stance == vote.Frozen && l.counted() {
			s.freeze(d.ID)
		}
	}
	if s.Pulse.Now-l.forwardedAt < node.ChoresEvery/2 {
		return true
	}
	l.forwardedAt = s.Pulse.Now
	out := s.segments(&l.address, []byte{byte(wire.KindForward)})
	for _, d := range l.Ballot.Doubts {
		t := s.ledger.Track(d.ID)
		if t != nil && t != m.track && (t.Stream.Closed() || t.Stream.Horizon() > d.Horizon) {
			out.add(t, &stream.Sender{Acked: d.Offset}, t.Stream.Horizon())
		}
	}
	out.flush(false)
	return true
}

// freeze starts, or joins, the vote on a member.
func (s *Session) freeze(id roster.ID) {
	for _, l := range s.member.links {
		if l.ID == id {
			l.Stance = vote.Frozen
		}
	}
}

func (s *Session) takeForward(from *link, body []byte) bool {
	r := wire.NewReader(body)
	return readSegments(&r, func(id roster.ID, seg wire.Segment) {
		for _, l := range s.member.links {
			// A frozen stream grows only by what voters hold. See package vote.
			if l.ID == id && (!l.frozen() || from.counted() || seg.Ending != wire.Ongoing) {
				l.track.Receive(&seg)
			}
		}
	})
}

// announce tells the game's loop which seats have gone silent or are back.
func (s *Session) announce(interrupted roster.Seats) {
	if !s.shown || s.finish.final || interrupted == s.interrupted {
		return
	}
	for _, t := range s.ledger.Tracks {
		was, is := s.interrupted&t.Seats != 0, interrupted&t.Seats != 0
		switch {
		case is && !was:
			s.interrupted |= t.Seats
			s.emit(instep.Interrupted{Peer: t.Peer, Players: t.Seats.Players(), Remaining: s.match.Timeout - node.InterruptAfter})
		case was && !is:
			s.interrupted &^= t.Seats
			s.emit(instep.Resumed{Peer: t.Peer, Players: t.Seats.Players()})
		}
	}
}
