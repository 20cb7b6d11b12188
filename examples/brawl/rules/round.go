package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// Phase is a part of a round.
type Phase uint8

// The phases, in their order. The world stands still from KillCam on.
const (
	Countdown Phase = iota
	Fight
	Knockout // the winner is known, and may still run about
	KillCam  // each machine shows the end of the fight again
	Scores
)

// The lengths of the phases.
const (
	CountdownTicks = 3 * count
	KnockoutTicks  = Second
	KillCamTicks   = 4 * Second
	ScoresTicks    = 5 * Second / 2

	count = 2 * Second / 3
)

const (
	// FloodTicks is how long a fight lasts before the sea starts to rise.
	FloodTicks = 40 * Second
	// SeaLevel is the height of the sea until then.
	SeaLevel  = 3 * fixed.Half
	floodRate = fixed.One * 2 / 5 // units a second
)

// Nobody stands for no player, as the winner of a drawn round.
const Nobody instep.Player = -1

// Round is the progress of the match.
type Round struct {
	Number int32 // from 1
	Phase  Phase
	Age    int32 // ticks since the phase began
	Clock  int32 // ticks since the round began
	Sea    fixed.Num

	// These are set when the fight ends.
	Winner  instep.Player
	LastOut instep.Player
	Decided instep.Tick
	Final   bool // the winner has won the match
}

// Count returns the number that the countdown shows.
func (r Round) Count() int { return 3 - int(r.Age)/count }

func (w *World) runRound(f frame) {
	r := &w.Round
	r.Age++
	r.Clock++
	switch {
	case r.Number == 0:
		w.beginRound(f)
	case r.Phase == Countdown && r.Age == CountdownTicks:
		r.Phase, r.Age = Fight, 0
		emit(f, Began, Nobody, fixed.Vec2{})
	case r.Phase == Countdown && r.Age%count == 0:
		emit(f, Counted, Nobody, fixed.Vec2{})
	case r.Phase == Fight:
		w.flood(f)
		w.judge(f)
	case r.Phase == Knockout && r.Age == KnockoutTicks:
		r.Phase, r.Age = KillCam, 0
	case r.Phase == KillCam && r.Age == KillCamTicks:
		r.Phase, r.Age = Scores, 0
		emit(f, Scored, r.Winner, fixed.Vec2{})
	case r.Phase == Scores && r.Final && r.Age == 2*ScoresTicks:
		f.End()
	case r.Phase == Scores && !r.Final && r.Age == ScoresTicks:
		w.beginRound(f)
	}
}

// beginRound clears the arena, and sets it up again.
func (w *World) beginRound(f frame) {
	w.Round = Round{Number: w.Round.Number + 1, Sea: SeaLevel, Winner: Nobody, LastOut: Nobody}
	for body := range w.Physics.Bodies() {
		w.Physics.Remove(body)
	}
	w.placeLifts()
	w.placeCrates()
	w.placeFighters()
	emit(f, Counted, Nobody, fixed.Vec2{})
}

// flood raises the sea in a long fight, so that every round ends.
func (w *World) flood(f frame) {
	if w.Round.Age == FloodTicks {
		emit(f, Flooded, Nobody, fixed.Vec2{})
	}
	if w.Round.Age >= FloodTicks {
		w.Round.Sea += floodRate.Mul(f.DT)
	}
}

// judge ends the fight when one fighter is left, or none.
func (w *World) judge(f frame) {
	r, last := &w.Round, Nobody
	for p := range w.fighting() {
		if last != Nobody {
			return
		}
		last = p
	}
	r.Phase, r.Age, r.Winner, r.Decided = Knockout, 0, last, f.Tick
	if last != Nobody {
		w.Fighters[last].Wins++
		r.Final = w.Fighters[last].Wins >= w.Settings.Wins
	}
}

// lost reports whether a point is in the sea, or far to one side of the map.
func (w *World) lost(pos fixed.Vec2) bool {
	const margin = 8 * fixed.One
	return pos.Y < w.Round.Sea || pos.X < -margin || pos.X > w.Settings.Map.Bounds().Max.X+margin
}

// groundBelow reports whether something dry to stand on lies under a point.
func (w *World) groundBelow(pos fixed.Vec2) bool {
	_, ok := w.Physics.RayCast(pos, fixed.V2(0, min(w.Round.Sea-pos.Y, 0)), physics.Filter{Mask: groundLayer})
	return ok
}
