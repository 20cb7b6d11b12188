package games

// Hitstop freezes play after a blow, and counts the freeze down in a package
// variable. Each new world resets it, so one match after another plays the same.
type Hitstop struct {
	X      [2]int32
	Freeze int32 // only the twin uses it
}

var freeze int32

func NewHitstop() *Hitstop {
	freeze = 0
	return new(Hitstop)
}

func (w *Hitstop) Step(f frame) { freeze = w.advance(f, freeze) }

func (w *Hitstop) advance(f frame, frozen int32) int32 {
	if frozen > 0 {
		return frozen - 1
	}
	for p, pad := range f.Inputs {
		w.X[p] += pad.dx()
		if pad.A {
			frozen = 4
		}
	}
	return frozen
}

type HitstopFixed Hitstop

func (w *HitstopFixed) Step(f frame) { w.Freeze = (*Hitstop)(w).advance(f, w.Freeze) }
