package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
)

// carryLeads is how long a replaced member's seats are carried, in multiples of Rules.Lead.
const carryLeads = 4

// Carry is the seats that Step goes on seeing as Playing, with the zero input, while
// they pass to a new member: those of a saved game, and those of a player who was
// waited for and has come back as another process. It is plain data.
type Carry struct {
	Seats roster.Seats
	Until [instep.MaxSeats]instep.Tick // the tick in which a seat is Leaving after all, if nobody has come
}

func (c *Carry) add(seats roster.Seats, until instep.Tick) {
	c.Seats |= seats
	for _, p := range seats.Players() {
		c.Until[p] = until
	}
}

// addSeat adds a carried seat to the row of a tick. r is the reader of its member, or nil.
func (l *Ledger) addSeat(row sim.Row, p instep.Player, r *reader, tick instep.Tick) sim.Row {
	switch until := l.Carry.Until[p]; {
	case r != nil && r.seat.Held():
		return row.Add(instep.Playing, r.inputs[l.seats[p].index])
	case tick < until:
		return row.Add(instep.Playing, l.rules.Inputs.Zero())
	case tick == until:
		return row.Add(instep.Leaving, nil)
	}
	return row.Add(instep.Empty, nil)
}

// setDown stops carrying the seats that have a member again after a tick, or have waited long enough.
func (l *Ledger) setDown(tick instep.Tick) {
	for _, p := range l.Carry.Seats.Players() {
		t := l.seats[p].track
		taken := t != nil && t.final.seat.Held()
		if !taken && tick >= l.Carry.Until[p] {
			l.Changes = append(l.Changes, Change{Kind: Left, Peer: l.Roster.Claims[p].Peer, Seats: roster.Only(p), Why: instep.TimedOut})
		}
		if taken || tick >= l.Carry.Until[p] {
			l.Carry.Seats &^= roster.Only(p)
		}
	}
	l.last = l.last[:0] // so that the next row is built anew
}
