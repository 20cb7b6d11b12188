package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Cue is the effect for all that is heard, or seen as sparks.
type Cue struct {
	Kind   CueKind
	Player instep.Player // or Nobody
	// At is rounded to half a unit, so that a rollback which moves a hit a little does not fire it again.
	At fixed.Vec2
}

// CueKind says what happened.
type CueKind uint8

// The kinds of cue.
const (
	Counted CueKind = iota // the countdown shows a new number
	Began                  // the fight
	Flooded                // the sea starts to rise
	Scored                 // the scores show
	Jumped
	Landed
	Dashed
	Swung
	Stomped
	Hit
	Smashed // a hard hit
	Sank    // a fighter is out
	Lifted
	Knocked // a crate, against something
	Broke
	Plopped // a crate, into the sea
	Exploded

	// CueKinds is how many kinds there are.
	CueKinds
)

func emit(f frame, kind CueKind, p instep.Player, at fixed.Vec2) {
	instep.Emit(f, Cue{kind, p, fixed.V2(fixed.Round(2*at.X)/2, fixed.Round(2*at.Y)/2)})
}
