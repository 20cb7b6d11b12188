//go:build js

// Web is the shooter in a browser. The arcade builds and serves it.
package main

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/fixed"
)

func main() {
	debug := false
	shell.Run(setup.Game, shell.Page[rules.World, rules.Input]{
		NewView: func(scene *shell.Scene[rules.World]) shell.View[rules.Input] {
			return &view{Scene: scene, seen: scene.World, debug: &debug}
		},
		Help: []shell.Control{
			{Keys: "W A S D", Does: "move"},
			{Keys: "Mouse", Does: "aim"},
			{Keys: "Click", Does: "rifle: double damage from behind"},
			{Keys: "Right click, E", Does: "rocket"},
			{Keys: "Space", Does: "dash"},
		},
		Touch: shell.Touch{
			Stick:   [4]shell.Button{"KeyA", "KeyD", "KeyW", "KeyS"},
			Aim:     shell.MouseLeft,
			Buttons: []shell.TouchButton{{Label: "Rocket", Presses: "KeyE"}, {Label: "Dash", Presses: "Space"}},
			Help:    "The left stick moves. The right one aims, and fires the rifle when you push it far.",
		},
		Switches: []shell.Switch{
			feature("Prediction", authority.Prediction),
			feature("Interpolation", authority.Interpolation),
			feature("Lag compensation", authority.LagCompensation),
			{Label: "Show hitboxes", InReplay: true, Set: func(_ instep.Session, on bool) { debug = on }},
		},
	})
}

func feature(label string, f authority.Feature) shell.Switch {
	return shell.Switch{Label: label, On: true, Set: func(s instep.Session, on bool) {
		if live, ok := s.(*authority.Session[rules.Input]); ok {
			live.SetEnabled(f, on)
		}
	}}
}

func (v *view) Input() rules.Input {
	in := rules.Input{
		Left:   v.Pad.Down("KeyA", "ArrowLeft"),
		Right:  v.Pad.Down("KeyD", "ArrowRight"),
		Up:     v.Pad.Down("KeyW", "ArrowUp"),
		Down:   v.Pad.Down("KeyS", "ArrowDown"),
		Fire:   v.Pad.Down(shell.MouseLeft),
		Rocket: v.Pad.Down(shell.MouseRight, "KeyE"),
		Dash:   v.Pad.Down("Space", "ShiftLeft"),
	}
	if v.Seat != shell.Nobody {
		at := v.World.Robots[v.Seat].Pos
		in.Aim = rules.Toward(vec(v.target(at)).Sub(at))
	}
	return in
}

// target returns the point that a robot aims at: the mouse, or one where the stick points.
func (v *view) target(robot fixed.Vec2) (x, y float64) {
	const reach = 180
	if v.Pad.AimX == 0 && v.Pad.AimY == 0 {
		return v.Pad.X, v.Pad.Y
	}
	x, y = robot.Float64()
	return x + reach*v.Pad.AimX, y + reach*v.Pad.AimY
}

func vec(x, y float64) fixed.Vec2 { return fixed.V2(fixed.FromFloat(x), fixed.FromFloat(y)) }
