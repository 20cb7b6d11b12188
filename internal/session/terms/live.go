package terms

import (
	"cmp"
	"math"

	"github.com/instep-netcode/instep"
)

// Live is the terms that can change in mid-match. It is plain data, and a match
// starts with the zero value.
type Live struct {
	Speed  Speed
	Locked bool // the free seats are
}

// Speed is the speed of play in thousandths, or 0 for the normal one.
type Speed uint16

const normalSpeed = 1000

// SpeedOf returns the Speed nearest to a factor, or an error if that is out of range.
func SpeedOf(factor float64) (Speed, error) {
	if err := Within("the speed", factor, instep.MinSpeed, instep.MaxSpeed); err != nil {
		return 0, err
	}
	if speed := Speed(math.Round(factor * normalSpeed)); speed != normalSpeed {
		return speed, nil
	}
	return 0, nil
}

// Sound reports whether a speed from another peer is one that SpeedOf returns.
func (s Speed) Sound() bool {
	return s == 0 || s != normalSpeed && instep.MinSpeed*normalSpeed <= s && s <= instep.MaxSpeed*normalSpeed
}

// Factor returns by how much the tick rate is multiplied.
func (s Speed) Factor() float64 { return float64(cmp.Or(s, normalSpeed)) / normalSpeed }

// Scale returns how many ticks, rounded up, take as long at this speed as some do at the normal one.
func (s Speed) Scale(ticks instep.Tick) instep.Tick {
	return (ticks*instep.Tick(cmp.Or(s, normalSpeed)) + normalSpeed - 1) / normalSpeed
}
