// Package game reaches hazards in other packages.
package game

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/vet/testdata/lib"
)

type World struct {
	OnTick func()
}

func (w *World) Step(instep.Frame[lib.Input]) { // want `time.Now .* \(lib.Input.Predict → lib.stamp → deep.Stamp at deep/deep.go:6\)`
	lib.Solve() // want `variable lib.Count.* \(World.Step → lib.Solve at lib/lib.go:15\)` `time.Now .* \(World.Step → lib.Solve → lib.stamp → deep.Stamp at deep/deep.go:6\)`
	lib.Solve() // want `lib.Count` `time.Now`
	lib.Solve() //instep:allow a test of silence
	lib.Profiled()
	lib.Count = lib.Pure(1) // want `write to package variable lib.Count`
	lib.NewBody().Drag()    // want `float arithmetic .* deep.Body.Drag at deep/deep.go:10`
	lib.Visit(visitor{})
	lib.Scale(1)
	lib.Scale[float32](1) // want `float arithmetic .* lib.Scale at`
	lib.Hooks[0]()
	w.OnTick()
}

type visitor struct{}

func (visitor) Visit() { _ = time.Now() } // want `\(World.Step → lib.Visit → visitor.Visit\)`
