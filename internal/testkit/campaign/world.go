package campaign

import (
	"github.com/instep-netcode/instep"
)

// Input has held buttons, and a list of commands that is mostly empty.
type Input struct {
	Buttons uint16
	Orders  []uint32
	End     bool
}

// Predict holds the buttons, and gives no orders.
func (in Input) Predict() Input { return Input{Buttons: in.Buttons} }

// Spark is the game's effect.
type Spark struct {
	Player instep.Player
}

// World is a game whose state sums up its whole history.
type World struct {
	Chain   uint64
	Scratch uint64 // set anew on each tick, so that a difference in it heals
	Ballast []byte

	witness *witness `instep:"-"`
}

// Step mixes all of the frame into the chain.
func (w *World) Step(f instep.Frame[Input]) {
	before := w.Chain
	w.mix(f.Rand.Uint64())
	for p, in := range f.Inputs {
		w.mix(uint64(f.Seats[p])<<16 | uint64(in.Buttons))
		for _, order := range in.Orders {
			w.mix(uint64(order))
		}
		if in.Buttons%16 == 1 && f.Tick%4 == 0 {
			instep.Emit(f, Spark{instep.Player(p)})
		}
		if in.End {
			f.End()
		}
	}
	w.Scratch = uint64(f.Tick)
	if w.witness != nil {
		w.witness.stepped(w, f, before) //instep:allow the checkers watch from here, and plant desyncs
	}
}

func (w *World) mix(n uint64) { w.Chain = (w.Chain ^ w.Chain>>31 ^ n) * 0x9e3779b97f4a7c15 }
