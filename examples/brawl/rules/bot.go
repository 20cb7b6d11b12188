package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Skill is how well bots play.
type Skill uint8

// The skills.
const (
	Easy Skill = iota
	Normal
	Hard
)

func (s Skill) String() string { return [...]string{"easy", "normal", "hard"}[min(s, Hard)] }

// reaction is about how many ticks pass between two of a bot's decisions.
func (s Skill) reaction() int { return [...]int{30, 15, 6}[min(s, Hard)] }

// Bot plays a fighter with the buttons that a player has. The bots of empty seats are
// part of the state and run inside Step, so no peer is in charge of them and they cost no packets.
type Bot struct {
	Wait int32 // ticks until it next decides
	Run  Input // Left, Right or neither, until then
}

// Play returns a fighter's next input. It changes only the bot, so one outside the state can stand in for a player.
func (b *Bot) Play(w *World, p instep.Player, skill Skill, rand *fixed.Rand) Input {
	me := &w.Fighters[p]
	if !me.Alive {
		return 0
	}
	s := sight{w: w, me: me, pos: w.pos(me)}
	if !me.Mover.Grounded && !w.groundBelow(s.pos) {
		b.Run, b.Wait = 0, 0
		return s.recover()
	}
	var in Input
	b.Wait--
	if b.Wait <= 0 {
		b.Wait = int32(rand.IntRange(skill.reaction()/2, skill.reaction()*3/2))
		in = s.decide(skill, rand)
		b.Run = in & (Left | Right)
	}
	return s.mindTheStep(in | b.Run)
}
