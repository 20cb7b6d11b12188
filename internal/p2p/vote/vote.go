// Package vote decides where the stream of a silent member ends.
//
// Every other change to a match travels in a stream. This one cannot, and the
// survivors may hold different amounts of the stream, some of it confirmed. So:
//
//  1. A peer suspects a member that it has not heard for the timeout.
//  2. Once all whom it still hears suspect that member too, it freezes it: for
//     good, it takes that stream only from the other voters. Whoever learns of a
//     freeze joins it.
//  3. The voters forward the frozen streams to each other. When all have said
//     that they are the same voters and hold the same amounts, that is the most
//     that any of them can ever hold, and the streams are closed there.
//
// If a voter dies meanwhile it is frozen in turn, and what only it held is
// never counted. Nobody leads, and no majority is needed: both sides of a split
// decide, each for itself.
package vote

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// Stance is how one peer regards another.
type Stance uint8

// The stances. All but Frozen are taken back when the member is heard again.
const (
	Heard   Stance = iota
	Quiet          // for a moment: whoever has more of its stream, send it
	Suspect        // for the whole timeout
	Frozen
)

// Cause is why a member is frozen. A voter knows of one when it freezes, and from
// then on takes only a higher one from other voters, just as with the stream itself.
type Cause uint8

// The causes.
const (
	Silence  Cause = iota
	Replaced       // the match has waited for it, and it is back as another member
	Kicked
)

// Doubt is a peer's stance on one member, and how much of its stream it holds.
type Doubt struct {
	ID      roster.ID
	Stance  Stance
	Cause   Cause
	Offset  int64
	Horizon instep.Tick
}

// Ballot is what a peer tells the others while it has doubts. It is plain data.
type Ballot struct {
	Number uint32      // a later ballot has a higher one
	Voters []roster.ID // ascending: the members, itself included, that it counts on
	Doubts []Doubt     // ascending by ID
}

// Other is another member whose stream is open.
type Other struct {
	Doubt         // what this peer thinks of the member
	Ballot Ballot // the latest that the member has cast
	// Newcomer is set for a late joiner that has yet to speak. It cannot object
	// to a freeze, as it may be waiting for that very one.
	Newcomer bool

	cast time.Duration // when the ballot came
}

// FreezeFor freezes the member without waiting for the others, unless it is frozen already.
func (o *Other) FreezeFor(cause Cause) {
	if o.Stance != Frozen {
		o.Stance, o.Cause = Frozen, cause
	}
}

// Join joins another voter's freeze of the member.
func (o *Other) Join(cause Cause) { o.Stance, o.Cause = Frozen, max(o.Cause, min(cause, Kicked)) }

// Receive keeps a ballot of the member if it is the latest.
func (o *Other) Receive(b *Ballot, now time.Duration) bool {
	if b.Number <= o.Ballot.Number || len(b.Voters) > instep.MaxSeats || len(b.Doubts) > instep.MaxSeats {
		return false
	}
	o.cast = now
	o.Ballot = Ballot{
		Number: b.Number,
		Voters: append(o.Ballot.Voters[:0], b.Voters...),
		Doubts: append(o.Ballot.Doubts[:0], b.Doubts...),
	}
	return true
}

// suspects reports whether the member has lately said that it suspects another.
func (o *Other) suspects(id roster.ID, now time.Duration) bool {
	const holdsFor = 1200 * time.Millisecond
	return now-o.cast < holdsFor &&
		slices.ContainsFunc(o.Ballot.Doubts, func(d Doubt) bool { return d.ID == id && d.Stance >= Suspect })
}

// Freeze moves to Frozen each member that this peer suspects, if so do all whom
// it does not.
func Freeze(others []*Other, now time.Duration) {
	for _, o := range others {
		objects := func(voter *Other) bool {
			return voter.Stance < Suspect && !voter.Newcomer && !voter.suspects(o.ID, now)
		}
		if o.Stance == Suspect && !slices.ContainsFunc(others, objects) {
			o.Stance = Frozen
		}
	}
}

// Fill makes b the next ballot of the member self. others is ascending by ID.
func (b *Ballot) Fill(self roster.ID, others []*Other) {
	b.Number++
	b.Voters, b.Doubts = append(b.Voters[:0], self), b.Doubts[:0]
	for _, o := range others {
		if o.Stance != Frozen {
			b.Voters = append(b.Voters, o.ID)
		}
		if o.Stance != Heard {
			b.Doubts = append(b.Doubts, o.Doubt)
		}
	}
	slices.Sort(b.Voters)
}

// Decided reports whether every voter has cast the ballot b, so that the frozen
// streams may be closed as they stand.
func (b *Ballot) Decided(others []*Other) bool {
	for _, o := range others {
		if o.Stance != Frozen && !b.agrees(&o.Ballot) {
			return false
		}
	}
	return true
}

func (b *Ballot) agrees(other *Ballot) bool {
	for _, d := range b.Doubts {
		same := func(e Doubt) bool {
			return e.ID == d.ID && e.Stance == Frozen && e.Horizon == d.Horizon && e.Cause == d.Cause
		}
		if d.Stance == Frozen && !slices.ContainsFunc(other.Doubts, same) {
			return false
		}
	}
	return slices.Equal(b.Voters, other.Voters)
}
