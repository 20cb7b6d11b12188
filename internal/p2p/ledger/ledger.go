// Package ledger is the confirmed log of a match.
//
// It merges the members' streams into one row of inputs for each tick, and
// applies the changes to the match that travel in them. A tick is confirmed once
// every stream has reached or been closed before it. Players, late joiners and
// spectators all keep the same ledger; only where the bytes come from differs.
package ledger

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hashcheck"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// Rules are what every peer's ledger is set up with alike.
type Rules struct {
	Seats   int
	Lead    instep.Tick // from an admission to the newcomer's first input: its time to find out
	Reserve instep.Tick // for which a lost member's seats are kept
	Inputs  sim.Inputs
}

// Ledger holds the streams of a match, and its roster as of the confirmed tick.
type Ledger struct {
	Roster roster.Roster
	Check  hashcheck.Checker
	Pause  Pause
	Live   terms.Live
	Carry  Carry
	// Doubt is that of the peer which started the match.
	Doubt hello.Doubt
	// Tracks has one for each of the roster's Members, in the same order.
	Tracks []*Track
	// Changes is what the last NextRow did.
	Changes []Change
	// Shares says that the last tick had a [NoteShare].
	Shares bool

	rules     Rules
	confirmed instep.Tick
	seats     [instep.MaxSeats]seat
	last      sim.Row     // of the last confirmed tick; empty if the seats have changed since
	guess     sim.Row     // of the last guessed tick, once guesses have parted from it
	guessed   instep.Tick // the tick after it, or 0 if guessing must start over
	notes     []authored
	note      Note
	successor *Applicant // see Secede
	past      past
}

// seat is where a seat's input is found.
type seat struct {
	track *Track
	index int // among the track's inputs
}

// Applicant is a peer that wants seats.
type Applicant struct {
	roster.Identity
	Seats uint8
	Named roster.Seats // just these, if there are any
}

// Request returns what the applicant asks for.
func (a Applicant) Request() roster.Request {
	return roster.Request{Identity: a.Identity, Count: int(a.Seats), Seats: a.Named.Players()}
}

// Change is something that a confirmed tick did.
type Change struct {
	Kind  ChangeKind
	Track *Track             // of Admitted, Removed and Paused
	Peer  transport.Peer     // of Joined and Left
	Seats roster.Seats       // of Joined and Left
	Why   instep.LeaveReason // of Left and Removed
}

// ChangeKind tells Changes apart.
type ChangeKind uint8

// The kinds.
const (
	Admitted ChangeKind = iota
	Joined              // its first input
	Left                // the tick after its last input; Removed follows
	Removed
	Paused
	Switched // the live terms
)

// Opening is how a match starts. The zero Opening is that of a new one.
type Opening struct {
	Tick   instep.Tick
	Held   roster.Seats // those that had a player in the tick before
	Claims roster.Claims
	Doubt  hello.Doubt
}

// Found returns the ledger of a match at its start, or nil if the founders do not
// fit. Whatever the tick, founders count as admitted at 0.
func Found(rules Rules, opening Opening, founders []Applicant) *Ledger {
	l := &Ledger{rules: rules, Doubt: opening.Doubt}
	copy(l.Roster.Claims[:], opening.Claims)
	l.Carry.add(opening.Held, opening.Tick)
	l.Check.Begin(opening.Tick)
	for _, a := range founders {
		if !l.admit(a, never, opening.Tick) {
			return nil
		}
	}
	l.confirmed = opening.Tick
	l.past.begin(l)
	return l
}

// Confirmed returns the first tick that is not confirmed.
func (l *Ledger) Confirmed() instep.Tick { return l.confirmed }

// Horizon returns the first tick that the streams held cannot confirm, as far
// as the present roster goes. With no open stream, those who are left go one
// tick at a time.
func (l *Ledger) Horizon() instep.Tick {
	horizon := never
	for i, t := range l.Tracks {
		if !t.Stream.Closed() && !l.Roster.Members[i].Ousted {
			horizon = min(horizon, t.Stream.Horizon())
		}
	}
	switch {
	case horizon != never:
		return horizon
	case len(l.Tracks) > 0 || l.successor != nil:
		return l.confirmed + 1
	}
	return l.confirmed
}

