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
			{Keys: "E", Does: "select all"},
			{Keys: "Right click", Does: "attack"},
			{Keys: "Shift", Does: "just move"},
			{Keys: "H", Does: "hold"},
			{Keys: "WASD", Does: "scroll"},
			{Keys: "Wheel", Does: "zoom"},
			{Keys: "Gamepad", Does: "A, Y, B, X"},
		},
	})
}
