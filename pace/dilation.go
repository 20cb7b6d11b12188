package pace

import "cmp"

// Dilation holds an input buffer at its target depth by stretching or
// shortening the ticks of whoever fills it. Zero values mean the defaults.
type Dilation struct {
	// Target is how many inputs should wait at the receiver. The default is 2.
	Target float64
	// Gain is the change of the factor for each tick of error. The default is 0.05.
	Gain float64
	// Max is the most that the factor differs from 1. The default is 0.05.
	Max float64
}

// WithDefaults returns d with its zero values replaced.
func (d Dilation) WithDefaults() Dilation {
	return Dilation{Target: cmp.Or(d.Target, 2), Gain: cmp.Or(d.Gain, 0.05), Max: cmp.Or(d.Max, 0.05)}
}

// Factor returns 1 + clamp((depth − Target) · Gain, ±Max), for [Clock.Factor]:
// a sender whose inputs pile up slows down.
func (d Dilation) Factor(depth float64) float64 {
	d = d.WithDefaults()
	return 1 + min(max((depth-d.Target)*d.Gain, -d.Max), d.Max)
}
