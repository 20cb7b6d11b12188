// Package games holds small games with one bug each. The twin of a game X is
// XFixed: the same game without the bug. In Crate, Vault, Tower, Mill and Smith
// the bug lies behind ten seconds or more of purposeful play.
package games

import "github.com/instep-netcode/instep"

// Pad is the input of most games here.
type Pad struct{ Left, Right, Up, Down, A, B bool }

type frame = instep.Frame[Pad]

func (p Pad) dx() int32 {
	switch {
	case p.Left && !p.Right:
		return -1
	case p.Right && !p.Left:
		return 1
	}
	return 0
}

// Orders is the input of the strategy games.
type Orders struct{ Route []uint8 }

// Predict guesses that a player gives no order.
func (Orders) Predict() Orders { return Orders{} }
