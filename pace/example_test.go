package pace_test

import (
	"fmt"
	"time"

	"github.com/instep-netcode/instep/pace"
)

func ExampleClock() {
	clock := pace.Clock{Rate: 10}
	now := time.Unix(0, 0)
	clock.Advance(now)
	for range 4 {
		now = now.Add(40 * time.Millisecond)
		ticks := clock.Advance(now)
		fmt.Printf("run %d, draw at %.1f\n", ticks, clock.Alpha())
	}
	// Output:
	// run 0, draw at 0.9
	// run 1, draw at 0.3
	// run 0, draw at 0.7
	// run 1, draw at 0.1
}

func ExampleDilation() {
	var d pace.Dilation
	fmt.Printf("%.3f %.3f %.3f %.3f\n", d.Factor(0), d.Factor(2), d.Factor(2.5), d.Factor(9))
	// Output: 0.950 1.000 1.025 1.050
}

func ExampleSmooth() {
	for _, hz := range []int{30, 144} {
		camera, goal := 0.0, 100.0
		for range hz {
			camera += (goal - camera) * pace.Smooth(0.05, time.Second/time.Duration(hz))
		}
		fmt.Printf("%d Hz: %.2f\n", hz, camera)
	}
	// Output:
	// 30 Hz: 95.39
	// 144 Hz: 95.39
}

func ExampleBlend() {
	const dt = time.Second / 60
	x := pace.Blend{Keep: 0.5}
	fmt.Printf("%.1f", x.At(1, 0, 0, 1, dt))
	for tick := range int64(4) { // a rollback has moved it to 8
		fmt.Printf(" %.1f", x.At(2+tick, 8, 8, 1, dt))
	}
	// Output: 0.0 0.0 4.0 6.0 7.0
}
