package physics_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/scenes"
	"github.com/instep-netcode/instep/state"
)

func BenchmarkStep(b *testing.B) {
	for _, scene := range []struct {
		name   string
		things []scenes.Thing
	}{
		{"pyramid", scenes.Pyramids(1)},
		{"pile", scenes.Pile(40, 25)},
	} {
		b.Run(scene.name, func(b *testing.B) {
			clock := scenes.NewClock(180)
			for b.Loop() {
				w := physics.World{NoSleep: true}
				scenes.Build(&w, scene.things)
				clock.Run(func() { w.Step(dt) })
			}
			b.ReportMetric(clock.PerStep(), "ns/step")
		})
	}
}

// BenchmarkScale runs a scene ten times, by turns with the tenths of one run of a scene ten times
// its size. It compares sums, because the least of short times is luckier than that of long ones.
func BenchmarkScale(b *testing.B) {
	const steps, factor = 180, 10
	timed := func(w *physics.World, steps int) time.Duration {
		return scenes.Time(func() {
			for range steps {
				w.Step(dt)
			}
		})
	}
	for _, scene := range []struct {
		name         string
		small, large []scenes.Thing
	}{
		{"pyramid", scenes.Pyramids(1), scenes.Pyramids(factor)},
		{"pile", scenes.Pile(40, 25), scenes.Pile(40*factor, 25)},
	} {
		b.Run(scene.name, func(b *testing.B) {
			var smallTime, largeTime time.Duration
			for b.Loop() {
				large, _ := settled(scene.large, true, 0)
				for range factor {
					small, _ := settled(scene.small, true, 0)
					smallTime += timed(small, steps)
					largeTime += timed(large, steps/factor)
				}
			}
			b.ReportMetric(float64(smallTime)/float64(b.N*steps*factor), "ns/small-step")
			b.ReportMetric(float64(largeTime)/float64(b.N*steps), "ns/large-step")
		})
	}
}

// settled returns a world after it has run for some seconds.
func settled(things []scenes.Thing, noSleep bool, seconds int) (*physics.World, []physics.BodyID) {
	w := &physics.World{NoSleep: noSleep}
	ids := scenes.Build(w, things)
	for range 60 * seconds {
		w.Step(dt)
	}
	return w, ids
}

// reportLeast times each call by itself, so that a busy machine shows little.
func reportLeast(b *testing.B, f func()) {
	least := time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		f()
		least = min(least, time.Since(start))
	}
	b.ReportMetric(float64(least), "ns/op")
}

// BenchmarkSleepers keeps one pyramid awake, beside others that sleep.
func BenchmarkSleepers(b *testing.B) {
	for _, asleep := range []int{0, 10} {
		b.Run(fmt.Sprint("pyramids=", asleep), func(b *testing.B) {
			w, ids := settled(scenes.Pyramids(1+asleep), false, 3)
			require.False(b, slices.ContainsFunc(ids, w.Awake))
			def := w.Def(ids[1])
			def.NoSleep = true
			w.SetDef(ids[1], def)
			reportLeast(b, func() { w.Step(dt) })
		})
	}
}

func BenchmarkSave(b *testing.B) {
	for name, things := range map[string][]scenes.Thing{"pyramid": scenes.Pyramids(1), "pile": scenes.Pile(40, 25)} {
		w, _ := settled(things, true, 4)
		live, err := state.Of(w)
		require.NoError(b, err)
		saved := live.New()
		b.Run(name+"/save", func(b *testing.B) {
			reportLeast(b, func() { saved.CopyFrom(live) })
			b.ReportMetric(float64(len(live.Append(nil))), "bytes")
		})
		b.Run(name+"/hash", func(b *testing.B) { reportLeast(b, func() { live.Hash() }) })
	}
}

// BenchmarkRollback restores 200 bodies that are tumbling into a pile, and steps and saves 8 times.
func BenchmarkRollback(b *testing.B) {
	w, _ := settled(scenes.Pile(20, 10), true, 1)
	live, err := state.Of(w)
	require.NoError(b, err)
	var saved [9]state.Value
	for i := range saved {
		saved[i] = live.New()
		saved[i].CopyFrom(live)
	}
	name := "native"
	if runtime.GOARCH == "wasm" {
		name = "wasm"
	}
	b.Run(name, func(b *testing.B) {
		reportLeast(b, func() {
			live.CopyFrom(saved[0])
			for _, slot := range saved[1:] {
				w.Step(dt)
				slot.CopyFrom(live)
			}
		})
	})
}

func BenchmarkQuery(b *testing.B) {
	w, _ := settled(scenes.Pile(40, 25), false, 3)
	b.Run("ray", func(b *testing.B) {
		reportLeast(b, func() { w.RayCast(v(-10, 35), v(15, -30), physics.Filter{}) })
	})
	b.Run("overlap", func(b *testing.B) {
		var parts []physics.Part
		shape := disc(1).At(v(0, 10))
		reportLeast(b, func() { parts = w.Overlap(parts[:0], shape, physics.Filter{}) })
	})
}

func BenchmarkMover(b *testing.B) {
	w := physics.World{Gravity: v(0, -10)}
	level, err := physics.NewLevel(must(physics.Tiles(500, 100, fixed.One, func(x, y int) physics.Tile {
		if y == 0 || y%4 == 0 && x%5 < 3 {
			return physics.Solid
		}
		return physics.Empty
	})))
	require.NoError(b, err)
	w.SetLevel(level)
	m := w.AddMover(v(100, 2), capsule(0.5, 0.4))
	m.Vel = v(0, -100)
	w.Move(&m, dt)
	speed := n(5)
	reportLeast(b, func() {
		speed = -speed
		m.Vel = fixed.V2(speed, -fixed.One)
		w.Move(&m, dt)
	})
	require.True(b, m.Grounded)
}
