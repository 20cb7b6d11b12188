package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/p2p/diagnose"
	"github.com/instep-netcode/instep/internal/p2p/hashcheck"
	"github.com/instep-netcode/instep/state"
)

// maxRecalled is how many windows' evidence is kept for spectators at one time.
const maxRecalled = 4

// recollection is evidence for spectators that differ from every member.
type recollection struct {
	*diagnose.Evidence
	asked time.Duration // when it was last asked for
}

// recall returns evidence of a window that has had its verdict. If not all of its
// states are still there it says so, as the spectator may stand still meanwhile.
func (s *Session) recall(key transfer.Key) *transfer.Blob {
	sp, from := &s.sponsor, instep.Tick(key.A)
	for i, r := range sp.recalled {
		if blob := r.Blob(key); blob != nil {
			sp.recalled[i].asked = s.Pulse.Now
			return blob
		}
	}
	if key.Kind != diagnose.Kind || key.B != 0 || from < 0 || from%hashcheck.Window != 0 || from >= s.ledger.Check.From {
		return nil
	}
	if len(sp.recalled) == maxRecalled {
		return diagnose.Forgotten()
	}
	var states [hashcheck.Window]state.Value
	for i := range states {
		var kept bool
		states[i], kept = s.timeline.State(from + instep.Tick(i) + 1)
		if !kept {
			return diagnose.Forgotten()
		}
	}
	hashes := make([]uint64, len(states))
	for i, value := range states {
		hashes[i] = s.marked(value.Hash(), from+instep.Tick(i))
	}
	evidence := diagnose.Gather(s.timeline, from, hashes)
	sp.recalled = append(sp.recalled, recollection{evidence, s.Pulse.Now})
	return evidence.Blob(key)
}
