package games

import "slices"

// Bricks takes its wall straight from the level, and then knocks it down.
type Bricks struct{ Wall []int32 }

func NewBricks(level []int32) *Bricks { return &Bricks{Wall: level} }

func (w *Bricks) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Wall[p]--
		}
	}
}

type BricksFixed Bricks

func NewBricksFixed(level []int32) *BricksFixed { return &BricksFixed{Wall: slices.Clone(level)} }

func (w *BricksFixed) Step(f frame) { (*Bricks)(w).Step(f) }
