package rules

import "github.com/instep-netcode/instep/fixed"

// Side is -1 for left and 1 for right.
type Side int8

func sideOf(x fixed.Num) Side {
	if x < 0 {
		return -1
	}
	return 1
}

// times returns x for right, and -x for left.
func (s Side) times(x fixed.Num) fixed.Num {
	return x.Mul(fixed.Int(int(s)))
}

// mirror turns a vector that is meant for a fighter who faces right to this side.
func (s Side) mirror(v fixed.Vec2) fixed.Vec2 { return fixed.V2(s.times(v.X), v.Y) }

// button returns the button that runs to this side.
func (s Side) button() Input {
	if s < 0 {
		return Left
	}
	return Right
}
