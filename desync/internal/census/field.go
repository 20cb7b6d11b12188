package census

import (
	"math/bits"
	"slices"
)

// Field is all the leaves that have one path once indexes are left out, such as
// "Units[].Pos.X", and what has been learnt of how they change.
type Field struct {
	Path string

	blindChanges int // the readings of blind play in which it changed
	countedAt    int // the last reading that was counted, since many leaves may change in one

	changes, streaks int     // a streak is a leaf that changes in two readings running
	strideBits       int     // the sum of the bit lengths of the first changes
	values           []int64 // the first few that differ
	low, high        int64   // of the values that it changed to

	steered, passive int // how often the inputs made a difference to it, and how often it changed regardless
}

const (
	fewValues     = 6 // a field that takes no more is a flag or a choice, however often it changes
	narrowRange   = 32
	strideSamples = 64 // after so many changes the stride stays as it is
)

// Passive reports whether the field seems to change the same whatever the
// players do, as a clock does.
func (f *Field) Passive() bool { return f.passive >= 4 && f.steered == 0 }

// Stride returns the bit length of a usual change between two readings.
func (f *Field) Stride() int { return f.strideBits / max(1, min(f.changes, strideSamples)) }

// Narrow reports whether the field has kept to a few neighbouring values, as a
// choice or the step of a sequence does.
func (f *Field) Narrow() bool { return uint64(f.high-f.low) < narrowRange }

// flows reports whether the field, once it moves, keeps moving through many values.
func (f *Field) flows() bool { return len(f.values) > fewValues && 5*f.streaks > f.changes }

// note learns from a leaf that has just changed.
func (f *Field) note(leaf *Leaf, streak bool) {
	if f.changes == 0 {
		f.low, f.high = leaf.Value, leaf.Value
	}
	f.low, f.high = min(f.low, leaf.Value), max(f.high, leaf.Value)
	f.changes++
	if streak {
		f.streaks++
	}
	if f.changes <= strideSamples {
		f.strideBits += bits.Len64(uint64(max(leaf.Value, leaf.before) - min(leaf.Value, leaf.before)))
	}
	if len(f.values) <= fewValues && !slices.Contains(f.values, leaf.Value) {
		f.values = append(f.values, leaf.Value)
	}
}
