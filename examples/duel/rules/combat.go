package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	fireballSpeed = 34 * fixed.One / 10
	edge          = Wall - halfWidth // the furthest that a fighter's Pos goes
)

// Fireball is a projectile. Each player has one at a time.
type Fireball struct {
	Live   bool
	Pos    fixed.Vec2
	Facing int
}

// Hitbox returns where the fireball strikes, if it is in flight.
func (b *Fireball) Hitbox() (fixed.Box, bool) {
	return place(attacks[Cast].Hitbox, b.Pos, b.Facing), b.Live
}

// separate keeps the fighters on the stage and out of each other.
func (w *World) separate() {
	const clearance = 36 * fixed.One // from this height, one passes over the other
	left, right := &w.Fighters[0], &w.Fighters[1]
	if left.Pos.X > right.Pos.X || left.Pos.X == right.Pos.X && left.Facing < right.Facing {
		left, right = right, left
	}
	left.Pos.X = fixed.Clamp(left.Pos.X, -edge, edge)
	right.Pos.X = fixed.Clamp(right.Pos.X, -edge, edge)
	if right.Pos.X-left.Pos.X < 2*halfWidth && fixed.Abs(left.Pos.Y-right.Pos.Y) < clearance {
		middle := fixed.Clamp((left.Pos.X+right.Pos.X)/2, -edge+halfWidth, edge-halfWidth)
		left.Pos.X, right.Pos.X = middle-halfWidth, middle+halfWidth
	}
}

func (w *World) flyFireballs(f instep.Frame[Input]) {
	for p := range w.Fireballs {
		ball, caster := &w.Fireballs[p], &w.Fighters[p]
		switch {
		case ball.Live:
			ball.Pos.X += fireballSpeed * fixed.Num(ball.Facing)
			ball.Live = fixed.Abs(ball.Pos.X) < Wall+halfWidth
		case caster.Action == Attacking && caster.Move == Cast && caster.Age == attacks[Cast].Startup:
			hands := fixed.Vec2{X: caster.forward(24 * fixed.One), Y: 36 * fixed.One}
			*ball = Fireball{Live: true, Pos: caster.Pos.Add(hands), Facing: caster.Facing}
		}
	}
	first, firstLive := w.Fireballs[0].Hitbox()
	second, secondLive := w.Fireballs[1].Hitbox()
	if firstLive && secondLive && first.Overlaps(second) {
		w.Fireballs[0].Live, w.Fireballs[1].Live = false, false
		instep.Emit(f, Clash{})
	}
}

// exchangeBlows finds both players' hits before it applies either, so that
// attacks on the same tick trade.
func (w *World) exchangeBlows(f instep.Frame[Input]) {
	moves := [2]Move{w.connect(0), w.connect(1)}
	for p, move := range moves {
		if move == NoMove {
			continue
		}
		attacker, victim := &w.Fighters[p], &w.Fighters[1-p]
		attack, direction := move.Attack(), attacker.Facing
		if move == Cast {
			direction = w.Fireballs[p].Facing
		}
		blocked := victim.blocks(attack.Guard)
		victim.suffer(attack, direction, blocked)
		if move != Cast && moves[1-p] == NoMove && fixed.Abs(victim.Pos.X) == edge && !attacker.Airborne() {
			attacker.Vel.X = attacker.forward(-attack.Knockback.X) // the wall pushes back
		}
		w.Freeze = max(w.Freeze, 3+attack.Damage/3)
		instep.Emit(f, Hit{instep.Player(1 - p), move, blocked})
	}
}

// connect returns the move with which p strikes in this tick, and uses it up.
func (w *World) connect(p instep.Player) Move {
	attacker, victim, ball := &w.Fighters[p], &w.Fighters[1-p], &w.Fireballs[p]
	body, exposed := victim.Hurtbox()
	if !exposed {
		return NoMove
	}
	if hit, ok := attacker.Hitbox(); ok && hit.Overlaps(body) && (attacker.Move != Throw || victim.throwable()) {
		attacker.Connected = true
		return attacker.Move
	}
	if hit, ok := ball.Hitbox(); ok && hit.Overlaps(body) {
		ball.Live = false
		return Cast
	}
	return NoMove
}

func (f *Fighter) blocks(guard Guard) bool {
	if f.Airborne() || f.lean() >= 0 || !f.Free() && f.Action != Blocking {
		return false
	}
	return guard == Mid || guard == Low && f.Held.Down || guard == Overhead && !f.Held.Down
}

func (f *Fighter) suffer(attack Attack, direction int, blocked bool) {
	airborne := f.Airborne()
	f.Move = NoMove
	f.Vel = fixed.Vec2{X: attack.Knockback.X * fixed.Num(direction)}
	if blocked {
		f.Health = max(f.Health-attack.Chip, min(f.Health, 1)) // a block never loses the round
		f.Stun = attack.BlockStun
		f.begin(Blocking)
		return
	}
	// Each further hit of a combo does a tenth less, down to half.
	f.Health = max(f.Health-attack.Damage*max(10-f.Combo, 5)/10, 0)
	f.Combo++
	f.Stun = attack.HitStun
	f.begin(Reeling)
	if airborne || attack.Knockback.Y > 0 || f.Health == 0 {
		f.Vel.Y = max(attack.Knockback.Y, 3*fixed.One)
		f.begin(Falling)
	}
}
