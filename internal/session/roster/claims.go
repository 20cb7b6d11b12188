package roster

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// maxBans is how many kicked peers are remembered.
const maxBans = 1024

// Claim is the last holder of a seat.
type Claim struct {
	Peer  transport.Peer
	Badge Badge
	Until instep.Tick // nobody else gets the seat before
}

// Claims has a Claim for each seat.
type Claims []Claim

// Request is the seats that a peer asks for.
type Request struct {
	Identity
	Count int
	Seats []instep.Player // just these, if there are any
}

// Pick returns the seats that a peer would get at a tick, out of those that are
// free: the ones that it names, or else the ones that it held before, then the lowest.
// None of them is kept for anybody else. If it cannot have enough, Pick says why.
func (cs Claims) Pick(r Request, tick instep.Tick, free func(instep.Player) bool) (seats []instep.Player, refusal Refusal) {
	for _, own := range []bool{true, false} {
		for i, c := range cs {
			p := instep.Player(i)
			wanted := len(seats) < r.Count && (len(r.Seats) == 0 || slices.Contains(r.Seats, p))
			if wanted && free(p) && own == (c.Badge == r.Badge) && (own || c.Until <= tick || c.Peer == r.Peer) {
				seats = append(seats, p)
			}
		}
	}
	switch {
	case len(seats) == r.Count:
		slices.Sort(seats)
		return seats, Welcome
	case len(r.Seats) > 0:
		return nil, SeatTaken
	}
	return nil, Full
}

// Deal returns the seats of each peer that is to start a match at a tick, or none
// for one that does not fit. Those who come back to their own seats are served
// first, then those who name seats, then the rest in their order.
//
// Only a saved game has claims at its start. They give way to a peer that names
// the seat, and count for nothing if none of the peers has one: that game keeps no tokens.
func (cs Claims) Deal(requests []Request, tick instep.Tick) [][]instep.Player {
	dealt, taken := make([][]instep.Player, len(requests)), make([]bool, len(cs))
	if !slices.ContainsFunc(requests, func(r Request) bool { return cs.Know(r.Badge) }) {
		tick = Never
	}
	for _, round := range []struct{ own, named bool }{{own: true}, {named: true}, {}} {
		for i, r := range requests {
			if dealt[i] != nil || round.named && len(r.Seats) == 0 {
				continue
			}
			claimsAt := tick
			if round.named {
				claimsAt = Never
			}
			dealt[i], _ = cs.Pick(r, claimsAt, func(p instep.Player) bool { return !taken[p] && (!round.own || cs[p].Badge == r.Badge) })
			for _, p := range dealt[i] {
				taken[p] = true
			}
		}
	}
	return dealt
}

// Saved returns a seat that nobody holds, as a game that is saved at a tick has it.
func (c Claim) Saved(tick instep.Tick, bans Bans) replay.SavedSeat {
	switch {
	case slices.ContainsFunc(bans, func(banned Identity) bool { return banned.Badge == c.Badge }):
		return replay.SavedSeat{}
	case c.Until > tick:
		return replay.SavedSeat{Tenure: replay.TenureKept, Badge: c.Badge}
	}
	return replay.SavedSeat{Badge: c.Badge}
}

// Never is a tick by which every claim has lapsed.
const Never = instep.Tick(1) << 62

// Know reports whether a badge is that of some seat's last holder.
func (cs Claims) Know(badge Badge) bool {
	return slices.ContainsFunc(cs, func(c Claim) bool { return c.Badge == badge })
}

// Forfeit gives up the seats that are kept for a peer under another token. Else
// one peer could fill the match with claims, by coming back under ever new ones.
func (cs Claims) Forfeit(who Identity) {
	for i, c := range cs {
		if c.Peer == who.Peer && c.Badge != who.Badge {
			cs[i].Until = 0
		}
	}
}

// Bans is the peers that were kicked last.
type Bans []Identity

// Add keeps a peer out, whether it changes its token or its connection.
func (b *Bans) Add(who Identity) { *b = append((*b)[max(0, len(*b)+1-maxBans):], who) }

// Has reports whether a peer is kept out.
func (b *Bans) Has(who Identity) bool {
	return slices.ContainsFunc(*b, func(o Identity) bool { return o.Badge == who.Badge || o.Peer == who.Peer })
}
