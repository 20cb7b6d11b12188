package rules

import (
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
)

// The size of the yard, whose top left corner is the origin.
const (
	Width  = 1280
	Height = 720
)

// Walls is all that is solid, starting with the four sides.
var Walls = []fixed.Box{
	box(-200, -200, Width+200, 56), box(-200, Height-20, Width+200, Height+200),
	box(-200, -200, 20, Height+200), box(Width-20, -200, Width+200, Height+200),
	box(596, 334, 684, 422),
	box(200, 166, 360, 202), box(200, 202, 236, 290), box(920, 554, 1080, 590), box(1044, 466, 1080, 554),
	box(920, 166, 1080, 202), box(200, 554, 360, 590),
	box(400, 330, 436, 450), box(844, 306, 880, 426),
	box(560, 160, 720, 192), box(560, 564, 720, 596),
}

// KitSpots is where repair kits appear.
var KitSpots = [2]fixed.Vec2{point(640, 262), point(640, 494)}

var spawns = [...]fixed.Vec2{
	point(100, 120), point(1180, 636), point(1180, 120), point(100, 636),
	point(640, 108), point(640, 648), point(110, 378), point(1170, 378),
}

// Body is a robot's hitboxes as it faces along X. The battery on its back is a weak spot.
var Body = hitbox.Body{
	{Name: "hull", Box: lift(box(-13, -19, 17, 19)), Multiplier: fixed.One},
	{Name: "battery", Box: lift(box(-23, -10, -13, 10)), Multiplier: 2 * fixed.One},
}

var arena = func() hitbox.Arena {
	a := hitbox.Arena{Bodies: []hitbox.Body{Body}}
	for _, wall := range Walls {
		a.Walls = append(a.Walls, lift(wall))
	}
	return a
}()

// Blocked reports whether a wall lies between two points.
func Blocked(from, to fixed.Vec2) bool { return arena.Blocked(raise(from), raise(to)) }

// Spot is where a robot stands, and how it faces.
type Spot struct {
	Pos   fixed.Vec2
	Angle fixed.Num
}

func (s Spot) pose() hitbox.Pose { return hitbox.Pose{Pos: raise(s.Pos), Yaw: -s.Angle} }

// raise puts a point of the yard on the plane in which shots fly.
func raise(v fixed.Vec2) fixed.Vec3 { return fixed.V3(v.X, 0, v.Y) }

// lift gives a box some height on each side of that plane.
func lift(b fixed.Box) fixed.Box3 {
	return fixed.Box3{Min: fixed.V3(b.Min.X, -fixed.One, b.Min.Y), Max: fixed.V3(b.Max.X, fixed.One, b.Max.Y)}
}

func point(x, y int) fixed.Vec2 { return fixed.V2(fixed.Int(x), fixed.Int(y)) }

func box(left, top, right, bottom int) fixed.Box {
	return fixed.Box{Min: point(left, top), Max: point(right, bottom)}
}
