// Package host hands a hazard to a game that it imports.
package host

import (
	"fmt"

	"github.com/instep-netcode/instep/desync/vet/testdata/game"
)

var World = game.World{OnTick: func() {
	fmt.Println("tick") // want `\(game.World.Step → OnTick\)`
}}
