// Package roster is who holds which seats.
//
// A Roster is plain data that changes only as ticks are confirmed, by rules that
// depend on nothing else. So every peer has the same one at the same tick,
// without any of them being in charge of it.
package roster

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// ID numbers members in the order of their admission.
type ID uint32

// Identity is one appearance of a peer.
type Identity struct {
	Peer  transport.Peer
	Nonce wire.Nonce
	Badge Badge
}

// Member is a peer that holds seats and writes a stream.
type Member struct {
	Identity
	ID       ID
	Seats    Seats
	Admitted instep.Tick // the first tick before which it was on the roster
	From     instep.Tick // its first input
	Ousted   bool        // it leaves on the next tick, whatever its stream holds
	Why      instep.LeaveReason
}

// Roster is the members of a match.
type Roster struct {
	Members []Member // by ID
	NextID  ID
	Claims  [instep.MaxSeats]Claim
	Banned  Bans
	// Lineage sums up every admission and departure with its tick. Two peers
	// with the same Lineage at a tick have confirmed the same inputs.
	Lineage uint64
	// Stamp is the same in one byte, for departures alone: their number in the
	// low half and a sum of who and when in the high.
	Stamp uint8
}

// Holder returns the member that holds a seat, or nil.
func (r *Roster) Holder(p instep.Player) *Member {
	return r.find(func(m Member) bool { return m.Seats.Has(p) })
}

// WithBadge returns the member with a badge, or nil.
func (r *Roster) WithBadge(badge Badge) *Member {
	return r.find(func(m Member) bool { return m.Badge == badge })
}

func (r *Roster) find(match func(Member) bool) *Member {
	if i := slices.IndexFunc(r.Members, match); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Place returns the seats that a peer would get at a tick, out of the first total.
func (r *Roster) Place(request Request, total int, tick instep.Tick) (Seats, Refusal) {
	if r.Banned.Has(request.Identity) {
		return 0, Banned
	}
	if r.find(func(m Member) bool { return m.Badge == request.Badge || m.Peer == request.Peer }) != nil {
		return 0, TokenInUse
	}
	if request.Count == 0 {
		return 0, Full
	}
	seats, refusal := Claims(r.Claims[:total]).Pick(request, tick, func(p instep.Player) bool { return r.Holder(p) == nil })
	return SeatsOf(seats), refusal
}

// Admit gives a peer seats that Place found for it.
func (r *Roster) Admit(who Identity, seats Seats, admitted, from instep.Tick) Member {
	m := Member{Identity: who, ID: r.NextID, Seats: seats, Admitted: admitted, From: from}
	r.Members = append(r.Members, m)
	r.NextID++
	Claims(r.Claims[:]).Forfeit(who)
	r.descend(uint64(who.Nonce), admitted)
	return m
}

// Oust makes a member leave on the next tick. A kicked one cannot come back.
func (r *Roster) Oust(m *Member, why instep.LeaveReason) {
	if m.Ousted {
		return
	}
	m.Ousted, m.Why = true, why
	if why == instep.Kicked {
		r.Banned.Add(m.Identity)
	}
}

// Remove frees the seats of the i'th member at a tick, and keeps them from
// strangers for a number of ticks more.
func (r *Roster) Remove(i int, tick, reserve instep.Tick) {
	m := r.Members[i]
	for _, p := range m.Seats.Players() {
		r.Claims[p] = Claim{Peer: m.Peer, Badge: m.Badge, Until: tick + reserve}
	}
	r.Members = slices.Delete(r.Members, i, i+1)
	r.Stamp += (uint8(tick)+5*uint8(m.ID))<<4 + 1
	r.descend(^uint64(m.Nonce), tick)
}

func (r *Roster) descend(change uint64, tick instep.Tick) {
	x := (r.Lineage ^ change + uint64(tick)) * 0x9e3779b97f4a7c15
	r.Lineage = x ^ x>>29
}

// Sound reports whether a roster from another peer keeps the rules for a match
// of total seats.
func (r *Roster) Sound(total int) bool {
	var taken Seats
	for i, m := range r.Members {
		twin := slices.ContainsFunc(r.Members[:i], func(o Member) bool { return o.Peer == m.Peer || o.Badge == m.Badge || o.ID >= m.ID })
		if twin || m.ID >= r.NextID || m.Seats == 0 || m.Seats&taken != 0 || uint32(m.Seats)>>total != 0 {
			return false
		}
		taken |= m.Seats
	}
	return len(r.Banned) <= maxBans
}