const never = instep.Tick(1) << 62

// Ready reports whether the next tick can be confirmed.
func (l *Ledger) Ready() bool { return l.Horizon() > l.confirmed }

// NextRow moves past a tick that is Ready, and returns its row, built in buf.
func (l *Ledger) NextRow(buf sim.Row) sim.Row {
	tick := l.confirmed
	l.Changes, l.notes, l.Shares = l.Changes[:0], l.notes[:0], false
	gone, changed := false, len(l.last) == 0
	for i, t := range l.Tracks {
		if l.Roster.Members[i].Ousted || !t.final.rests(t, tick) || tick%hashcheck.Window == 0 {
			l.read(i, t, tick)
			gone, changed = gone || t.final.over, true
		}
	}
	if changed {
		l.last = l.row(l.last, tick, false)
	}
	row := append(buf[:0], l.last...)

	l.confirmed++
	if l.Carry.Seats != 0 {
		l.setDown(tick)
	}
	if gone {
		l.removeGone(tick)
	}
	for i := range l.notes {
		l.apply(&l.notes[i])
	}
	if l.successor != nil {
		l.seatSuccessor()
	}
	l.past.note(l)
	return row
}

// read moves the i'th member's confirmed reader past a tick.
func (l *Ledger) read(i int, t *Track, tick instep.Tick) {
	member := &l.Roster.Members[i]
	step := t.final.advance(t, member.Ousted, tick, l.rules.Inputs)
	if step.Faulty || step.HasDigest && !l.Check.Post(i, step.Digest) || l.Check.Overdue(i) {
		l.Roster.Oust(member, instep.Faulty)
	}
	if l.Check.Diverged(i) {
		l.Roster.Oust(member, instep.TimedOut) // which makes it a split like any other
	}
	if t.final.seat == instep.Leaving && !member.Ousted && t.Stream.Ending() == wire.Replaced {
		l.Carry.add(t.Seats, tick+l.Live.Speed.Scale(carryLeads*l.rules.Lead))
	}
	if t.final.seat == instep.Joining {
		l.Changes = append(l.Changes, Change{Kind: Joined, Peer: t.Peer, Seats: t.Seats &^ l.Carry.Seats})
	}
	if step.Note != nil && noteCodec.Decode(&l.note, step.Note) == nil {
		l.notes = append(l.notes, authored{Note: l.note, by: t})
	}
}

// row builds the row of a tick from the confirmed readers, or from those that are ahead.
func (l *Ledger) row(buf sim.Row, tick instep.Tick, ahead bool) sim.Row {
	buf = buf[:0]
	for p, s := range l.seats[:l.rules.Seats] {
		var r *reader
		if s.track != nil && ahead {
			r = &s.track.ahead
		} else if s.track != nil {
			r = &s.track.final
		}
		switch {
		case l.Carry.Seats&roster.Only(instep.Player(p)) != 0:
			buf = l.addSeat(buf, instep.Player(p), r, tick)
		case r == nil:
			buf = buf.Add(instep.Empty, nil)
		default:
			buf = buf.Add(r.seat, r.inputs[s.index])
		}
	}
	return buf
}

