// Package cputime times benchmarks whose steps are too long to fall between the
// interruptions of a busy machine.
package cputime

import "testing"

// Loop runs a benchmark's loop. Where the system tells the process's CPU time,
// that is reported as ns/op, in place of the time on the clock.
func Loop(b *testing.B, step func()) {
	start := Used()
	for b.Loop() {
		step()
	}
	if spent := Used() - start; spent > 0 {
		b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
	}
}
