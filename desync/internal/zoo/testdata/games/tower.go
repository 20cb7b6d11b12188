package games

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Tower is a platform game on an analog stick. A battery lies on the highest
// ledge, and the lift that it powers stands far off on the ground. The lift
// keeps its charge in a field that is not saved.
type Tower struct {
	Climbers [2]Climber
	Powered  bool
	Lift     fixed.Num

	charge int32 `instep:"-"`
}

type Climber struct {
	Pos, Vel          fixed.Vec2
	Grounded, Battery bool
}

// Stick is the input of Tower.
type Stick struct {
	Tilt      fixed.Num
	Jump, Use bool
}

// ledges are given by their left end, right end and height. The first is the ground.
var ledges = [][3]int{{-60, 60, 0}, {20, 25, 2}, {28, 32, 4}, {35, 38, 6}, {29, 32, 8}, {22, 26, 10}, {14, 19, 12}}

var (
	battery = fixed.V2(fixed.Int(15), fixed.Int(12))
	lift    = fixed.V2(fixed.Int(-45), 0)
)

func (w *Tower) Step(f instep.Frame[Stick]) { w.climb(f, &w.charge) }

func (w *Tower) climb(f instep.Frame[Stick], charge *int32) {
	for p, stick := range f.Inputs {
		c := &w.Climbers[p]
		c.move(stick, f.DT)
		switch {
		case !stick.Use:
		case c.reaches(battery) && !w.Powered:
			c.Battery = true
		case c.reaches(lift) && c.Battery:
			c.Battery, w.Powered, *charge = false, true, 100
		}
	}
	if *charge > 0 {
		*charge--
		w.Lift += f.DT
	}
}

func (c *Climber) reaches(thing fixed.Vec2) bool {
	return max(c.Pos.X-thing.X, thing.X-c.Pos.X, c.Pos.Y-thing.Y, thing.Y-c.Pos.Y) < fixed.One
}

func (c *Climber) move(stick Stick, dt fixed.Num) {
	c.Vel.X += (6*min(max(stick.Tilt, -fixed.One), fixed.One) - c.Vel.X) / 8
	c.Vel.Y -= 25 * dt
	if stick.Jump && c.Grounded {
		c.Vel.Y = fixed.Int(11)
	}
	above := c.Pos.Y
	c.Pos.X = min(max(c.Pos.X+c.Vel.X.Mul(dt), fixed.Int(-60)), fixed.Int(60))
	c.Pos.Y += c.Vel.Y.Mul(dt)
	c.Grounded = false
	for _, ledge := range ledges {
		left, right, top := fixed.Int(ledge[0]), fixed.Int(ledge[1]), fixed.Int(ledge[2])
		if left <= c.Pos.X && c.Pos.X <= right && above >= top && c.Pos.Y <= top {
			c.Pos.Y, c.Vel.Y, c.Grounded = top, 0, true
		}
	}
}

type TowerFixed struct {
	Tower  Tower
	Charge int32
}

func (w *TowerFixed) Step(f instep.Frame[Stick]) { w.Tower.climb(f, &w.Charge) }
