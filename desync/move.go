package desync

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// move is a stretch of an explored match in which no player does anything new.
// With the moves before it, it spells the whole match.
type move[I any] struct {
	previous *move[I]      // nil for the beginning, which has no ticks
	inputs   []I           // on its first tick; later ticks have what a session would predict
	seats    []instep.Seat // on its first tick
	end      int           // the ticks played once it is over

	state   []byte // the state after it, compressed, if that was kept
	hash    uint64 // of that state
	checked bool   // a match that includes it was played in every way
}

// habits is how the players behave during one walk.
type habits struct {
	hold  int // mean ticks of a move
	style style
}

// How seldom, in moves, a player leaves and an empty seat is taken.
const (
	leaveEvery = 256
	joinEvery  = 16
)

// nextMove makes up what follows a move.
func (t *tester[I]) nextMove(last *move[I], h habits, r *fixed.Rand) *move[I] {
	m := &move[I]{previous: last, inputs: make([]I, len(last.inputs)), seats: t.nextSeats(last, r), end: last.end + 1 + r.IntN(2*h.hold-1)}
	for p, seat := range m.seats {
		if seat.Held() {
			m.inputs[p] = t.predict(&last.inputs[p])
			if r.IntN(4) > 0 {
				t.change(&m.inputs[p], h.style, r)
			}
		}
	}
	return m
}

// nextSeats returns the seats on the tick after a move. Somebody always stays.
func (t *tester[I]) nextSeats(last *move[I], r *fixed.Rand) []instep.Seat {
	seats := make([]instep.Seat, len(last.seats))
	for p, seat := range last.seats {
		seats[p] = nextSeat(seat, seat.Held())
		if last.previous == nil {
			seats[p] = nextSeat(instep.Empty, p < t.Players)
		}
	}
	p := r.IntN(len(seats))
	switch others := slices.ContainsFunc(seats[:p], instep.Seat.Held) || slices.ContainsFunc(seats[p+1:], instep.Seat.Held); {
	case last.previous == nil:
	case seats[p] == instep.Empty && r.IntN(joinEvery) == 0:
		seats[p] = instep.Joining
	case others && seats[p] == instep.Playing && r.IntN(leaveEvery) == 0:
		seats[p] = instep.Leaving
	}
	return seats
}

// carryOn turns one tick of a move into the next.
func (t *tester[I]) carryOn(inputs []I, seats []instep.Seat) {
	for p, seat := range seats {
		seats[p] = nextSeat(seat, seat.Held())
		if t.predicts && seat.Held() {
			inputs[p] = t.predict(&inputs[p])
		}
	}
}

// spell fills s with the match that ends with the move.
func (t *tester[I]) spell(s *script[I], match instep.Match, last *move[I]) {
	s.reset(match, last.end)
	for m := last; m.previous != nil; m = m.previous {
		inputs, seats := m.inputs, m.seats
		for tick := m.previous.end; tick < m.end; tick++ {
			copy(row(s.inputs, s.width(), tick), inputs)
			copy(row(s.seats, s.width(), tick), seats)
			inputs, seats = row(s.inputs, s.width(), tick), row(s.seats, s.width(), tick)
			if tick > m.previous.end {
				t.carryOn(inputs, seats)
			}
		}
	}
}
