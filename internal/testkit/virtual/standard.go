package virtual

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Standard is the game of the standard workload: 64 bytes of state that the
// inputs are mixed into.
type Standard struct {
	Mix [8]uint64
}

// Step mixes in the inputs.
func (g *Standard) Step(f instep.Frame[uint16]) {
	for p, input := range f.Inputs {
		g.Mix[p%8] = g.Mix[p%8]*6364136223846793005 + uint64(input) + 1
	}
}

// StandardInput returns the workload's player, whose input changes to a random
// value on one tick in ten.
func StandardInput(seed uint64) func(instep.Player) uint16 {
	random, held := fixed.NewRand(seed), uint16(0)
	return func(instep.Player) uint16 {
		if n := random.Uint64(); n%10 == 0 {
			held = uint16(n >> 48)
		}
		return held
	}
}
