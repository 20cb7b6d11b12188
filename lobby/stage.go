package lobby

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby/internal/node"
	"github.com/instep-netcode/instep/transport"
)

const (
	// gatherPatience is how long a session may wait for its players.
	gatherPatience = 30 * time.Second
	// lackPatience is how long it may once the lobby knows that one will not come. The
	// match may have started elsewhere just before that player left.
	lackPatience = 3 * time.Second
	// matchesRemembered is how many matches a member knows that it has been handed.
	matchesRemembered = 64
)

// stage decides when this member enters a match and when it leaves.
type stage struct {
	node  *node.Node
	split *transport.Splitter
	saved []byte // the game that this member last asked to resume

	playing *visit       // nil in the lobby
	left    *visit       // the one that this member has quit, while it may drop back in
	ended   []*matchConn // those that stay open until the game has heard of their end
	handed  []uint64     // the latest matches, none of which is entered again unasked
}

// visit is this member's time in one match.
type visit struct {
	id        uint64
	conn      *matchConn
	founder   bool           // the start counted on it, and this is its first time in the match
	begun     bool           // the session has started
	session   instep.Session // the one that is tracked, if any
	since     time.Duration  // when it began to gather
	hopefulAt time.Duration  // when the lobby last knew of nothing that keeps it from starting
}

// enter returns the Conn of the lobby's match, if this member is to enter it now.
func (s *stage) enter() *matchConn {
	n := s.node
	b, card := n.Board, n.Card()
	m := &b.Match
	if s.playing != nil || n.Err() != nil || m.ID == 0 || m.Stopped || slices.Contains(s.handed, m.ID) || b.Member(n.Self) == nil {
		return nil
	}
	founder := m.Founder(n.Self) != nil
	if !founder && (!b.Ready(&card) || !b.Running()) {
		return nil
	}

	if founder && b.LacksFounder() && !b.PlayedBesides(n.Self) { // it came and went while this member was away
		s.answer(false)
		return nil
	}
	return s.begin(founder)
}

// open reports whether others play a match that this member could drop into.
func (s *stage) open() bool {
	n := s.node
	b := n.Board
	if s.playing != nil || b.Member(n.Self) == nil || !b.Running() || !b.PlayedBesides(n.Self) {
		return false
	}
	return !slices.Contains(s.handed, b.Match.ID) || s.left != nil && s.left.id == b.Match.ID
}

// begin puts this member in the lobby's match, and returns its Conn.
func (s *stage) begin(founder bool) *matchConn {
	id := s.node.Board.Match.ID
	s.tendLeft()
	s.playing = &visit{id: id, conn: openMatch(s.split, s.node), founder: founder}
	s.left = nil
	s.answer(true)
	return s.playing.conn
}

// answer tells the others whether this member is in the lobby's match.
func (s *stage) answer(playing bool) {
	m, card := &s.node.Board.Match, s.node.Card()
	if !slices.Contains(s.handed, m.ID) {
		s.handed = append(s.handed[max(0, len(s.handed)+1-matchesRemembered):], m.ID)
	}
	card.Match, card.Number, card.Playing = m.ID, max(card.Number, m.Number), playing
	if playing {
		card.ReadyFor = 0
	}
	s.node.SetCard(card)
}

// tendLeft keeps the channel of a match that this member has quit empty, and gives it
// up once the lobby has done with that match.
func (s *stage) tendLeft() {
	switch m := &s.node.Board.Match; {
	case s.left == nil:
	case s.node.Err() != nil || m.ID != s.left.id || m.Stopped:
		s.ended, s.left = append(s.ended, s.left.conn), nil
	case s.left.conn.closed:
		s.left.conn.discard()
	}
}

// describe returns the game's Match with this member's part in the one that it has entered.
func (s *stage) describe(match instep.Match) instep.Match {
	n := s.node
	m := &n.Board.Match
	me := n.Board.Member(n.Self)
	if s.playing.founder {
		me = m.Founder(n.Self)
	}
	match.Players = m.Players()
	match.Seats = me.Place.Seats.Players()
	match.Local, match.Spectate = len(match.Seats), len(match.Seats) == 0
	match.JoinOnly = !s.playing.founder
	brings := m.Saver == n.Self && !match.Spectate // also when it drops back in, as the match may not have begun
	if m.Saver != 0 {
		match.Seats, match.JoinOnly = nil, !brings
	}
	if brings {
		match.Resume = bytes.NewReader(s.saved)
	}
	match.JoinOnly = match.JoinOnly && !match.Spectate && m.Host != n.Self
	return match
}

func (s *stage) track(session instep.Session) {
	if v := s.playing; v != nil {
		v.session, v.begun, v.since, v.hopefulAt = session, false, s.node.Awake(), s.node.Awake()
	}
}

// over reports whether this member must leave its match, and why.
func (s *stage) over() (EndReason, bool) {
	switch m := &s.node.Board.Match; {
	case s.playing == nil:
		return 0, false
	case s.node.Err() != nil:
		return Returned, true
	case m.ID != s.playing.id:
		return Replaced, true
	case m.Stopped:
		return Stopped, true
	}
	return CalledOff, s.hopeless(s.playing)
}

// hopeless reports whether the tracked session waits for players who will not come.
func (s *stage) hopeless(v *visit) bool {
	if v.session == nil || v.begun {
		return false
	}
	b, now := s.node.Board, s.node.Awake()
	switch v.session.Stats().Phase {
	case instep.PhaseGathering:
	case instep.PhaseLoading: // it gathers again if the match ends meanwhile
		v.since, v.hopefulAt = now, now
	default:
		v.begun = true
		return false
	}
	if !b.LacksFounder() || !v.founder && b.PlayedBesides(s.node.Self) {
		v.hopefulAt = now
	}
	return now-v.hopefulAt > lackPatience || now-v.since > gatherPatience
}

// quit is leave at the game's wish. Unless the match is over, this member may drop back in.
func (s *stage) quit() bool {
	if v := s.playing; v != nil && (v.session == nil || v.session.Stats().Phase != instep.PhaseEnded) {
		s.left = &visit{id: v.id, conn: v.conn}
	}
	return s.leave()
}

// leave takes this member out of its match, and reports whether it was in one.
func (s *stage) leave() bool {
	if s.playing == nil {
		return false
	}
	s.ended, s.playing = append(s.ended, s.playing.conn), nil
	if len(s.ended) > matchesRemembered { // the game reads no events
		s.closeEnded()
	}
	card := s.node.Card()
	card.Playing = false
	s.node.SetCard(card)
	return true
}

func (s *stage) closeEnded() {
	for _, conn := range s.ended {
		conn.closed = true
		if v := cmp.Or(s.playing, s.left); v == nil || v.conn.channel != conn.channel {
			_ = conn.channel.Close() // only the last channel can fail to close, and that is the lobby's
		}
	}
	s.ended = nil
}
