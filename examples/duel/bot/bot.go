// Package bot plays the duel. A bot is only a source of inputs, like a keyboard:
// it lives outside the game's state, and no other peer needs to run it.
package bot

import (
	"slices"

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

// Bot plays one seat. Like a person it sees late, commits to short plans and
// sometimes misses a chance, so it can be baited and punished. Also like a person,
// it learns to expect a move that its opponent keeps repeating.
type Bot struct {
	level Level
	rand  fixed.Rand
	seen  []sight // the last level.Reaction ticks, newest first

	habit   rules.Move // the opponent's last attack
	repeats int        // and how often in a row it has come
	noticed rules.Action
	alert   bool // it will answer what the opponent is now doing
	bold    bool // and with a counter, not a block

	plan      []step
	answering bool // the plan is such an answer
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

	b.answering = b.answering && len(b.plan) > 0
	if b.alert && !b.answering && (me.Free() || me.Action >= rules.Blocking) && !me.Airborne() {
		if answer := b.answer(me, seen, gap); answer != nil {
			b.plan, b.answering = answer, true
		}
	}
	if len(b.plan) == 0 {
		b.plan = append(b.open(gap), b.pause())
	}

	in := b.plan[0].buttons
	if w.Freeze == 0 {
		b.plan[0].ticks--
		if b.plan[0].ticks <= 0 {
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
	if len(b.seen) > 0 && now.foe.Move != rules.NoMove && now.foe.Move != b.seen[0].foe.Move {
		b.repeats++
		if now.foe.Move != b.habit {
			b.habit, b.repeats = now.foe.Move, 0
		}
	}
	b.seen = slices.Insert(b.seen[:min(len(b.seen), b.level.Reaction)], 0, now)

	seen := b.seen[min(b.lag(), len(b.seen)-1)]
	if action := seen.foe.Action; action != b.noticed && (action == rules.Jumping || action == rules.Attacking) {
		b.alert, b.bold = b.chance(b.level.Skill+10*b.repeats), b.chance(55)
	}
	b.noticed = seen.foe.Action
	return seen
}

// lag returns how many ticks old the bot's view is.
func (b *Bot) lag() int { return max(b.level.Reaction-2*b.repeats, b.level.Reaction/3) }

func (b *Bot) chance(percent int) bool { return b.rand.IntN(100) < percent }
