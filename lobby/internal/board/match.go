package board

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// Match is one start. Nothing but Stopped changes after it, so that a game can build
// its first state from it on every peer, however late.
type Match struct {
	ID       uint64 // a hash of the rest; 0 before the first start
	Number   uint32
	Settings string
	Founders []Member // those who were present, spectators too
	Host     transport.Peer
	Saver    transport.Peer // who has the saved game to go on from, if there is one
	Stopped  bool
}

var matchCodec = wire.Codec[Match]()

func (m *Match) same(o *Match) bool { return m.ID == o.ID && m.Stopped == o.Stopped }

// Founder returns a peer as it was at the start, or nil if it was not there.
func (m *Match) Founder(peer transport.Peer) *Member { return find(m.Founders, peer) }

// Players returns the number of seats that were taken at the start.
func (m *Match) Players() (players int) {
	for i := range m.Founders {
		players += len(m.Founders[i].Place.Seats)
	}
	return players
}

// has reports whether a member is in the match, or will be once it hears of it.
func (m *Match) has(member *Member) bool {
	switch {
	case m.ID == 0 || m.Stopped:
		return false
	case member.Card.Match == m.ID:
		return member.Card.Playing
	}
	return member.Card.Number < m.Number && m.Founder(member.Peer) != nil
}

// InMatch reports whether a member is in the latest match, or will be once it hears of it.
func (b *Board) InMatch(m *Member) bool { return b.Match.has(m) }

// Running reports whether a player who is not away is in the latest match.
func (b *Board) Running() bool {
	for i := range b.Members {
		m := &b.Members[i]
		if !m.Away && b.InMatch(m) && b.plays(m) {
			return true
		}
	}
	return false
}

// plays reports whether a member of the match is more than a spectator of it.
func (b *Board) plays(m *Member) bool {
	return cmp.Or(b.Match.Founder(m.Peer), m).Place.Seats != ""
}

// LacksFounder reports whether one whose seats the start counted on has left the match.
func (b *Board) LacksFounder() bool {
	return slices.ContainsFunc(b.Match.Founders, func(founder Member) bool {
		m := b.Member(founder.Peer)
		return founder.Place.Seats != "" && (m == nil || !b.InMatch(m))
	})
}

// PlayedBesides reports whether a player other than a peer has entered the latest
// match and is still in it.
func (b *Board) PlayedBesides(peer transport.Peer) bool {
	return slices.ContainsFunc(b.Members, func(m Member) bool {
		return m.Peer != peer && m.Card.Match == b.Match.ID && b.InMatch(&m) && b.plays(&m)
	})
}

func (b *Board) start(host, saver transport.Peer) {
	match := Match{ID: b.Match.ID, Number: b.Match.Number + 1, Settings: b.Head.Settings, Host: host, Saver: saver}
	for _, m := range b.Members {
		match.Number = max(match.Number, m.Card.Number+1)
		if !m.Away {
			match.Founders = append(match.Founders, m)
		}
	}
	match.ID = max(xxh3.Hash(matchCodec.Append(nil, &match)), 1)
	b.Match = match
}

// betterMatch returns which of two matches the members go on with: the one that more
// of them are in, or else the later.
func betterMatch(members []Member, a, b Match) Match {
	if a.ID == b.ID {
		a.Stopped = a.Stopped || b.Stopped
		return a
	}
	lead := 0
	for i := range members {
		if a.has(&members[i]) {
			lead++
		}
		if b.has(&members[i]) {
			lead--
		}
	}
	if cmp.Or(lead, cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID)) > 0 {
		return a
	}
	return b
}
