// Package hazards does each forbidden thing in plain sight.
package hazards

import (
	crand "crypto/rand"
	"fmt"
	"hash/maphash"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

type Input struct{ Turn int }

func (in Input) Predict() Input {
	return Input{rand.IntN(3)} // want `^rand.IntN gives each peer different numbers; .* \(Input.Predict\)$`
}

type World struct {
	Units map[int]int
	Order []int
	N     int
	X     fixed.Num
}

func (w *World) Step(f instep.Frame[Input]) {
	w.order(f)
	w.floats()
	w.outside()
	w.concurrency(nil)
	w.N = sines[0] + roots[0] + seed
}

var (
	seed  = time.Now().Second() // want `time.Now .* \(World.Step → seed at startup\)`
	sines = makeSines()
	roots [4]int
)

func makeSines() []int {
	return []int{int(fixed.FromFloat(math.Sin(1)))} // want `math.Sin .* \(World.Step → sines at startup → makeSines\)`
}

func init() {
	roots[0] = int(fixed.FromFloat(math.Cbrt(2))) // want `math.Cbrt .* roots at startup`
}

func (w *World) order(f instep.Frame[Input]) {
	for id := range w.Units { // want `^range over the map w.Units goes in random order; .* \(World.Step → World.order\)$`
		w.N = id
	}
	for id := range maps.Keys(w.Units) { // want `maps.Keys yields in random order`
		w.N = id
	}
	_ = slices.Collect(maps.Values(w.Units)) // want `maps.Values`
	_ = reflect.ValueOf(w.Units).MapKeys()   // want `reflect.Value.MapKeys`

	var usedFirst, capped, sortedSometimes []int
	for id := range w.Units { // want `random order`
		usedFirst = append(usedFirst, id)
	}
	w.N = usedFirst[0]
	slices.Sort(usedFirst)
	for id := range w.Units { // want `random order`
		if len(capped) < 3 {
			capped = append(capped, id)
		}
	}
	slices.Sort(capped)
	for id := range w.Units { // want `random order`
		sortedSometimes = append(sortedSometimes, id)
	}
	if w.N > 0 {
		slices.Sort(sortedSometimes)
	}
	for id := range w.Units { // want `random order`
		w.Order = append(w.Order, id)
	}
	w.floats()
	slices.Sort(w.Order)

	for id := range w.Units { // want `random order`
		if len(w.Units) > 10 {
			delete(w.Units, id)
		}
	}
	for id := range w.Units { // want `random order`
		if f.Rand.Bool() {
			delete(w.Units, id)
		}
	}
	for id := range w.Units { // want `random order`
		if w.crowded() {
			delete(w.Units, id)
		}
	}
	for _, target := range w.Units { // want `random order`
		delete(w.Units, target)
	}
	for id := range w.Units { // want `random order`
		delete(w.Units, id)
		break
	}
	var usedInLoop []int
	for range 2 {
		w.Order = append(w.Order, usedInLoop...)
		for id := range w.Units { // want `random order`
			usedInLoop = append(usedInLoop, id)
		}
	}
	slices.Sort(usedInLoop)
	first(w.Units)
}

func (w *World) crowded() bool { return len(w.Units) > 10 }

func first[M ~map[K]V, K comparable, V any](m M) (k K) {
	for k = range m { // want `random order`
	}
	return k
}

func (w *World) floats() {
	x := w.X.Float64()
	x = x*x + 1                     // want `float arithmetic`
	x /= 3                          // want `float arithmetic`
	x++                             // want `float arithmetic`
	w.N = int(x)                    // want `float arithmetic`
	_ = complex(x, x) * 2i          // want `float arithmetic`
	_ = math.Sin(x)                 // want `math.Sin computes in floats`
	_ = rand.New(nil).NormFloat64() // want `rand.Rand.NormFloat64`
}

func (w *World) outside() {
	start := time.Now()            // want `time.Now reads the wall clock`
	_ = time.Since(start)          // want `time.Since`
	time.Sleep(1)                  // want `time.Sleep`
	_ = rand.N(10)                 // want `rand.N gives`
	_ = crand.Text()               // want `rand.Text`
	_ = maphash.MakeSeed()         // want `maphash.MakeSeed`
	_ = uintptr(unsafe.Pointer(w)) // want `memory address`
	_ = unsafe.Pointer(uintptr(unsafe.Pointer(w)) + 8)
	fmt.Println(w.N)             // want `fmt.Println does I/O`
	fmt.Fprintln(os.Stderr, w.N) // want `os.Stderr does I/O`
	log.Print(w.N)               // want `log.Print`
	println(w.N)                 // want `println`
	_ = os.Getenv("HOME")        // want `os.Getenv`
	_ = syscall.Getpid()         // want `syscall.Getpid`
	_ = runtime.NumCPU()         // want `depends on the machine`
	_ = buffers.Get()            // want `sync.Pool.Get`
}

var buffers sync.Pool

func (w *World) concurrency(c chan int) {
	var group sync.WaitGroup
	go func() {}()      // want `a goroutine`
	group.Go(func() {}) // want `sync.WaitGroup.Go`
	c <- 1              // want `channel operation`
	<-c                 // want `channel operation`
	for range c {       // want `channel operation`
	}
	select { // want `select chooses`
	case <-c:
	case c <- 1:
	}
}

// Neither of these is a game.

type Stepper struct{}

func (Stepper) Step(int)         { _ = time.Now() }
func (Stepper) Predict() Stepper { _ = time.Now(); return Stepper{} }
