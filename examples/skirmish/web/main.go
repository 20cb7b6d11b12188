//go:build js

// Web is skirmish in a browser. The arcade builds and serves it.
package main

import (
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/examples/skirmish/setup"
)

func main() {
	shell.Run(setup.Game, shell.Page[rules.World, rules.Input]{
		NewView: newView,
		Help: []shell.Control{
			{Keys: "Drag", Does: "select"},
			{Keys: "Shift + drag", Does: "select more"},
			{Keys: "E", Does: "select all"},
			{Keys: "Right click", Does: "attack"},
			{Keys: "Shift + right click", Does: "move without fighting"},
			{Keys: "H", Does: "hold"},
			{Keys: "WASD", Does: "scroll", InReplay: true},
			{Keys: "Wheel, + −", Does: "zoom", InReplay: true},
			{Keys: "Gamepad", Does: "A, Y, B, X"},
		},
		Touch: shell.Touch{
			Stick:      [4]shell.Button{"KeyA", "KeyD", "KeyW", "KeyS"},
			StickLabel: "Scroll",
			Buttons: []shell.TouchButton{
				{Label: "All", Presses: "KeyE"}, {Label: "Hold", Presses: "KeyH"},
				{Label: "Zoom in", Presses: "Equal"}, {Label: "Zoom out", Presses: "Minus"},
				{Label: "Just move", Presses: "ShiftLeft"},
			},
			Screen: true,
			Help:   "Drag over your units to select them, and tap where they are to attack. Keep Just move down to send them without fighting.",
		},
	})
}
