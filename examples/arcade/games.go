//go:build !js

package main

import (
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	duel "github.com/instep-netcode/instep/examples/duel/setup"
	orbit "github.com/instep-netcode/instep/examples/orbit/setup"
	shooter "github.com/instep-netcode/instep/examples/shooter/setup"
	skirmish "github.com/instep-netcode/instep/examples/skirmish/setup"
)

// games is the arcade's catalogue. Each has its page's program in examples/NAME/web,
// and its picture in static/NAME.jpg.
var games = []cabinet.Card{
	duel.Game.Card,
	skirmish.Game.Card,
	orbit.Game.Card,
	shooter.Game.Card,
}
