package sim

import "github.com/instep-netcode/instep"

// SeatStatus returns what a seat is in a tick, from whether it was held in the
// tick before and whether it is held in this one.
func SeatStatus(wasHeld, held bool) instep.Seat {
	switch {
	case wasHeld && held:
		return instep.Playing
	case held:
		return instep.Joining
	case wasHeld:
		return instep.Leaving
	}
	return instep.Empty
}
