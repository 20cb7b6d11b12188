package pace

import (
	"math"
	"time"
)

// Decay returns the share of a value that is left after dt, if keep is the share
// left after a 60th of a second: keep^(60·dt). Multiply a speed by it for drag.
// Time that runs backwards counts as none.
func Decay(keep float64, dt time.Duration) float64 {
	return math.Pow(keep, 60*max(dt, 0).Seconds())
}

// Smooth returns the share of the way to a goal that is covered in dt, if share
// is covered in a 60th of a second: 1 − (1 − share)^(60·dt).
func Smooth(share float64, dt time.Duration) float64 {
	return 1 - Decay(1-share, dt)
}
