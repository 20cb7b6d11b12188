// Package routes finds a way around broken links.
//
// While all is well it is silent. A peer that stops hearing another directly
// says so in a notice, which spreads by gossip; the other then sends along the
// shortest path that no notice speaks against. Peers go by their lowest seat.
package routes

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// lifetime is how long a notice holds unless its author renews it.
	lifetime = 1500 * time.Millisecond
	// hopAge is added to a notice's age at each hop, so that one cannot circle for ever.
	hopAge = 20 * time.Millisecond
)

// Notice says whose packets do not reach a peer directly.
type Notice struct {
	Peer    uint8
	Missing roster.Seats
	Age     uint8 // in units of hopAge
}

// Table is what one peer knows of broken links.
type Table struct {
	// ChangedAt is when a notice last said something new.
	ChangedAt time.Duration

	missing [instep.MaxSeats]roster.Seats
	until   [instep.MaxSeats]time.Duration
	last    time.Duration // the latest of until
}

// Miss records whom self does not hear directly now.
func (t *Table) Miss(self instep.Player, missing roster.Seats, now time.Duration) {
	if missing != 0 || t.missing[self] != 0 {
		t.set(self, missing, now+lifetime, now)
	}
}

func (t *Table) set(p instep.Player, missing roster.Seats, until, now time.Duration) {
	if missing != t.missing[p] || missing != 0 && t.until[p] <= now {
		t.ChangedAt = now
	}
	t.missing[p], t.until[p], t.last = missing, until, max(t.last, until)
}

// Calm reports whether no notice is in force, so there is nothing to gossip and
// no detour to take.
func (t *Table) Calm(now time.Duration) bool { return t.last <= now }

// WorthTelling reports whether a link is said to be broken, or one has only just been mended.
func (t *Table) WorthTelling(now time.Duration) bool {
	for p, until := range t.until {
		if until > now && (t.missing[p] != 0 || now-t.ChangedAt < lifetime/3) {
			return true
		}
	}
	return false
}

// Notices appends those in force.
func (t *Table) Notices(buf []Notice, now time.Duration) []Notice {
	for p, until := range t.until {
		if until > now {
			buf = append(buf, Notice{Peer: uint8(p), Missing: t.missing[p], Age: uint8((lifetime - (until - now)) / hopAge)})
		}
	}
	return buf
}

// Merge takes in the notices of another peer that are newer than the table's.
func (t *Table) Merge(self instep.Player, notices []Notice, now time.Duration) {
	for _, n := range notices {
		p, until := instep.Player(n.Peer), now+lifetime-(time.Duration(n.Age)+2)*hopAge // one for the hop, and one as ages are rounded down
		if p != self && p < instep.MaxSeats && until > t.until[p] {
			t.set(p, n.Missing, until, now)
		}
	}
}

// Next returns the first hop on the shortest working path among peers from one
// to another. If there is none, that is the destination itself.
func (t *Table) Next(from, to instep.Player, peers roster.Seats, now time.Duration) instep.Player {
	// Search backwards, in rings of peers that are ever more hops from the goal.
	left := peers | roster.Only(from)
	for ring := roster.Only(to); ring != 0; {
		left &^= ring
		var next roster.Seats
		for ; ring != 0; ring = ring.Rest() {
			p := ring.Lowest()
			heard := left
			if t.until[p] > now {
				heard &^= t.missing[p]
			}
			if heard.Has(from) {
				return p
			}
			next |= heard
		}
		ring = next
	}
	return to
}
