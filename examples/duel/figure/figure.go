// Package figure poses the duel's fighters as stick figures, for any renderer.
// Drawing is not state, so it is free to use floats.
package figure

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
)

// HeadRadius is the size of a figure's head, in stage units.
const HeadRadius = 6.5

// Point is an offset from a fighter's Pos in stage units, with y up.
type Point struct{ X, Y float64 }

// Joint is an index into a [Pose].
type Joint int

// The joints. Front limbs are those nearer the opponent.
const (
	Head Joint = iota
	Neck
	Hip
	FrontElbow
	FrontHand
	BackElbow
	BackHand
	FrontKnee
	FrontFoot
	BackKnee
	BackFoot
	joints
)

// Pose is where each joint is.
type Pose [joints]Point

// Bone is a line between two joints.
type Bone struct {
	From, To Joint
	Radius   float64
	Back     bool // on the far side of the body: draw it darker
}

// Bones lists what to draw, from back to front. The head goes on top.
var Bones = [...]Bone{
	{Neck, BackElbow, 2.4, true}, {BackElbow, BackHand, 2.4, true},
	{Hip, BackKnee, 3.2, true}, {BackKnee, BackFoot, 2.8, true},
	{Neck, Hip, 4.6, false},
	{Hip, FrontKnee, 3.2, false}, {FrontKnee, FrontFoot, 2.8, false},
	{Neck, FrontElbow, 2.4, false}, {FrontElbow, FrontHand, 2.4, false},
}

var (
	stand  = Pose{{2, 54}, {1, 44}, {-1, 27}, {9, 36}, {16, 44}, {-5, 35}, {5, 37}, {7, 15}, {9, 2}, {-5, 14}, {-11, 2}}
	crouch = Pose{{6, 33}, {3, 25}, {-4, 12}, {10, 19}, {16, 26}, {-1, 17}, {8, 20}, {9, 13}, {8, 2}, {-3, 5}, {-12, 2}}
	tuck   = Pose{{3, 51}, {1, 42}, {-2, 26}, {10, 38}, {15, 46}, {-8, 38}, {-12, 46}, {10, 28}, {5, 15}, {4, 19}, {-7, 12}}
	cover  = Pose{{-4, 52}, {-3, 43}, {-2, 26}, {8, 41}, {8, 56}, {6, 36}, {10, 48}, {6, 15}, {9, 2}, {-7, 14}, {-13, 2}}
	duck   = Pose{{-1, 31}, {-2, 23}, {-5, 11}, {9, 20}, {10, 34}, {6, 16}, {12, 26}, {8, 12}, {8, 2}, {-4, 5}, {-13, 2}}
	reel   = Pose{{-13, 51}, {-8, 43}, {0, 26}, {2, 42}, {11, 46}, {-13, 34}, {-8, 26}, {8, 16}, {12, 3}, {-3, 14}, {-9, 2}}
	tumble = Pose{{-24, 24}, {-15, 22}, {1, 17}, {-9, 31}, {0, 36}, {-15, 12}, {-7, 7}, {11, 26}, {23, 23}, {12, 16}, {22, 9}}
	lie    = Pose{{-27, 6}, {-17, 4}, {0, 4}, {-10, 8}, {-2, 9}, {-22, 2}, {-33, 2}, {11, 11}, {20, 2}, {12, 3}, {25, 2}}
	cheer  = Pose{{0, 56}, {0, 46}, {0, 28}, {9, 54}, {12, 68}, {-10, 38}, {-4, 30}, {5, 15}, {8, 2}, {-5, 15}, {-8, 2}}

	// strikes holds each move at full stretch.
	strikes = map[rules.Move]Pose{
		rules.Jab:      {{6, 53}, {5, 44}, {0, 27}, {17, 44}, {29, 44}, {-2, 35}, {7, 39}, {9, 15}, {10, 2}, {-5, 14}, {-12, 2}},
		rules.LowJab:   {{8, 33}, {6, 25}, {-3, 12}, {17, 24}, {28, 24}, {0, 17}, {8, 20}, {9, 13}, {8, 2}, {-3, 5}, {-12, 2}},
		rules.Throw:    {{9, 52}, {6, 43}, {-1, 26}, {14, 42}, {22, 48}, {12, 34}, {22, 35}, {10, 15}, {11, 2}, {-6, 13}, {-15, 2}},
		rules.Kick:     {{-8, 53}, {-5, 44}, {4, 29}, {3, 42}, {9, 48}, {-13, 37}, {-17, 29}, {22, 34}, {40, 37}, {1, 15}, {-3, 2}},
		rules.Sweep:    {{-4, 30}, {-3, 22}, {5, 8}, {5, 20}, {11, 25}, {-10, 13}, {-13, 2}, {24, 6}, {42, 3}, {-2, 11}, {-3, 2}},
		rules.JumpKick: {{-7, 51}, {-5, 42}, {1, 27}, {4, 42}, {11, 47}, {-14, 40}, {-20, 46}, {15, 17}, {28, 6}, {5, 18}, {-8, 16}},
		rules.Cast:     {{8, 50}, {6, 41}, {-2, 25}, {15, 40}, {24, 41}, {13, 33}, {24, 32}, {11, 15}, {12, 2}, {-9, 12}, {-19, 2}},
		rules.Uppercut: {{0, 54}, {3, 45}, {1, 28}, {12, 56}, {16, 70}, {-6, 37}, {-3, 29}, {12, 27}, {8, 14}, {0, 15}, {-3, 2}},
	}
)

