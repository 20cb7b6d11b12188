package host

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// seat is one place in the match.
type seat struct {
	status   instep.Seat // in the last tick
	local    bool
	founding bool               // it was given out before tick 0, and joins then even if its holder has gone
	guest    *guest             // that holds it, or will once its first input has come
	index    int                // among that client's seats
	why      instep.LeaveReason // its last holder left
}

func (s *seat) free() bool { return !s.local && s.guest == nil && !s.status.Held() && !s.founding }

func (h *Host) holder(p instep.Player) *guest {
	if p < 0 || int(p) >= len(h.seats) {
		return nil
	}
	return h.seats[p].guest
}

func (h *Host) place(who roster.Identity, count int) []instep.Player {
	return h.claims.Pick(who, count, h.Tick(), func(p instep.Player) bool { return h.seats[p].free() })
}

// vacate frees a client's seats. Those of one that timed out are kept for it.
func (h *Host) vacate(g *guest, why instep.LeaveReason) {
	for _, p := range g.seats {
		h.seats[p].guest, h.seats[p].why = nil, why
		if why == instep.TimedOut {
			h.claims[p].Until = h.Tick() + h.Terms.Ticks(h.Reserve)
		}
	}
}

// played reports whether a badge is that of some seat's last holder.
func (h *Host) played(badge roster.Badge) bool {
	return slices.ContainsFunc(h.claims, func(c roster.Claim) bool { return c.Badge == badge })
}

// leaving reports whether a seat whose holder has gone needs another tick to be free.
func (h *Host) leaving() bool {
	for p := range h.seats {
		if s := &h.seats[p]; !s.local && s.guest == nil && !s.free() {
			return true
		}
	}
	return false
}

// Kick removes the client that holds a seat, and refuses its token and its Peer from then on.
func (h *Host) Kick(p instep.Player) error {
	g := h.holder(p)
	if g == nil || h.Err != nil {
		return fmt.Errorf("authority: cannot kick player %d: no client holds that seat", p)
	}
	h.drop(g, instep.Kicked)
	return nil
}
