package hitbox_test

import (
	"fmt"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
)

func ExampleArena_Cast() {
	head := fixed.Box3At(fixed.V3(0, 2*fixed.One, 0), fixed.V3(fixed.One/4, fixed.One/4, fixed.One/4))
	arena := hitbox.Arena{Bodies: []hitbox.Body{{{Name: "head", Box: head, Multiplier: 2 * fixed.One}}}}

	var history hitbox.History
	for x := range 10 { // seat 1 runs past, a metre a tick
		history.Record(1, hitbox.Pose{Pos: fixed.V3(fixed.Int(x), 0, 20*fixed.One)}, fixed.Ratio(1, 60))
	}

	// Seat 0 aims at where it was six ticks ago.
	shot := hitbox.Shot{Shooter: 0, Origin: fixed.V3(3*fixed.One, 2*fixed.One, 0), Dir: fixed.V3(0, 0, fixed.One)}
	_, ok := arena.Cast(&history, shot)
	fmt.Println("in the present:", ok)

	shot.Lag = 6 * fixed.One
	hit, _ := arena.Cast(&history, shot)
	fmt.Println("rewound:", hit.Victim, hit.Part.Name, hit.Dist, hit.Damage(25*fixed.One))
	// Output:
	// in the present: false
	// rewound: 1 head 19.75 50
}
