// Package pace relates wall-clock time to ticks and to drawing.
//
// [Clock] turns refreshes at any rate into fixed steps, and [Dilation] stretches
// those steps to hold an input buffer at its target. Sessions use both; a game
// needs them only for a loop of its own. [Decay], [Smooth] and [Blend] move
// cameras, particles and corrected positions the same way at any refresh rate.
//
// Everything here uses floats, so none of it belongs in a Step. Package fixed
// has Decay and Smooth for that.
package pace
