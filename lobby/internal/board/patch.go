package board

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep/transport"
)

// Patch turns one board into another. Head and Match have one element, or none if
// they are unchanged.
type Patch struct {
	Head  []Head
	Match []Match // without the founders that Founders names
	// Founders has a bit for each member of the old board, set if the match has just that
	// record. So a start costs a large lobby a few bytes and not the whole list again.
	Founders []byte
	Outs     []Out
	Dropped  []transport.Peer
	Members  []Member
}

// Diff returns the patch from an older board to b.
func (b *Board) Diff(old *Board) (p Patch) {
	if b.Head != old.Head {
		p.Head = []Head{b.Head}
	}
	if !b.Match.same(&old.Match) {
		p.Match, p.Founders = []Match{b.Match}, make([]byte, (len(old.Members)+7)/8)
		p.Match[0].Founders = nil
		for _, founder := range b.Match.Founders {
			if i, found := search(old.Members, founder.Peer); found && old.Members[i] == founder {
				p.Founders[i/8] |= 1 << (i % 8)
			} else {
				p.Match[0].Founders = append(p.Match[0].Founders, founder)
			}
		}
	}
	if !slices.Equal(b.Outs, old.Outs) {
		p.Outs = slices.DeleteFunc(slices.Clone(b.Outs), func(o Out) bool { return slices.Contains(old.Outs, o) })
	}
	for _, m := range old.Members {
		if b.Member(m.Peer) == nil {
			p.Dropped = append(p.Dropped, m.Peer)
		}
	}
	for _, m := range b.Members {
		if was := old.Member(m.Peer); was == nil || *was != m {
			p.Members = append(p.Members, m)
		}
	}
	return p
}

// Patched returns the board that a patch makes of b, or nil if that breaks the rules.
func (b *Board) Patched(r Rules, p *Patch) *Board {
	if len(p.Head) > 1 || len(p.Match) > 1 || len(p.Outs) > MaxOuts || max(len(p.Dropped), len(p.Members)) > int(r.Members) {
		return nil
	}
	next := b.Clone()
	for _, head := range p.Head {
		next.Head = head
	}
	for _, match := range p.Match {
		match.Founders = slices.Clone(match.Founders)
		for i, m := range b.Members {
			if i/8 < len(p.Founders) && p.Founders[i/8]&(1<<(i%8)) != 0 {
				match.Founders = append(match.Founders, m)
			}
		}
		slices.SortFunc(match.Founders, func(x, y Member) int { return cmp.Compare(x.Peer, y.Peer) })
		next.Match = match
	}
	for _, out := range p.Outs {
		next.Expel(out)
	}
	for _, peer := range p.Dropped {
		next.Drop(peer)
	}
	for _, m := range p.Members {
		next.Put(m)
	}
	if !next.Sound(r) {
		return nil
	}
	return next
}
