package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
)

// table is the seats of a match. It turns them into a row on each tick.
type table struct {
	host   *hosted.Peer
	seats  []seat
	claims roster.Claims
	local  []instep.Player // the host's own

	row     sim.Row         // of the last tick
	changes []hosted.Change // the seats that joined or left in it
	input   []byte          // room for one of the host's own
}

// seat is one place in the match.
type seat struct {
	status   instep.Seat // in the last tick
	local    bool
	founding bool               // it was given out before tick 0, and joins then even if its holder has gone
	guest    *guest             // the client that holds it, or will once its first input has come
	index    int                // its place among that client's seats
	why      instep.LeaveReason // why its last holder left
}

func (s *seat) unowned() bool { return !s.local && s.guest == nil }
func (s *seat) free() bool    { return s.unowned() && !s.status.Held() && !s.founding }

func newTable(host *hosted.Peer) table {
	return table{host: host, seats: make([]seat, host.Config.MaxPlayers), claims: make(roster.Claims, host.Config.MaxPlayers)}
}

// holder returns the client that holds a seat, or nil.
func (t *table) holder(p instep.Player) *guest {
	if p < 0 || int(p) >= len(t.seats) {
		return nil
	}
	return t.seats[p].guest
}

// ownSeat returns the seat that the host's doings are put down to, or −1 if it has none.
func (t *table) ownSeat() instep.Player {
	if len(t.local) == 0 {
		return -1
	}
	return t.local[0]
}

// place returns the seats that a peer would get, or why it gets none.
func (t *table) place(r roster.Request) ([]instep.Player, roster.Refusal) {
	return t.claims.Pick(r, t.host.Tick(), func(p instep.Player) bool { return t.seats[p].free() || t.returnsTo(p, r.Badge) })
}

// returnsTo reports whether a peer can take over its own seat before any tick has
// seen it leave, as the match is paused.
func (t *table) returnsTo(p instep.Player, badge roster.Badge) bool {
	_, paused := t.host.PausedAt()
	s := &t.seats[p]
	return paused && s.unowned() && s.status.Held() && s.why == instep.TimedOut && t.claims[p].Badge == badge
}

// vacating reports whether a seat whose holder has gone needs another tick to be free.
func (t *table) vacating() bool {
	return slices.ContainsFunc(t.seats, func(s seat) bool { return s.unowned() && !s.free() })
}

// seatHost gives the host's own players their seats.
func (t *table) seatHost(seats []instep.Player) {
	t.local = seats
	for _, p := range seats {
		t.seats[p].local = true
		t.claims[p] = roster.Claim{Peer: t.host.Self, Badge: t.host.Secret.Badge()}
	}
}

func (t *table) seatGuest(g *guest) {
	for i, p := range g.seats {
		t.seats[p] = seat{status: t.seats[p].status, guest: g, index: i}
		t.claims[p] = roster.Claim{Peer: g.Peer, Badge: g.who.Badge}
	}
}

// vacate frees a client's seats. Those of one that timed out are kept for it.
func (t *table) vacate(g *guest, why instep.LeaveReason) {
	for _, p := range g.seats {
		t.seats[p].guest, t.seats[p].why = nil, why
		if why == instep.TimedOut {
			t.claims[p].Until = t.host.Tick() + t.host.Live.Speed.Scale(t.host.Terms.Ticks(t.host.Config.Reserve))
		}
	}
}

// begin fixes the seats that start the match. Some had a player in the last tick of a saved game.
func (t *table) begin(held []instep.Player) {
	for p := range t.seats {
		s := &t.seats[p]
		s.founding = !s.free()
		if slices.Contains(held, instep.Player(p)) {
			s.status, s.why = instep.Playing, instep.TimedOut
		}
		t.row = t.row.Add(s.status, t.host.Game.Zero())
	}
}

// seating returns every seat as a game that is saved now has it.
func (t *table) seating(bans roster.Bans) []replay.SavedSeat {
	seats := make([]replay.SavedSeat, len(t.seats))
	for p, s := range t.seats {
		claim := t.claims[p]
		if !s.unowned() {
			claim.Until = roster.Never
		}
		seats[p] = claim.Saved(t.host.Tick(), bans)
		if s.status.Held() {
			seats[p].Tenure = replay.TenureHeld
		}
	}
	return seats
}

// advance moves each seat on by a tick, and builds that tick's row.
func (t *table) advance() (err error) {
	t.row, t.changes = t.row[:0], t.changes[:0]
	for p := range t.seats {
		s := &t.seats[p]
		input, lag, held := t.host.Game.Zero(), uint16(0), s.local || s.founding
		s.founding = false
		if g := s.guest; g != nil {
			// A latecomer joins with its first input; those who start the match, at once.
			held = held || s.status.Held() || g.buffer.used > 0
			input, lag, g.joined = g.buffer.inputs[s.index], g.rewinder.steps, held
		} else if s.local {
			if t.input, err = t.host.SampleValid(t.input[:0], instep.Player(p)); err != nil {
				return err
			}
			input = t.input
		}

		s.status = sim.SeatStatus(s.status.Held(), held)
		if s.status == instep.Joining || s.status == instep.Leaving {
			t.changes = append(t.changes, hosted.Change{Player: uint8(p), Peer: t.claims[p].Peer, Left: !held, Reason: s.why})
		}
		t.row = t.row.AddLagged(s.status, input, lag)
	}
	return nil
}
