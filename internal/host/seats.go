package host

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/roster"
	"github.com/instep-netcode/instep/transport"
)

// seat is one place in the match.
type seat struct {
	status   instep.Seat // in the last tick
	local    bool
	founding bool   // it was given out before tick 0, and joins then even if its holder has gone
	guest    *guest // that holds it, or will once its first input has come
	index    int    // among that client's seats

	// The last holder.
	peer     transport.Peer
	secret   roster.Secret
	why      instep.LeaveReason
	reserved instep.Tick // nobody else gets the seat before
}

func (s *seat) free() bool { return !s.local && s.guest == nil && !s.status.Held() && !s.founding }

func (h *Host) holder(p instep.Player) *guest {
	if p < 0 || int(p) >= len(h.seats) {
		return nil
	}
	return h.seats[p].guest
}

// place returns the seats that a peer would get: those that it held before, then
// the lowest that nobody has a claim on. It returns none unless it finds enough.
func (h *Host) place(secret roster.Secret, count int) (seats []instep.Player) {
	for _, own := range []bool{true, false} {
		for p := range h.seats {
			s := &h.seats[p]
			if len(seats) < count && s.free() && own == (s.secret == secret) && (own || s.reserved <= h.Tick()) {
				seats = append(seats, instep.Player(p))
			}
		}
	}
	if len(seats) < count {
		return nil
	}
	return seats
}

// vacate frees a client's seats. Those of one that timed out are kept for it.
func (h *Host) vacate(g *guest, why instep.LeaveReason) {
	for _, p := range g.seats {
		s := &h.seats[p]
		s.guest, s.why, s.reserved = nil, why, 0
		if why == instep.TimedOut {
			s.reserved = h.Tick() + h.Terms.Ticks(h.Reserve)
		}
	}
}

// forfeit gives up the seats that are kept for a peer under another token. Else
// one peer could fill the match with claims, by coming back under ever new ones.
func (h *Host) forfeit(peer transport.Peer, secret roster.Secret) {
	for p := range h.seats {
		if s := &h.seats[p]; s.peer == peer && s.secret != secret {
			s.reserved = 0
		}
	}
}

// played reports whether a token is that of some seat's last holder.
func (h *Host) played(secret roster.Secret) bool {
	return slices.ContainsFunc(h.seats, func(s seat) bool { return s.peer != 0 && !s.local && s.secret == secret })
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
