// Package joined brings a game and a plugin together.
package joined

import (
	_ "github.com/instep-netcode/instep/desync/vet/testdata/game"
	_ "github.com/instep-netcode/instep/desync/vet/testdata/plugin" // want `os.Exit .* \(game.World.Step → lib.Hooks at plugin/plugin.go:10\)`
)