func (l *Ledger) removeGone(tick instep.Tick) {
	for i := 0; i < len(l.Tracks); {
		t, member := l.Tracks[i], l.Roster.Members[i]
		if !t.final.over {
			i++
			continue
		}
		why, reserve := instep.Quit, instep.Tick(0)
		if member.Ousted {
			why = member.Why
		} else if t.Stream.Ending() == wire.Kicked {
			why = instep.Kicked
			l.Roster.Banned.Add(member.Identity)
		} else if t.Stream.Ending() >= wire.Lost {
			why = instep.TimedOut
		}
		if why == instep.TimedOut {
			reserve = max(l.Live.Speed.Scale(l.rules.Reserve), l.Carry.Until[t.Players[0]]-tick)
		}
		if t.final.seat == instep.Leaving {
			l.Changes = append(l.Changes, Change{Kind: Left, Peer: t.Peer, Seats: t.Seats &^ l.Carry.Seats, Why: why})
		}
		l.Changes = append(l.Changes, Change{Kind: Removed, Track: t, Why: why})
		l.Roster.Remove(i, tick, reserve)
		l.Check.Remove(i)
		l.Tracks = slices.Delete(l.Tracks, i, i+1)
		l.past.retire(t, tick)
	}
	l.index()
}

// Place returns why an applicant would be refused now, if it would.
func (l *Ledger) Place(a Applicant) roster.Refusal {
	_, refusal := l.Roster.Place(a.Request(), l.rules.Seats, l.confirmed)
	if refusal != roster.Banned && l.locksOut(a.Badge) {
		return roster.Locked
	}
	return refusal
}

// locksOut reports whether the match is locked, and a badge is a stranger's.
func (l *Ledger) locksOut(badge roster.Badge) bool {
	return l.Live.Locked && l.Roster.WithBadge(badge) == nil && !roster.Claims(l.Roster.Claims[:]).Know(badge)
}

// Seating returns every seat as a game that is saved at the confirmed tick has it.
func (l *Ledger) Seating() []replay.SavedSeat {
	seats := make([]replay.SavedSeat, l.rules.Seats)
	for p, s := range l.seats[:len(seats)] {
		seats[p] = l.Roster.Claims[p].Saved(l.confirmed, l.Roster.Banned)
		if s.track != nil {
			seats[p] = roster.Claim{Badge: s.track.Badge, Until: never}.Saved(l.confirmed, l.Roster.Banned)
		}
		if s.track != nil && s.track.From < l.confirmed || l.Carry.Seats.Has(instep.Player(p)) {
			seats[p].Tenure = replay.TenureHeld
		}
	}
	return seats
}

// admit seats an applicant, if it fits with the claims that hold at a tick.
func (l *Ledger) admit(a Applicant, claimsAt, from instep.Tick) bool {
	seats, refusal := l.Roster.Place(a.Request(), l.rules.Seats, claimsAt)
	if refusal != roster.Welcome {
		return false
	}
	member := l.Roster.Admit(a.Identity, seats, l.confirmed, from)
	t := newTrack(member, l.rules.Inputs)
	l.Check.Add(member)
	l.Tracks = append(l.Tracks, t)
	l.Changes = append(l.Changes, Change{Kind: Admitted, Track: t})
	l.index()
	return true
}

func (l *Ledger) index() {
	clear(l.seats[:])
	l.last, l.guessed = l.last[:0], 0
	for _, t := range l.Tracks {
		for i, p := range t.Players {
			l.seats[p] = seat{track: t, index: i}
		}
	}
}

// Rewind forgets all that is known beyond the confirmed tick. A follower does
// so before it turns to another feeder, which may have seen things end otherwise.
func (l *Ledger) Rewind() {
	for _, t := range l.Tracks {
		t.Stream.Rewind(max(l.confirmed, t.From))
	}
}

// Secede makes every member leave on the next tick, and gives the match to a
// successor that is not among them. It is the last resort of a peer that gave up its
// own side of a split for one that then vanished.
func (l *Ledger) Secede(successor Applicant) {
	l.Rewind()
	for i := range l.Roster.Members {
		l.Roster.Oust(&l.Roster.Members[i], instep.TimedOut)
	}
	l.Pause.Lift(l.confirmed)
	l.successor = &successor
}

func (l *Ledger) seatSuccessor() {
	l.admit(*l.successor, never, l.confirmed)
	l.successor = nil
	l.past.begin(l) // no stream tells of this tick, so no follower can be fed across it
}
