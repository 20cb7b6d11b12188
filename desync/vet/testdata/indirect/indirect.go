// Package indirect reaches the clock by every road but a plain call.
package indirect

import (
	"container/heap"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
)

type World[T any] struct {
	rule
	onHit func()
	ai    brain
	log   io.Writer
	list  []int
}

func New(onHit func()) *World[int] {
	w := &World[int]{onHit: onHit, rule: sudden{}}
	w.ai = pickBrain()
	w.log = os.Stderr
	return w
}

var _ = New(func() {
	_ = time.Now() // want `\(World.Step → onHit\)`
})

type frame = instep.Frame[int]

func (w *World[T]) Step(f frame) {
	defer func() {
		_ = time.Now() // want `\(World.Step\)`
	}()
	slices.SortFunc(w.list, compare)
	method := w.method
	method()
	(*World[T]).expression(w)
	for range sequence() {
	}
	for range w.all {
	}
	table["jump"]()
	moves[0].do()
	registry[0]()
	_ = now()
	_ = nextID()
	w.onHit()
	w.ai.think()
	w.apply()
	_, _ = w.log.Write(nil) // want `os.File.Write does I/O`
	run(walker{})
	queue[runner]{}.drain()
	_ = blend(1.0, 2.0)
	_ = fmt.Sprint(label{})
	heap.Init(&pile{})
	var boxed any = asserted{}
	boxed.(interface{ poke() }).poke()
	ping(3)
}

func compare(a, b int) int { return time.Now().Second() } // want `\(World.Step → compare\)`

func (w *World[T]) method()     { _ = time.Now() } // want `World.method`
func (w *World[T]) expression() { _ = time.Now() } // want `World.expression`

func sequence() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) { yield(time.Now()) } // want `\(World.Step → sequence\)`
}

func (w *World[T]) all(yield func(time.Time) bool) { yield(time.Now()) } // want `World.all`

var (
	table    = map[string]func(){"jump": jump}
	unused   = map[string]func(){"draw": func() { _ = time.Now() }}
	moves    = []struct{ do, show func() }{{kick, func() { _ = time.Now() }}}
	registry []func()
	now      = time.Now // want `\(World.Step → now\)`
	nextID   = counter()
)

func jump() { _ = time.Now() } // want `\(World.Step → table → jump\)`
func kick() { _ = time.Now() } // want `\(World.Step → do → kick\)`

func register(f func()) { registry = append(registry, func() { f() }) }

func init() { register(registered) }

func registered() { _ = time.Now() } // want `\(World.Step → registry → registered\)`

func counter() func() int {
	n := 0
	return func() int {
		n++ // want `write to n, which a stored closure keeps`
		return n
	}
}

type brain interface{ think() }

type hasty struct{}

func (hasty) think() { _ = time.Now() } // want `\(World.Step → hasty.think\)`

func pickBrain() (b brain) {
	b = hasty{}
	return
}

type rule interface{ apply() }

type sudden struct{}

func (sudden) apply() { _ = time.Now() } // want `sudden.apply`

type mover interface{ move() }

func run[M mover](m M) { m.move() }

type walker struct{}

func (walker) move() { _ = time.Now() } // want `\(World.Step → run → walker.move\)`

type queue[M mover] []M

func (q queue[M]) drain() { q[0].move() }

type runner struct{}

func (runner) move() { _ = time.Now() } // want `runner.move`

func blend[T int | float64](a, b T) T { return sum(a, b) }

func sum[T int | float64](a, b T) T { return a + b } // want `float arithmetic .* \(World.Step → sum\)`

type label struct{}

func (label) String() string { return time.Now().String() } // want `label.String`

type pile struct{ heap.Interface }

func (*pile) Len() int { return time.Now().Second() } // want `pile.Len`

type asserted struct{}

func (asserted) poke() { _ = time.Now() } // want `asserted.poke`

func ping(n int) { pong(n) }

func pong(n int) {
	ping(n - 1)
	_ = time.Now() // want `\(World.Step → ping → pong\)`
}
