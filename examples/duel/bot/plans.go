package bot

import "github.com/instep-netcode/instep/examples/duel/rules"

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

// answer returns a reply to what the opponent was seen doing, or nil if it calls
// for none. A reply of one tick is thought over again at the next.
func (b *Bot) answer(me *rules.Fighter, seen sight, gap int) []step {
	foe, attack := seen.foe, seen.foe.Move.Attack()
	age := foe.Age + b.lag() // of its action by now
	attacking := foe.Action == rules.Attacking && age < attack.Ticks()
	casting := attacking && foe.Move == rules.Cast && !seen.ball.Live && foe.Age < attack.Startup
	ballGap := (seen.ball.Pos.X-me.Pos.X).Int()*me.Facing - 7*b.lag()/2

	switch {
	case foe.Airborne() && (foe.Action == rules.Jumping || foe.Move == rules.JumpKick) && gap < jumpRange:
		if b.bold && gap < jabRange+4 && me.Free() {
			return []step{{uppercut, 2}, {rest, 30}}
		}
		if b.bold && gap >= jabRange+4 {
			return []step{{rest, 1}}
		}
		return []step{{guard, 1}}
	case b.bold && me.Free() && (casting && gap < jumpRange+15 && gap > kickRange || seen.ball.Live && ballGap > 45 && ballGap < 70):
		return b.jumpIn()
	case seen.ball.Live && ballGap >= 45:
		return []step{{advance, 1}}
	case seen.ball.Live && ballGap > -20, casting:
		return []step{{guardLow, 1}}
	case !attacking || gap > kickRange+10:
		return nil
	case age < attack.Startup+attack.Active:
		return []step{{guardLow, 1}}
	case attack.Ticks()-age > 8 && gap < kickRange && me.Free() && !foe.Airborne():
		return b.combo(gap) // it missed or was blocked, and has yet to recover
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
