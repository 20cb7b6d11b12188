package roster

import (
	"slices"

	"github.com/instep-netcode/instep"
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

// Pick returns the seats that a peer would get at a tick, out of those that are
// free: the ones that it held before, then the lowest that are kept for nobody
// else. It returns none unless it finds enough.
func (cs Claims) Pick(who Identity, count int, tick instep.Tick, free func(instep.Player) bool) (seats []instep.Player) {
	for _, own := range []bool{true, false} {
		for i, c := range cs {
			p := instep.Player(i)
			if len(seats) < count && free(p) && own == (c.Badge == who.Badge) && (own || c.Until <= tick || c.Peer == who.Peer) {
				seats = append(seats, p)
			}
		}
	}
	if len(seats) < count {
		return nil
	}
	slices.Sort(seats)
	return seats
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
