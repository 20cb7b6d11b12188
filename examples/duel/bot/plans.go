package bot

import (
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
)

var (
	rest     = rules.Input{}
	advance  = rules.Input{Right: true}
	guard    = rules.Input{Left: true}
	guardLow = rules.Input{Left: true, Down: true}
	leap     = rules.Input{Right: true, Up: true}
	jab      = rules.Input{Punch: true}
	lowJab   = rules.Input{Down: true, Punch: true}
	throw    = rules.Input{Right: true, Punch: true}
	kick     = rules.Input{Kick: true}
	sweep    = rules.Input{Down: true, Kick: true}
	cast     = rules.Input{Special: true}
	uppercut = rules.Input{Down: true, Special: true}
)

// The gaps between the fighters from which moves connect.
const (
	jabRange  = 38
	kickRange = 52
	jumpRange = 105
)

// answer returns a reply to what the opponent was seen doing, or nil if there is
// nothing to reply to yet.
func (b *Bot) answer(me *rules.Fighter, seen sight, gap int) []step {
	foe, attack := seen.foe, seen.foe.Move.Attack()
	attacking := foe.Action == rules.Attacking
	opening := attack.Ticks() - foe.Age - b.level.Reaction
	switch {
	case seen.ball.Live && fixed.Abs(seen.ball.Pos.X-me.Pos.X).Int() < 70+3*b.level.Reaction:
		if b.chance(50) {
			return b.jumpIn()
		}
		return []step{{guardLow, 28}}
	case foe.Action == rules.Jumping && gap < kickRange:
		if b.chance(60) {
			return []step{{uppercut, 2}, {rest, 30}}
		}
		return []step{{guard, 24}}
	case attacking && foe.Age+b.level.Reaction >= attack.Startup+attack.Active && opening > 8 && gap < kickRange:
		return b.combo(gap)
	case attacking && foe.Move != rules.Cast && gap < kickRange+10:
		if attack.Guard == rules.Overhead {
			return []step{{guard, 16}}
		}
		return []step{{guardLow, 16}}
	}
	return nil
}

// open returns a plan of the bot's own for this distance.
func (b *Bot) open(gap int) []step {
	roll := b.rand.IntN(100)
	switch {
	case gap < jabRange && roll < 20:
		return []step{{advance, 7}, {throw, 2}, {rest, 20}}
	case gap < jabRange && roll < 35:
		return []step{{lowJab, 2}, {guardLow, 13}, {sweep, 2}, {guardLow, 24}}
	case gap < kickRange && roll < 65:
		return b.combo(gap)
	case gap < kickRange && roll < 80:
		return []step{{sweep, 2}, {guardLow, 28}}
	case gap < kickRange:
		return []step{{guard, b.rand.IntRange(10, 26)}}
	case roll < 22:
		return []step{{cast, 2}, {rest, 34}}
	case gap < jumpRange && roll < 45:
		return b.jumpIn()
	}
	return []step{{advance, min(gap-jabRange, 50) / 2}}
}

// combo strikes, and with enough skill cancels each move into a stronger one.
func (b *Bot) combo(gap int) []step {
	var plan []step
	if gap < jabRange {
		plan = append(plan, step{jab, 2}, step{rest, 3})
	}
	plan = append(plan, step{kick, 2}, step{rest, 8})
	if b.chance(b.level.Skill) {
		plan = append(plan, step{cast, 2})
	}
	return append(plan, step{guard, 16})
}

func (b *Bot) jumpIn() []step {
	return append([]step{{leap, 3}, {rest, 20}, {kick, 2}, {rest, 13}}, b.combo(0)...)
}

// pause is the hesitation between plans, with the guard up if the bot thinks of it.
func (b *Bot) pause() step {
	ticks := 1 + b.rand.IntN(b.level.Dither)
	if b.chance(b.level.Skill) {
		return step{guardLow, ticks}
	}
	return step{rest, ticks}
}
