package games

import "math/rand/v2"

// Dice rolls damage with the global generator.
type Dice struct{ Damage [2]int64 }

func (w *Dice) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Damage[1-p] += int64(1 + rand.IntN(20))
		}
	}
}

type DiceFixed Dice

func (w *DiceFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Damage[1-p] += int64(1 + f.Rand.IntN(20))
		}
	}
}
