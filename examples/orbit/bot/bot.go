// Package bot plays orbit. A bot is only a source of inputs, like a keyboard: it
// lives outside the game's state, and no other peer needs to run it.
package bot

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// thinkEvery is the ticks for which a bot holds its buttons, as a person would.
	thinkEvery = 6

	fightingRange = 300 * fixed.One
	firingRange   = 560 * fixed.One
	berth         = 90 * fixed.One // that it gives the planet and the moons
	overheated    = fixed.One * 9 / 10
	aimError      = fixed.One / 5 // radians, either way
)

// Bot flies one ship: at the nearest enemy, and round whatever is in the way.
type Bot struct {
	rand    fixed.Rand
	held    rules.Input
	wait    int
	fleeing bool // to make room for another pass
}

// New returns a bot. The same seed against the same play gives the same inputs.
func New(seed uint64) *Bot { return &Bot{rand: fixed.NewRand(seed)} }

// Input returns the buttons of seat p. Call it once per tick.
func (b *Bot) Input(w *rules.World, p instep.Player) rules.Input {
	b.wait--
	if b.wait <= 0 {
		b.held, b.wait = b.think(w, w.Ship(p)), thinkEvery
	}
	return b.held
}

func (b *Bot) think(w *rules.World, me *rules.Ship) rules.Input {
	ahead := me.Pos.Add(me.Vel.Mul(fixed.Half))
	for _, body := range w.Bodies() {
		if ahead.Dist(body.Center) < body.Radius+berth {
			in, off := turn(me, me.Pos.Sub(body.Center).Angle())
			in.Thrust, in.Brake = off < fixed.One, off >= fixed.One
			return in
		}
	}
	prey := nearest(w, me)
	if prey == nil {
		in, off := turn(me, me.Pos.Perp().Angle())
		in.Thrust = off < fixed.Half
		return in
	}
	distance := prey.Pos.Dist(me.Pos)
	b.fleeing = distance < fightingRange/2 || me.Heat > overheated || b.fleeing && distance < fightingRange && me.Heat > overheated/3
	if b.fleeing {
		in, off := turn(me, me.Pos.Sub(prey.Pos).Angle()+fixed.Half)
		in.Thrust = off < 2*fixed.One
		return in
	}
	lead := prey.Vel.Sub(me.Vel).Mul(distance.Div(rules.ShotSpeed))
	in, off := turn(me, prey.Pos.Add(lead).Sub(me.Pos).Angle()+b.rand.Range(-aimError, aimError))
	in.Thrust = off < fixed.One && (distance > fightingRange || b.rand.IntN(6) == 0)
	in.Fire = off < fixed.One/4 && distance < firingRange
	return in
}

// turn steers towards a heading, and returns how far off that is.
func turn(me *rules.Ship, heading fixed.Num) (rules.Input, fixed.Num) {
	const enough = fixed.One / 5 // half of what it turns between two thoughts
	off := fixed.AngleDiff(me.Angle, heading)
	return rules.Input{Left: off < -enough, Right: off > enough}, fixed.Abs(off)
}

func nearest(w *rules.World, me *rules.Ship) *rules.Ship {
	var found *rules.Ship
	for i := range instep.Player(rules.MaxCrowd) {
		s := w.Ship(i)
		if s != me && s.Alive() && (found == nil || s.Pos.DistSq(me.Pos) < found.Pos.DistSq(me.Pos)) {
			found = s
		}
	}
	return found
}
