package board

import (
	"slices"

	"github.com/instep-netcode/instep"
)

// Seats has a byte for each seat, in ascending order. As a string it can be
// compared, and shared between boards.
type Seats string

// Players returns the seats as a game knows them.
func (s Seats) Players() (players []instep.Player) {
	for _, seat := range []byte(s) {
		players = append(players, instep.Player(seat))
	}
	return players
}

// SeatsOf returns the players' seats, which must be below MaxSeats.
func SeatsOf(players []instep.Player) Seats {
	var seats []byte
	for _, p := range slices.Sorted(slices.Values(players)) {
		seats = append(seats, byte(p))
	}
	return Seats(seats)
}

type seatSet [MaxSeats]bool

// take adds seats, and reports whether it could: they exist, are in order, and are free.
func (set *seatSet) take(seats Seats, r Rules) bool {
	for i := range len(seats) {
		if uint16(seats[i]) >= r.Seats || set[seats[i]] || i > 0 && seats[i] <= seats[i-1] {
			return false
		}
	}
	set.mark(seats)
	return true
}

func (set *seatSet) mark(seats Seats) {
	for i := range len(seats) {
		set[seats[i]] = true
	}
}

// lowest returns the lowest free seats, or none unless there are enough.
func (set *seatSet) lowest(count uint8, r Rules) Seats {
	var seats []byte
	for seat, taken := range set[:r.Seats] {
		if !taken && len(seats) < int(count) {
			seats = append(seats, byte(seat))
		}
	}
	if len(seats) < int(count) {
		return ""
	}
	return Seats(seats)
}

// FillSeats takes seats from those who no longer want them, and gives free ones to
// those who wait, in the order of their arrival.
func (b *Board) FillSeats(r Rules) {
	var taken seatSet
	var waiting []*Member
	for i := range b.Members {
		m := &b.Members[i]
		if m.Card.Spectate || len(m.Place.Seats) != int(m.Card.Local) {
			m.Place.Seats = ""
		}
		taken.mark(m.Place.Seats)
		if m.Place.Seats == "" && !m.Card.Spectate && !m.Place.Benched {
			waiting = append(waiting, m)
		}
	}
	if b.Running() {
		b.keepFoundersSeats(&taken, waiting, r)
	}
	for _, m := range waiting {
		if m.Place.Seats == "" {
			m.Place.Seats = taken.lowest(m.Card.Local, r)
			taken.mark(m.Place.Seats)
		}
	}
}

// keepFoundersSeats gives a player who is back its place in the running match, and
// keeps from others the seats of those who play or may yet come back.
func (b *Board) keepFoundersSeats(taken *seatSet, waiting []*Member, r Rules) {
	for _, founder := range b.Match.Founders {
		m := b.WithBadge(founder.Badge)
		switch {
		case m == nil && b.Barred(founder.Peer, founder.Badge) != 0:
		case slices.Contains(waiting, m) && m.Card.Local == founder.Card.Local && taken.take(founder.Place.Seats, r):
			m.Place = founder.Place
		case m == nil || b.InMatch(m):
			taken.mark(founder.Place.Seats)
		}
	}
}

// reseat moves a member to seats. Whoever held one of them gets one that the member
// has left, or else loses all of its own.
func (b *Board) reseat(m *Member, seats Seats) {
	wanted := seats.Players()
	isWanted := func(p instep.Player) bool { return slices.Contains(wanted, p) }
	left := slices.DeleteFunc(m.Place.Seats.Players(), isWanted)
	for i := range b.Members {
		other := &b.Members[i]
		kept := slices.DeleteFunc(other.Place.Seats.Players(), isWanted)
		lost := len(other.Place.Seats) - len(kept)
		switch {
		case other == m:
		case lost <= len(left):
			other.Place.Seats, left = SeatsOf(append(kept, left[:lost]...)), left[lost:]
		default:
			other.Place.Seats = ""
		}
	}
	m.Place.Seats, m.Place.Benched = seats, seats == ""
}
