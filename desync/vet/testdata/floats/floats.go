// Package floats has a game that opts into floats, beside one that does not.
package floats

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/vet/testdata/vec"
	"github.com/instep-netcode/instep/state"
)

type Body struct {
	X, V float64    `instep:"float"`
	Far  vec.Meters `instep:"float"`
}

type World struct {
	Bodies state.Pool[Body]
	N      int32
	Shade  uint8
}

func (w *World) Step(instep.Frame[int8]) {
	for b := range w.Bodies.Values() {
		b.products(0.1)
		b.exact(0.1)
		w.conversions(b.X)
		b.X = math.Sin(b.X) + sines[0]           // want `^math.Sin is not exact`
		b.V = real(complex(b.X, b.V) * (1 + 1i)) // want `complex product`
		b.X = lerp(b.X, b.V, 0.3)
	}
	w.N = lerp(w.N, 2, 3)
}

var sines = []float64{math.Cos(1)} // want `math.Cos is not exact.* at startup`

func lerp[T int32 | float64](a, b, t T) T { return a + (b-a)*t } // want `write T\(\(b - a\) \* t\)`

func (b *Body) products(dt float64) {
	b.X += b.V * dt             // want `^b.V \* dt may be fused with a sum, .*; write float64\(b.V \* dt\) \(World.Step → Body.products\)$`
	b.X = b.V*dt*dt - (dt * dt) // want `^b.V \* dt \* dt may` `^dt \* dt may`
	b.X = b.V*dt + b.V*dt       // want `b.V \* dt`
	b.V *= 0.99                 // want `b.V \*= 0.99 may be fused`
	b.V *= 1 - dt*dt            // want `\*= 1 - dt \* dt may` `^dt \* dt`
	b.X -= b.X / 2              // want `b.X / 2 may be fused`
	b.Far += b.Far * 0.3        // want `write vec.Meters\(`
	later := b.V * dt           // want `may be fused`
	b.X = -later + 1
	b.X = math.Dim(b.V*dt, 1) // want `may be fused`
}

func (b *Body) exact(dt float64) {
	b.X += float64(b.V*dt) - b.V/dt + b.V/3 + 2*b.V + 0.1*0.3
	b.V = math.Sqrt(b.V*dt) + math.Floor(b.X) + math.Abs(b.X) + math.FMA(b.X, dt, 1) + min(b.V*dt, 1)
	squared := b.X * b.X
	if squared > b.V*b.V {
		b.V = squared / dt
	}
	b.X = vec.Vec{X: b.X}.Add(vec.Vec{}).Dot(vec.Vec{})
}

func (w *World) conversions(x float64) {
	w.N = int32(x)                                      // want `^int32\(x\) differs between CPUs if the float is out of range`
	w.N = int32(min(x, 5))                              // want `out of range`
	w.Shade = uint8(min(max(x, -1), 255))               // want `out of range`
	w.N = int32(int(min(max(x, 0), 1e10)))              // want `out of range`
	w.N = int32(min(max(float32(x), 0), math.MaxInt32)) // want `out of range`
	w.N = int32(math.Floor(min(max(x, -1e9), 1e9)))
	w.Shade = uint8(math.Max(0, math.Min(x, 1)) * 255)
	w.N = int32(math.Mod(x, 360)) + int32(float64(w.Shade)/3)
}

// Plain has a float only where it is not saved, so any arithmetic is reported.
type Plain struct {
	N     int
	cache Body `instep:"-"`
}

func (w *Plain) Step(instep.Frame[int8]) {
	w.cache.X += w.cache.V * 0.3 // want `^float arithmetic`
}
