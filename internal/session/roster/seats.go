package roster

import (
	"math/bits"

	"github.com/instep-netcode/instep"
)

// Seats is a set of seats.
type Seats uint16

// Only returns the set of one seat.
func Only(p instep.Player) Seats { return 1 << p }

// SeatsOf returns the set of some seats.
func SeatsOf(players []instep.Player) (s Seats) {
	for _, p := range players {
		s |= Only(p)
	}
	return s
}

// Has reports whether the set holds a seat, which may be out of range.
func (s Seats) Has(p instep.Player) bool { return p >= 0 && p < instep.MaxSeats && s&Only(p) != 0 }

// Len returns the number of seats.
func (s Seats) Len() int { return bits.OnesCount16(uint16(s)) }

// Lowest returns the first seat, or MaxSeats for the empty set.
func (s Seats) Lowest() instep.Player { return instep.Player(bits.TrailingZeros16(uint16(s))) }

// Rest returns the set without its lowest seat.
func (s Seats) Rest() Seats { return s & (s - 1) }

// Players returns the seats in ascending order.
func (s Seats) Players() []instep.Player {
	var players []instep.Player
	for ; s != 0; s = s.Rest() {
		players = append(players, s.Lowest())
	}
	return players
}
