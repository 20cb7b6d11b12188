// Package adopted has a game that keeps its state in package variables, and saves all but one.
package adopted

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/instep-netcode/instep"
)

var (
	height float64
	nextID int
)

type Input struct{ Up bool }

func (Input) Predict() Input { return Input{time.Now().IsZero()} } // want `time.Now .* \(Input.Predict\)`

type rules struct{ gravity float64 }

// Step is a part of the adopted game, so its receiver and its floats are in order.
func (r rules) Step(instep.Frame[Input]) {
	height -= r.gravity
	height += math.Sin(height) // want `^math.Sin is not exact`
	nextID++                   // want `^write to package variable nextID, .*; have Save and Load cover it \(rules.Step\)`
}

func save(dst []byte) []byte {
	_ = time.Now() // Step does not run this
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(height))
}

func load(src []byte) error {
	height = math.Float64frombits(binary.LittleEndian.Uint64(src))
	return nil
}

func New() instep.Game[Input] {
	return instep.Adopt(instep.Callbacks[Input]{Step: rules{1}.Step, Save: save, Load: load})
}

func NewCounter() instep.Game[int] {
	var count int
	var callbacks instep.Callbacks[int]
	callbacks.Step = func(instep.Frame[int]) {
		count++
		count += time.Now().Second() // want `time.Now .* \(Step\)`
	}
	return instep.Adopt(callbacks)
}
