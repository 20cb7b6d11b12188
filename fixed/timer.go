package fixed

import "math"

// Countdown returns the time that is left after a tick of dt, and 0 once that is half a
// tick or less. A timer of one second so ends after 60 ticks of a 60th, which plain
// subtraction misses by one because a 60th is rounded.
func Countdown(left, dt Num) Num {
	left = sub(left, dt)
	if left <= max(dt/2, 0) {
		return 0
	}
	return left
}

// Ticks returns the whole number of ticks of dt that is nearest a duration, from 0 to 2^31-1.
func Ticks(duration, dt Num) int {
	return int(Clamp(Round(duration.Div(dt))>>fracBits, 0, math.MaxInt32))
}
