package desync

import (
	"testing"

	"github.com/instep-netcode/instep"
)

// standard is the standard workload: 64 bytes that Step mixes the inputs into.
type standard struct{ Words [8]uint64 }

var standardSteps int

func (w *standard) Step(f instep.Frame[uint16]) {
	standardSteps++
	for p, input := range f.Inputs {
		word := &w.Words[(int(f.Tick)+p)%len(w.Words)]
		*word = (*word ^ uint64(input) ^ w.Words[p]) * 0x9e3779b97f4a7c15
	}
}

// BenchmarkTest times whole calls of Test. A tick counts once, however many runs
// play it; Steps counts every call of Step.
func BenchmarkTest(b *testing.B) {
	for name, config := range map[string]Config[standard, uint16]{
		"default": {},
		"offline": {NetworkRuns: -1},
	} {
		b.Run(name, func(b *testing.B) {
			standardSteps = 0
			for b.Loop() {
				Test(b, func() *standard { return new(standard) }, config)
			}
			b.ReportMetric(float64(b.N*defaultRuns*defaultTicks)/b.Elapsed().Seconds(), "ticks/s")
			b.ReportMetric(float64(standardSteps)/b.Elapsed().Seconds(), "Steps/s")
		})
	}
}
