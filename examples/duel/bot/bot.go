// Package bot plays the duel. A bot is only a source of inputs, like a keyboard:
// it lives outside the game's state, and no other peer needs to run it.
package bot

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
)

// Level is how well a bot plays.
type Level struct {
	Reaction int // ticks before it sees what its opponent does
	Skill    int // percent of chances that it notices, and of combos that it completes
	Dither   int // the most ticks that it idles between plans
}

// The usual levels.
var (
	Easy   = Level{Reaction: 24, Skill: 30, Dither: 40}
	Normal = Level{Reaction: 14, Skill: 60, Dither: 14}
	Hard   = Level{Reaction: 7, Skill: 90, Dither: 4}
)

// Bot plays one seat. Like a person it sees late, commits to short plans, and
// sometimes misses a chance, so it can be baited and punished.
type Bot struct {
	level Level
	rand  fixed.Rand
	seen  []sight // the last level.Reaction ticks, oldest first
	plan  []step
	alert bool // whether it will answer what the opponent is now doing
}

// sight is the opponent at one tick.
type sight struct {
	foe  rules.Fighter
	ball rules.Fireball
}

// step is buttons held for some ticks. Right stands for forward.
type step struct {
	buttons rules.Input
	ticks   int
}

// New returns a bot. The same seed against the same play gives the same inputs.
func New(level Level, seed uint64) *Bot { return &Bot{level: level, rand: fixed.NewRand(seed)} }

// Input returns the buttons of seat p. Call it once per tick.
func (b *Bot) Input(w *rules.World, p instep.Player) rules.Input {
	if w.Phase != rules.Fight {
		b.seen, b.plan = nil, nil
		return rules.Input{}
	}
	me := &w.Fighters[p]
	seen := b.look(sight{w.Fighters[1-p], w.Fireballs[1-p]})
	gap := fixed.Abs(w.Fighters[1-p].Pos.X - me.Pos.X).Int()

	if b.alert && me.Free() && !me.Airborne() {
		if answer := b.answer(me, seen, gap); answer != nil {
			b.plan, b.alert = answer, false
		}
	}
	if len(b.plan) == 0 {
		b.plan = append(b.open(gap), b.pause())
	}

	in := b.plan[0].buttons
	if w.Freeze == 0 {
		if b.plan[0].ticks--; b.plan[0].ticks <= 0 {
			b.plan = b.plan[1:]
		}
	}
	if me.Facing < 0 {
		in.Left, in.Right = in.Right, in.Left
	}
	return in
}

// look notes the present, and returns what the bot has had time to take in.
func (b *Bot) look(now sight) sight {
	b.seen = append(b.seen, now)
	if len(b.seen) > b.level.Reaction+1 {
		was, is := b.seen[0].foe, b.seen[1].foe
		b.seen = b.seen[1:]
		if is.Action != was.Action && is.Action >= rules.Jumping {
			b.alert = b.chance(b.level.Skill)
		}
	}
	return b.seen[0]
}

func (b *Bot) chance(percent int) bool { return b.rand.IntN(100) < percent }
