//go:build js

// Web is the duel in a browser. The arcade builds and serves it.
package main

import (
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/setup"
)

func main() {
	shell.Run(setup.Game, shell.Page[rules.World, rules.Input]{
		NewView: func(scene *shell.Scene[rules.World]) shell.View[rules.Input] { return &view{Scene: scene} },
		Help: []shell.Control{
			{Keys: "A D", Does: "walk, block"},
			{Keys: "W", Does: "jump"},
			{Keys: "S", Does: "crouch"},
			{Keys: "J", Does: "punch, throw"},
			{Keys: "K", Does: "kick"},
			{Keys: "L", Does: "fireball"},
			{Keys: "S L", Does: "uppercut"},
			{Keys: "Arrows, Z X C", Does: "work too"},
			{Keys: "B", Does: "hitboxes", InReplay: true},
			{Keys: "Gamepad", Does: "X, A, B"},
		},
		Touch: shell.Touch{
			Stick:   [4]shell.Button{"KeyA", "KeyD", "KeyW", "KeyS"},
			Buttons: []shell.TouchButton{{Label: "Punch", Presses: "KeyJ"}, {Label: "Kick", Presses: "KeyK"}, {Label: "Fireball", Presses: "KeyL"}},
			Help:    "Push up to jump, down to crouch, and away to block. Down with Fireball is an uppercut.",
		},
	})
}

func (v *view) Input() rules.Input {
	return rules.Input{
		Left:    v.Pad.Down("KeyA", "ArrowLeft", shell.PadLeft),
		Right:   v.Pad.Down("KeyD", "ArrowRight", shell.PadRight),
		Up:      v.Pad.Down("KeyW", "ArrowUp", "Space", shell.PadUp),
		Down:    v.Pad.Down("KeyS", "ArrowDown", shell.PadDown),
		Punch:   v.Pad.Down("KeyJ", "KeyZ", shell.PadX),
		Kick:    v.Pad.Down("KeyK", "KeyX", shell.PadA),
		Special: v.Pad.Down("KeyL", "KeyC", shell.PadB, shell.PadY),
	}
}
