// Package board is all that the members of a lobby agree on, and the rules by which
// it changes. It is plain data, and knows nothing of time or packets.
package board

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// The limits.
const (
	MaxMembers  = 512
	MaxSeats    = 256
	MaxLocal    = 16
	MaxProfile  = 512
	MaxSettings = 4096
	// MaxOuts is how many of those who have gone for good are remembered.
	MaxOuts = 256
)

// Rules is the sizes of one lobby. Every member has the same.
type Rules struct {
	Players, Seats, Members uint16
}

// Board is the state of a lobby. One that has been shown to anybody is not changed
// again: change a Clone.
type Board struct {
	Head    Head
	Match   Match    // the latest that was started
	Members []Member // ascending by Peer
	Outs    []Out    // oldest first
}

// Head is what the owner has decided about the lobby as a whole.
type Head struct {
	Founder  transport.Peer // the first owner; 0 until it is known who that is
	Host     transport.Peer // the member that hosts every match, if one has said so
	Edits    uint32         // how many commands have been obeyed
	Owner    roster.Badge   // who has the role whenever it is a member
	Settings string
}

// Stamp names the settings, and is never 0.
func (h *Head) Stamp() uint64 { return xxh3.HashString(h.Settings) | 1 }

// Card is what a member says of itself.
type Card struct {
	Version  uint32 // rises with each change
	Profile  string
	Local    uint8
	Spectate bool
	ReadyFor uint64 // the Stamp of the settings that it is ready for, or 0
	Match    uint64 // the latest match that it has answered to
	Number   uint32 // the highest Number of any such match
	Playing  bool   // it is in that latest match
}

// Place is where a member has been put.
type Place struct {
	Seats   Seats
	Team    uint8
	Benched bool // the owner has taken its seats, so it gets no free one
}

// Member is one peer of the lobby.
type Member struct {
	Peer  transport.Peer
	Badge roster.Badge
	Card  Card
	Place Place
	Done  uint32 // the Serial of its latest command that has been dealt with
	Ping  uint16 // in milliseconds
	Away  bool
}

// Out is a peer that has gone for good.
type Out struct {
	Peer  transport.Peer
	Badge roster.Badge
	Why   Reason
}

// Reason is why a peer is not a member.
type Reason uint8

// The reasons. The zero Reason is none.
const (
	Quit Reason = iota + 1
	Kicked
	Twin // another peer has its token
	Full
)

// Clone returns a board that may be changed.
func (b *Board) Clone() *Board {
	return &Board{Head: b.Head, Match: b.Match, Members: slices.Clone(b.Members), Outs: slices.Clone(b.Outs)}
}

// Equal reports whether two boards say the same.
func (b *Board) Equal(o *Board) bool {
	return b.Head == o.Head && b.Match.same(&o.Match) && slices.Equal(b.Members, o.Members) && slices.Equal(b.Outs, o.Outs)
}

func search(members []Member, peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(members, peer, func(m Member, p transport.Peer) int { return cmp.Compare(m.Peer, p) })
}

func find(members []Member, peer transport.Peer) *Member {
	if i, found := search(members, peer); found {
		return &members[i]
	}
	return nil
}

// Member returns the member that is a peer, or nil.
func (b *Board) Member(peer transport.Peer) *Member { return find(b.Members, peer) }

// WithBadge returns the member that has a badge, or nil.
func (b *Board) WithBadge(badge roster.Badge) *Member {
	if i := slices.IndexFunc(b.Members, func(m Member) bool { return m.Badge == badge }); i >= 0 {
		return &b.Members[i]
	}
	return nil
}

// Owner returns the member that Head names or, without it, the earliest arrival.
// As that changes nothing in Head, a peer that was cut off and found itself alone
// has no claim to the role when it comes back.
func (b *Board) Owner() transport.Peer {
	if b.Head.Founder == 0 || len(b.Members) == 0 {
		return 0
	}
	return cmp.Or(b.WithBadge(b.Head.Owner), &b.Members[0]).Peer
}

// Found makes a member the first owner.
func (b *Board) Found(owner *Member) { b.Head.Founder, b.Head.Owner = owner.Peer, owner.Badge }

// Ready reports whether a card is ready for the present settings.
func (b *Board) Ready(c *Card) bool { return c.ReadyFor == b.Head.Stamp() }

// Put adds a member, or replaces the one with its Peer.
func (b *Board) Put(m Member) {
	i, found := search(b.Members, m.Peer)
	if found {
		b.Members[i] = m
	} else {
		b.Members = slices.Insert(b.Members, i, m)
	}
}

// Drop removes a member, who may come back.
func (b *Board) Drop(peer transport.Peer) {
	b.Members = slices.DeleteFunc(b.Members, func(m Member) bool { return m.Peer == peer })
}

// Expel removes a peer for good. When there are too many to remember, those who
// were kicked are forgotten last.
func (b *Board) Expel(out Out) {
	b.Members = slices.DeleteFunc(b.Members, func(m Member) bool { return out.bars(m.Peer, m.Badge) })
	if slices.Contains(b.Outs, out) {
		return
	}
	b.Outs = append(b.Outs, out)
	if len(b.Outs) > MaxOuts {
		oldest := max(slices.IndexFunc(b.Outs, func(o Out) bool { return o.Why != Kicked }), 0)
		b.Outs = slices.Delete(b.Outs, oldest, oldest+1)
	}
}

func (o *Out) bars(peer transport.Peer, badge roster.Badge) bool {
	return o.Peer == peer || o.Why == Kicked && o.Badge == badge
}

// Barred returns why a peer cannot be a member, or 0. A kick outweighs other reasons.
// A caller that does not know the peer's badge gives the zero one.
func (b *Board) Barred(peer transport.Peer, badge roster.Badge) (why Reason) {
	for i := range b.Outs {
		if out := &b.Outs[i]; out.bars(peer, badge) && why != Kicked {
			why = out.Why
		}
	}
	return why
}

// Sound reports whether a board from another peer keeps the rules.
func (b *Board) Sound(r Rules) bool {
	return max(len(b.Head.Settings), len(b.Match.Settings)) <= MaxSettings && len(b.Outs) <= MaxOuts &&
		!slices.ContainsFunc(b.Outs, func(o Out) bool { return o.Why < Quit || o.Why > Twin }) &&
		r.allow(b.Members) && r.allow(b.Match.Founders)
}

// Sound reports whether a card from another peer keeps the rules.
func (c *Card) Sound() bool {
	return len(c.Profile) <= MaxProfile && c.Local >= 1 && c.Local <= MaxLocal
}

func (r Rules) allow(members []Member) bool {
	var taken seatSet
	var last transport.Peer
	for i := range members {
		m := &members[i]
		if m.Peer <= last || !m.Card.Sound() || len(m.Place.Seats) > MaxLocal || !taken.take(m.Place.Seats, r) {
			return false
		}
		last = m.Peer
	}
	return len(members) <= int(r.Members)
}
