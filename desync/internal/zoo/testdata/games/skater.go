package games

import "github.com/instep-netcode/instep/fixed"

// Skater has a float in its state.
type Skater struct {
	Skaters [2]struct{ Speed float64 }
}

func (w *Skater) Step(f frame) {
	for p, pad := range f.Inputs {
		w.Skaters[p].Speed += float64(pad.dx()) / 10
	}
}

type SkaterFixed struct {
	Skaters [2]struct{ Speed fixed.Num }
}

func (w *SkaterFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		w.Skaters[p].Speed += fixed.Ratio(int(pad.dx()), 10)
	}
}
