package hashcheck

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// Verdict is how the members stood in one window.
type Verdict struct {
	From   instep.Tick
	Hashes []uint64 // this peer's, of the window; valid until the next call
	Void   bool     // a repair came in between, so nothing was compared

	Sides [][]roster.ID // nil if all agree; else the majority first
	Fresh bool          // members that agreed last time no longer do
	Mine  int           // the side that this peer's own hashes put it on, or -1 for none
	// Against is the side to compare states with: one that this peer's has just
	// parted from, or else the largest other.
	Against int
	// Bystander is set if the members that have just parted were all on other
	// sides than this peer already, so that its own hashes cannot say when.
	Bystander bool
}

// side is the members that posted one digest.
type side struct {
	digest uint32
	ids    []roster.ID
	seat   instep.Player // the lowest
	judged bool          // one of them is
}

// sidesOf groups members by their oldest digest, the majority first.
func sidesOf(accounts []*Account) (sides []side) {
	for _, p := range accounts {
		at := indexOf(sides, p.digest())
		if at < 0 {
			at, sides = len(sides), append(sides, side{digest: p.digest(), seat: p.Seat})
		}
		s := &sides[at]
		s.ids, s.seat, s.judged = append(s.ids, p.ID), min(s.seat, p.Seat), s.judged || p.Judged
	}
	slices.SortFunc(sides, func(a, b side) int {
		return cmp.Or(cmp.Compare(len(b.ids), len(a.ids)), cmp.Compare(a.seat, b.seat))
	})
	return sides
}

func indexOf(sides []side, digest uint32) int {
	return slices.IndexFunc(sides, func(s side) bool { return s.digest == digest })
}

func (v *Verdict) compare(accounts []*Account) {
	mine, first := DigestOf(v.Hashes), accounts[0].digest()
	if !slices.ContainsFunc(accounts, func(p *Account) bool { return p.digest() != first }) {
		if mine != first {
			v.Mine = -1
		}
		return
	}

	sides := sidesOf(accounts)
	for _, s := range sides {
		v.Sides = append(v.Sides, s.ids)
		v.Fresh = v.Fresh || !s.judged // newcomers that agree with nobody from before
	}
	parted, nearest := false, len(sides)
	for _, p := range accounts {
		for _, q := range accounts {
			if p.Judged && q.Judged && p.Side == q.Side && p.digest() != q.digest() {
				parted = true
				if p.digest() == mine {
					nearest = min(nearest, indexOf(sides, q.digest()))
				}
			}
		}
	}
	v.Fresh, v.Mine, v.Against = v.Fresh || parted, indexOf(sides, mine), nearest
	if nearest == len(sides) {
		v.Bystander = parted && v.Mine >= 0
		v.Against = slices.IndexFunc(sides, func(s side) bool { return s.digest != mine })
	}
}