// Of returns the pose of the fighter in seat p, turned the way that it faces.
func Of(w *rules.World, p instep.Player) Pose {
	f := &w.Fighters[p]
	pose := facingRight(f)
	if w.Phase >= rules.Outro && w.Winner == p && f.Action == rules.Standing {
		pose = stand.toward(cheer, float64(f.Age)/8)
		if w.Phase == rules.Over {
			pose = cheer
		}
	}
	for i := range pose {
		pose[i].X *= float64(f.Facing)
	}
	return pose
}

func facingRight(f *rules.Fighter) Pose {
	age := float64(f.Age)
	switch f.Action {
	case rules.Walking:
		return walk(f.Pos.X.Float64() * float64(f.Facing) / 6)
	case rules.Crouching:
		return crouch
	case rules.Jumping:
		return tuck.toward(stand, math.Abs(f.Vel.Y.Float64())/7)
	case rules.Attacking:
		return strike(f)
	case rules.Blocking:
		if f.Crouched() {
			return duck
		}
		return cover
	case rules.Reeling:
		return reel.toward(stand, 2*age/float64(f.Stun)-1)
	case rules.Falling:
		return reel.toward(tumble, age/8)
	case rules.Down:
		if f.Health == 0 {
			return lie
		}
		return lie.toward(crouch, (age-rules.DownTicks+12)/12)
	}
	return stand.toward(crouch, 0.05-0.05*math.Cos(age/8)) // breathing
}

func walk(phase float64) Pose {
	pose := stand
	sin, cos := math.Sincos(phase)
	pose[FrontFoot] = Point{3 + 8*sin, 2 + 4*max(cos, 0)}
	pose[BackFoot] = Point{-5 - 8*sin, 2 + 4*max(-cos, 0)}
	pose[FrontKnee].X += 4*sin - 2
	pose[BackKnee].X -= 4*sin - 3
	return pose
}

func strike(f *rules.Fighter) Pose {
	attack, rest := f.Move.Attack(), stand
	switch {
	case attack.Crouched, f.Move == rules.Uppercut && !f.Airborne():
		rest = crouch
	case f.Airborne():
		rest = tuck
	}
	if f.Age < attack.Startup {
		windup := float64(f.Age) / float64(attack.Startup)
		return rest.toward(strikes[f.Move], windup*windup)
	}
	recovered := float64(f.Age-attack.Startup-attack.Active) / float64(attack.Recovery)
	return strikes[f.Move].toward(rest, 1.5*recovered-0.5)
}

// toward returns the pose a share t, kept from 0 to 1, of the way to another.
func (p Pose) toward(to Pose, t float64) Pose {
	t = min(max(t, 0), 1)
	for i := range p {
		p[i].X += (to[i].X - p[i].X) * t
		p[i].Y += (to[i].Y - p[i].Y) * t
	}
	return p
}
