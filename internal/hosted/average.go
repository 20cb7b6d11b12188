package hosted

import "time"

// Average follows a measurement that is taken with each Update of the host. Host and client
// use the same one, so that they agree on which moment the client is drawing.
type Average struct {
	Value   float64 // in ticks
	samples int
}

// Add takes a sample. One far from the rest is a change, not noise, and starts anew.
func (a *Average) Add(sample float64, far float64) {
	const memory = 10
	if off := sample - a.Value; off > far || off < -far {
		a.samples = 0
	}
	a.samples = min(a.samples+1, memory)
	a.Value += (sample - a.Value) / float64(a.samples)
}

// Known reports whether there has been a sample.
func (a *Average) Known() bool { return a.samples > 0 }

// Jolt is how far, in time, a sample may lie from an Average and still be noise.
const Jolt = 100 * time.Millisecond
