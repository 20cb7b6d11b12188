package p2p

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/transport"
)

// maxCases is how many desyncs a peer keeps the evidence of at one time.
const maxCases = 2

// inquiries is the desyncs that a referee is looking into, or keeps the evidence of.
type inquiries struct {
	cases []*diagnose.Case // oldest first
	told  int              // how many of them the game's loop knows of
	last  instep.Desynced  // the latest that it was told of
}

// inquiring reports whether a desync has yet to be told of.
func (q *inquiries) inquiring() bool { return q.told < len(q.cases) }

// openCase begins the inquiry into a verdict.
func (r *referee) openCase(v *hashcheck.Verdict, role party) {
	var sides [][]transport.Peer
	own, other := []transport.Peer{r.driver.Self}, role.witnesses()
	if v.Sides == nil { // the members agree, and this spectator alone differs
		var members []transport.Peer
		for _, t := range r.match.ledger.Tracks {
			members = append(members, t.Peer)
		}
		sides = append(sides, members, own)
	} else {
		for _, ids := range v.Sides {
			sides = append(sides, r.peersOf(ids))
		}
		other = sides[v.Against]
		if v.Mine >= 0 {
			own = sides[v.Mine]
		}
	}

	if len(r.cases) == maxCases {
		if r.told == 0 {
			r.tellNext()
		}
		r.cases = slices.Delete(r.cases, 0, 1)
		r.told--
	}
	r.cases = append(r.cases, diagnose.Open(v, r.driver.Timeline, r.driver.Header(), sides, own, other, r.driver.Now()))
	r.needed = r.driver.Now()
}

// inquire moves the open inquiries on, in their order, and reports whether all have been told of.
func (r *referee) inquire(role party) bool {
	for r.inquiring() {
		c := r.cases[r.told]
		if c.Fetch != nil {
			patience := role.patience(c.Witness)
			if r.driver.Config.Spectate && slices.Equal(c.Event.Sides[1], []transport.Peer{r.driver.Self}) {
				patience = min(patience, feederPatience+r.driver.Budget.Path(c.Witness).Patience()) // as long as it takes to turn to another
			}
			c.Advance(r.driver.Now(), patience)
		}
		if c.Fetch != nil {
			role.want(c.Witness, c.Fetch)
			return false
		}
		r.tellNext()
	}
	return true
}

// tellNext tells the game's loop of the oldest desync that it does not know of.
func (r *referee) tellNext() {
	r.last = r.cases[r.told].Event
	r.told++
	r.driver.Config.Logger.Warn(r.last.String())
	r.driver.TellDesynced(r.last)
}
