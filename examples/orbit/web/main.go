//go:build js

// Web is orbit in a browser. The arcade builds and serves it.
package main

import (
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/examples/orbit/setup"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
)

func main() {
	shell.Run(setup.Game, shell.Page[rules.World, rules.Input]{
		NewView: func(scene *shell.Scene[rules.World]) shell.View[rules.Input] { return &view{Scene: scene} },
		Sequencer: func(conn transport.Conn) (shell.Updater, error) {
			return sequencer.New(conn, sequencer.Config{Allow: transport.AllPowers})
		},
		Help: []shell.Control{
			{Keys: "A D", Does: "turn"},
			{Keys: "W", Does: "thrust"},
			{Keys: "S", Does: "brake"},
			{Keys: "Space", Does: "fire"},
			{Keys: "Arrows", Does: "work too"},
			{Keys: "Gamepad", Does: "A thrusts, B brakes, X fires"},
		},
		Touch: shell.Touch{
			Stick:      [4]shell.Button{"KeyA", "KeyD", "KeyW", "KeyS"},
			StickLabel: "Steer",
			Buttons:    []shell.TouchButton{{Label: "Thrust", Presses: "ArrowUp"}, {Label: "Fire", Presses: "Space"}},
			Help:       "Push left or right to turn, up to thrust, and down to brake.",
		},
	})
}

func (v *view) Input() rules.Input {
	return rules.Input{
		Left:   v.Pad.Down("KeyA", "ArrowLeft", shell.PadLeft),
		Right:  v.Pad.Down("KeyD", "ArrowRight", shell.PadRight),
		Thrust: v.Pad.Down("KeyW", "ArrowUp", shell.PadA, shell.PadL),
		Brake:  v.Pad.Down("KeyS", "ArrowDown", shell.PadB),
		Fire:   v.Pad.Down("Space", "KeyJ", shell.PadX, shell.PadR),
	}
}
