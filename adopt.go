package instep

import (
	"fmt"
	"iter"
)

// Callbacks drive a game that keeps its state in its own way, in package
// variables or behind any pointers. They all work on the one live game.
type Callbacks[I any] struct {
	// Step advances the game by one tick, under the rules of [Game].
	Step func(Frame[I])
	// Save appends everything that a later Step depends on. The same state must
	// give the same bytes on every machine, so write no map in the order of
	// ranging over it, and no address or padding.
	Save func(dst []byte) []byte
	// Load replaces all of the game's state by what Save wrote. It must not keep
	// src, and must check it: it may come from another peer, or from a file.
	Load func(src []byte) error
	// Describe, which may be nil, yields the path and the value of each field in
	// what Save wrote. A desync then names fields rather than a byte's offset. It
	// must leave the game alone.
	Describe func(saved []byte) iter.Seq2[string, string]
}

// Adopted is a [Game] made of [Callbacks]. The value that [Adopt] returns calls them, and
// so is the live game. A copy of it, such as [Previous] gives, only holds the bytes that
// Save wrote at that tick.
type Adopted[I any] struct {
	callbacks Callbacks[I] // zero in a copy
	saved     []byte
}

// Adopt returns a game for any network model, for replays and for desync.Test.
// A session calls Save once after each Step, and Load only to roll back or to
// take another peer's state. Adopt panics if Step, Save or Load is nil.
func Adopt[I any](callbacks Callbacks[I]) *Adopted[I] {
	if callbacks.Step == nil || callbacks.Save == nil || callbacks.Load == nil {
		panic("instep: Adopt needs all of Callbacks.Step, Callbacks.Save and Callbacks.Load")
	}
	return &Adopted[I]{callbacks: callbacks}
}

// Step calls Callbacks.Step. A copy cannot be stepped.
func (a *Adopted[I]) Step(f Frame[I]) { a.callbacks.Step(f) }

// AppendBinary appends what Callbacks.Save writes, or for a copy what it wrote then. It never fails.
func (a *Adopted[I]) AppendBinary(buf []byte) ([]byte, error) {
	if a.callbacks.Save != nil {
		a.saved = a.callbacks.Save(a.saved[:0])
	}
	return append(buf, a.saved...), nil
}

// UnmarshalBinary calls Callbacks.Load, or makes a copy hold data.
func (a *Adopted[I]) UnmarshalBinary(data []byte) error {
	if a.callbacks.Load == nil {
		a.saved = append(a.saved[:0], data...)
		return nil
	}
	if err := a.callbacks.Load(data); err != nil {
		return fmt.Errorf("instep: Callbacks.Load refused a state of %d bytes: %w", len(data), err)
	}
	return nil
}

// DescribeBinary calls Callbacks.Describe, and yields nothing if there is none.
func (a *Adopted[I]) DescribeBinary(data []byte) iter.Seq2[string, string] {
	if a.callbacks.Describe == nil {
		return func(func(string, string) bool) {}
	}
	return a.callbacks.Describe(data)
}
