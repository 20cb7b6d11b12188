package board

import (
	"cmp"

	"github.com/instep-netcode/instep/transport"
)

// Merge takes in another board of the same room, as after a split or the loss of a
// keeper. It adds the members that only the other has, if they are reachable.
//
// Each member's own latest word stands, and so does every kick. The owner's decisions
// are those of the older lobby, or else of the board that has had more of them.
func (b *Board) Merge(r Rules, other *Board, reachable func(transport.Peer) bool) {
	ours := b.Clone()
	for _, out := range other.Outs {
		b.Expel(out)
	}
	for _, theirs := range other.Members {
		m := b.Member(theirs.Peer)
		switch {
		case m != nil:
			m.Done = max(m.Done, theirs.Done)
			if theirs.Card.Version > m.Card.Version {
				m.Card = theirs.Card
			}
		case len(b.Members) < int(r.Members) && reachable(theirs.Peer) &&
			b.Barred(theirs.Peer, theirs.Badge) == 0 && b.WithBadge(theirs.Badge) == nil:
			b.Put(theirs)
		}
	}

	winner, loser := ours, other
	if other.Head.outranks(&ours.Head) {
		winner, loser = other, ours
	}
	b.Head = winner.Head
	b.mergePlaces(r, winner, loser)
	b.Match = betterMatch(b.Members, ours.Match, other.Match)
}

func (h *Head) outranks(o *Head) bool {
	// Less 1, a Founder of 0 wraps round and is the latest of all.
	return cmp.Or(cmp.Compare(o.Founder-1, h.Founder-1), cmp.Compare(h.Edits, o.Edits)) > 0
}

// mergePlaces puts members where the winner has them, and the rest where the loser
// has them if those seats are free.
func (b *Board) mergePlaces(r Rules, winner, loser *Board) {
	var taken seatSet
	placed := make([]bool, len(b.Members))
	for _, from := range []*Board{winner, loser} {
		for i := range b.Members {
			m := &b.Members[i]
			known := from.Member(m.Peer)
			if placed[i] || known == nil || from == winner && known.Place == (Place{}) {
				continue
			}
			m.Place, placed[i] = known.Place, true
			if !taken.take(m.Place.Seats, r) {
				m.Place.Seats = ""
			}
		}
	}
}
