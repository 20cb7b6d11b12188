package games

import (
	"math"

	"github.com/instep-netcode/instep/fixed"
)

// Spring hides a float in the state as its bits. The compiler may fuse a*b + c
// into one instruction that rounds once, and does on arm64.
type Spring struct{ Stretch [2]uint64 }

func (w *Spring) Step(f frame) {
	for p, pad := range f.Inputs {
		stretch := math.Float64frombits(w.Stretch[p])
		w.Stretch[p] = math.Float64bits(stretch*0.93 + float64(pad.dx()))
	}
}

type SpringFixed struct{ Stretch [2]fixed.Num }

func (w *SpringFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		w.Stretch[p] = w.Stretch[p]*93/100 + fixed.Int(int(pad.dx()))
	}
}
