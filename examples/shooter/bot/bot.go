// Package bot plays the shooter. A bot is only a source of inputs, like a keyboard:
// it lives outside the game's state, and no other peer needs to run it.
package bot

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/fixed"
)

const (
	fightingRange = 320 * fixed.One
	feeler        = 70 * fixed.One // how far ahead it looks for walls
	turnPerTick   = fixed.One / 9  // radians
	aimError      = fixed.One / 7  // radians, either way
	reaction      = 24             // ticks from seeing an enemy to firing
)

// Bot drives one robot: it closes in, circles its enemy, and fetches a kit when hurt.
type Bot struct {
	rand    fixed.Rand
	way     fixed.Vec2
	side    fixed.Num // 1 or -1: the way that it circles
	aim     fixed.Num
	wobble  fixed.Num
	wait    int // ticks until it thinks again
	watched int // ticks for which an enemy has been in sight
}

// New returns a bot. The same seed against the same play gives the same inputs.
func New(seed uint64) *Bot { return &Bot{rand: fixed.NewRand(seed), side: fixed.One} }

// Input returns the input of seat p. Call it once per tick, with the world as that
// seat sees it.
func (b *Bot) Input(w *rules.World, p instep.Player) rules.Input {
	me := &w.Robots[p]
	prey, visible := choose(w, me)
	if prey == nil || !me.Alive() {
		b.aim = me.Angle
		return rules.Input{Aim: rules.Toward(fixed.Polar(fixed.One, b.aim))}
	}
	b.wait--
	if b.wait <= 0 {
		b.think(w, me, prey, visible)
	}
	b.watched++
	if !visible {
		b.watched = 0
	}
	target := prey.Pos.Sub(me.Pos).Angle() + b.wobble
	b.aim = fixed.TurnToward(b.aim, target, turnPerTick)
	ready := b.watched > reaction && fixed.Abs(fixed.AngleDiff(b.aim, target)) < aimError
	const tilt = fixed.One * 3 / 8
	return rules.Input{
		Left: b.way.X < -tilt, Right: b.way.X > tilt, Up: b.way.Y < -tilt, Down: b.way.Y > tilt,
		Aim:  rules.Toward(fixed.Polar(fixed.One, b.aim)),
		Fire: ready, Rocket: ready && b.rand.IntN(120) == 0, Dash: visible && b.rand.IntN(200) == 0,
	}
}

func (b *Bot) think(w *rules.World, me, prey *rules.Robot, visible bool) {
	b.wait, b.wobble = b.rand.IntRange(8, 16), b.rand.Range(-aimError, aimError)
	if b.rand.IntN(8) == 0 {
		b.side = -b.side
	}
	way := prey.Pos.Sub(me.Pos)
	if visible {
		way = way.WithLen(way.Len() - fightingRange).Add(way.Perp().WithLen(fightingRange.Mul(b.side) / 2))
	}
	for i, kit := range rules.KitSpots {
		if me.Health <= rules.Health/2 && w.Kits[i] == 0 && !rules.Blocked(me.Pos, kit) {
			way = kit.Sub(me.Pos)
		}
	}
	b.way = way.Normalize()
	for range 7 {
		if !rules.Blocked(me.Pos, me.Pos.Add(b.way.Mul(feeler))) {
			break
		}
		b.way = b.way.Rotate(b.side.Mul(fixed.Pi / 4))
	}
}

// choose returns the nearest enemy in sight, or failing that the nearest.
func choose(w *rules.World, me *rules.Robot) (prey *rules.Robot, visible bool) {
	for i := range w.Robots {
		r := &w.Robots[i]
		if r == me || !r.Alive() {
			continue
		}
		seen := !rules.Blocked(me.Pos, r.Pos)
		if prey == nil || seen && !visible || seen == visible && r.Pos.DistSq(me.Pos) < prey.Pos.DistSq(me.Pos) {
			prey, visible = r, seen
		}
	}
	return prey, visible
}
