package rules

// Input is the buttons that a player holds in one tick.
type Input uint8

// The buttons.
const (
	Left Input = 1 << iota
	Right
	Down // drop through a platform; with Punch in the air, stomp
	Jump // once more in the air; with Punch, an uppercut; with Grab, a high throw
	Punch
	Grab // pick up a crate, or throw it
	Dash // nothing can hit a fighter that dashes
)

// Has reports whether any of the buttons is held.
func (in Input) Has(buttons Input) bool { return in&buttons != 0 }

// direction returns -1 for left, 1 for right, and 0 for both or neither.
func (in Input) direction() Side {
	var s Side
	if in.Has(Left) {
		s--
	}
	if in.Has(Right) {
		s++
	}
	return s
}
