//go:build go1.27

package silent

import (
	"time"
	"uuid"

	"github.com/instep-netcode/instep"
)

// Box has methods with type parameters of their own.
type Box[T int | float64] struct{ N T }

type ticker interface{ Tick() }

type clock struct{}

func (clock) Tick() { _ = time.Now() } // want `time.Now .* \(Methods.Step → Box.Each → clock.Tick\)`

func (b *Box[T]) Each[E ticker](e E) { e.Tick() }

func (b *Box[T]) Twice[F int | float64](x F) F {
	b.N += b.N
	return x + x // want `float arithmetic .* \(Methods.Step → Box.Twice\)`
}

func (b *Box[T]) Grow[F int | float64](x F) F {
	b.N += b.N // want `float arithmetic .* \(Methods.Step → Box.Grow\)`
	return x + x
}

func (b *Box[T]) Self[E any]() *Box[T] { return b }

func (b *Box[T]) Stamp[E any]() { _ = uuid.New() } // want `uuid.New gives each peer different numbers`

var shared Box[int]

type Methods struct{ Box Box[int] }

func (w *Methods) Step(instep.Frame[int]) {
	w.Box.Each(clock{})
	w.Box.Twice(0.5)
	new(Box[float64]).Grow[int](1)
	w.Box.Stamp[int]()
	shared.Twice[int](1)     // want `Box.Twice writes to package variable shared`
	shared.Self[int]().N = 1 // want `write to package variable shared`
}
