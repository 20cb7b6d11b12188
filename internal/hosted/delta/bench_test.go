package delta_test

import (
	"slices"
	"testing"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted/delta"
)

// BenchmarkDelta times a world of 200 KB.
func BenchmarkDelta(b *testing.B) {
	for _, c := range []struct {
		name string
		make func(*world, dice)
	}{
		{"still", func(*world, dice) {}},
		{"spark", func(w *world, d dice) { w.Sparks = append(w.Sparks, d.Uint32()) }},
		{"moving", func(w *world, _ dice) { move(w.Units) }},
		{"dying", func(w *world, _ dice) {
			move(w.Units)
			w.Units = slices.DeleteFunc(w.Units, func(u unit) bool { return u.ID%20 == 0 })
		}},
		{"all-new", func(w *world, d dice) { *w = *d.world() }},
	} {
		d := newDice(1)
		w := d.world()
		differ, base, next := encodings(b, w, func() { c.make(w, d) })
		patch := differ.Diff(nil, base, next)
		run := func(name string, work func(buf []byte) []byte) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				buf := work(nil)
				b.SetBytes(int64(len(next)))
				b.ReportAllocs()
				for b.Loop() {
					buf = work(buf[:0])
				}
				b.ReportMetric(float64(len(buf)), "bytes")
			})
		}
		run("diff", func(buf []byte) []byte { return differ.Diff(buf, base, next) })
		run("apply", func(buf []byte) []byte {
			buf, _ = delta.Apply(buf, base, patch, instep.MaxState)
			return buf
		})
	}
}
