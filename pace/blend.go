package pace

import (
	"cmp"
	"math"
	"time"
)

// Blend draws one coordinate between ticks, and hides the jump when a rollback
// or a host corrects it. Keep one for each coordinate that should glide. Zero
// settings mean the defaults.
type Blend struct {
	// Keep is the share of a correction that is still hidden after a 60th of a second.
	// The default is 0.85.
	Keep float64
	// Tolerance is the size below which a correction is not worth hiding. The default
	// is 0.01.
	Tolerance float64
	// Snap is the size above which a correction is a teleport, and shows at once. By
	// default there is no such size.
	Snap float64

	seen              bool
	tick              int64
	previous, current float64
	offset            float64
}

// At returns where to draw the coordinate. Call it once per refresh, with the
// session's Tick and Alpha, the coordinate in the previous and in the current
// state, and the time since the last refresh.
func (b *Blend) At(tick int64, previous, current, alpha float64, dt time.Duration) float64 {
	b.offset *= Decay(cmp.Or(b.Keep, 0.85), dt)
	if jump := b.jump(tick, previous, current, alpha); math.Abs(jump) >= cmp.Or(b.Tolerance, 0.01) {
		b.offset += jump
	}
	if b.Snap > 0 && math.Abs(b.offset) > b.Snap {
		b.offset = 0
	}
	b.seen, b.tick, b.previous, b.current = true, tick, previous, current
	return previous + (current-previous)*alpha + b.offset
}

// jump returns how far the path that was being drawn lies from the new one.
func (b *Blend) jump(tick int64, previous, current, alpha float64) float64 {
	const maxGap = 8 // ticks; beyond it the old path says nothing about the new one
	switch ran := tick - b.tick; {
	case !b.seen || ran < 0 || ran > maxGap:
		return -b.offset
	case ran == 0:
		return (b.previous-previous)*(1-alpha) + (b.current-current)*alpha
	default:
		speed := (b.current - b.previous + current - previous) / 2
		return b.current + speed*float64(ran-1) - previous
	}
}
