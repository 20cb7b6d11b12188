// Package allow silences findings.
package allow

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

type World struct{ X fixed.Num }

func (w *World) Step(instep.Frame[int]) {
	_ = time.Now() //instep:allow it is thrown away
	_ = time.Now() // want `time.Now`

	//instep:allow a reason may
	// run on for a line or two
	_ = time.Now()
	_ = time.Now() // want `time.Now`

	_ = time.Now() //instep:allow // want `time.Now` `without a reason`
	_ = time.Now() //instep:allowance is another word // want `time.Now`

	w.X += 1 //instep:allow one step is meant
	dump()   //instep:allow what the line calls is silent too
	profile()
	after()
}

func dump() { println() }

// profile is silent as a whole.
//
//instep:allow the state never sees it
func profile() {
	println(time.Now().Second())
}
func after() { println() } // want `println`
