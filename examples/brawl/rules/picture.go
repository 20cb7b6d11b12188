package rules

import (
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
)

// Picture is all that is needed to draw one tick. Step emits one on every tick, and
// the confirmed ones make the film of the kill-cam, which thus never shows a wrong guess.
type Picture struct {
	Round    Round
	Fighters [Seats]Figure
	Crates   [MaxCrates]Prop
	Lifts    [level.MaxLifts]fixed.Vec2
}

// Figure is how a fighter looks.
type Figure struct {
	Pos, Vel             fixed.Vec2
	Damage, Wins, Knocks int32
	Age                  int32 // of its action
	Action               Action
	Facing               Side
	Load                 Cargo

	Entered, Human, Alive, Grounded, Frozen bool
}

// Prop is how a crate looks.
type Prop struct {
	Pos    fixed.Vec2
	Angle  fixed.Num
	Fuse   int32
	Kind   Cargo
	Flying bool
}

// Picture returns how the world looks now.
func (w *World) Picture() Picture {
	pic := Picture{Round: w.Round}
	for p := range w.Fighters {
		me := &w.Fighters[p]
		pic.Fighters[p] = Figure{
			Pos: w.pos(me), Vel: me.Mover.Vel,
			Damage: me.Damage, Wins: me.Wins, Knocks: me.Knocks,
			Age: me.Age, Action: me.Action, Facing: me.Facing, Load: me.Load,
			Entered: me.Entered, Human: me.Human, Alive: me.Alive, Grounded: me.Mover.Grounded, Frozen: me.Freeze > 0,
		}
	}
	for i, c := range w.Crates {
		pic.Crates[i] = Prop{Pos: w.Physics.Pos(c.Body), Angle: w.Physics.Angle(c.Body), Fuse: c.Fuse, Kind: c.Kind, Flying: c.Flying > 0}
	}
	for i, body := range w.Lifts {
		pic.Lifts[i] = w.Physics.Pos(body)
	}
	return pic
}
