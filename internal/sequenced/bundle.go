package sequenced

import (
	"bytes"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

// MaxBundled is the most bytes that one seat takes in a bundle.
const MaxBundled = 2*instep.MaxInput + 8

// Given is one seat's part of a bundle, which is a member's input for one tick.
//
// A sequencer cannot call the input's Predict method. So each input brings its own
// guess, which the sequencer puts in the rows for as long as the next one is late.
type Given struct {
	Input, Guess []byte
}

// Append adds the seat to a bundle. A guess that repeats the input takes one byte.
func (g Given) Append(bundle []byte) []byte {
	bundle = wire.AppendSized(bundle, g.Input)
	if bytes.Equal(g.Input, g.Guess) {
		return append(bundle, 0)
	}
	return append(wire.AppendCount(bundle, len(g.Guess)+1), g.Guess...)
}

// SplitBundle sets each of seats to views of a bundle, and reports whether that holds just so many.
func SplitBundle(seats []Given, bundle []byte) bool {
	r := wire.NewReader(bundle)
	for i := range seats {
		input := r.Sized()
		seats[i] = Given{Input: input, Guess: input}
		if size := r.Count(); size > 0 {
			seats[i].Guess = r.Bytes(size - 1)
		}
		if max(len(input), len(seats[i].Guess)) > instep.MaxInput {
			return false
		}
	}
	return r.OK() && r.Len() == 0
}
