package rules

import "github.com/instep-netcode/instep"

// The game's loop receives these as instep.Effect events. None holds a position
// or an amount of damage: a corrected guess often shifts those a little, which
// would cancel the effect and fire it again. Take them from the World instead.
type (
	// Swing is the start of an attack.
	Swing struct {
		Player instep.Player
		Move   Move
	}

	// Hit is an attack that connected.
	Hit struct {
		Victim  instep.Player
		Move    Move
		Blocked bool
	}

	// Clash is two fireballs putting each other out. They keep their last Pos.
	Clash struct{}

	// RoundBegan is the call to fight.
	RoundBegan struct{ Round int }

	// RoundOver is the decision of a round.
	RoundOver struct {
		Round  int
		Winner instep.Player // or Nobody
		Ending Ending
	}
)
