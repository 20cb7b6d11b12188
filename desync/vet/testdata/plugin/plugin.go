// Package plugin fills a table, and knows of no game.
package plugin

import (
	"os"

	"github.com/instep-netcode/instep/desync/vet/testdata/lib"
)

func init() { lib.Register(func() { os.Exit(1) }) }
