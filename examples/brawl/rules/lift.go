package rules

import (
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// LiftHeight is how thick a lift is. Its position is the middle of its top.
const LiftHeight = fixed.One * 2 / 5

func (w *World) placeLifts() {
	for i, lift := range w.Settings.Map.Lifts {
		deck := physics.Box(lift.Width/2, LiftHeight/2).At(fixed.V2(0, -LiftHeight/2))
		deck.OneWay, deck.Friction = fixed.V2(0, fixed.One), fixed.One
		w.Lifts[i] = w.Physics.Add(physics.BodyDef{Kind: physics.Kinematic, Pos: lift.Start}, deck)
	}
}

// steerLifts moves the lifts by their velocity, so that they carry what stands on them.
func (w *World) steerLifts(f frame) {
	seconds := fixed.Ratio(int(w.Round.Clock), Second)
	for i, lift := range w.Settings.Map.Lifts {
		w.Physics.Steer(w.Lifts[i], liftAt(lift, seconds), 0, f.DT)
	}
}

func liftAt(lift level.Lift, seconds fixed.Num) fixed.Vec2 {
	share := (fixed.One - fixed.Cos(seconds.Div(lift.Seconds).Mul(2*fixed.Pi))) / 2
	return lift.Start.Add(lift.Travel.Mul(share))
}
