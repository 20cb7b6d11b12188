// Package rules is the duel, a fighting game for two. It does no I/O: [World] is
// the whole game, and runs unchanged under every network model.
//
// Lengths are in stage units, with x = 0 at the centre and y up from the floor; a
// fighter is 60 tall. As is usual in the genre, times are counted in ticks and
// speeds in units per tick.
package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// Version goes in Match.Version. Change it with any change to how the game plays.
	Version = "duel 1"
	// TickRate is the rate that the moves are tuned for, and Instep's default.
	TickRate = 60
	// Wall is the distance from the centre of the stage to either end.
	Wall = 140 * fixed.One
	// IntroTicks is the pause before a round.
	IntroTicks = 60
	// OutroTicks is the pause after one.
	OutroTicks = 90
	// Nobody is the winner of a draw.
	Nobody instep.Player = -1
)

// Input is the buttons that one player holds. Holding away from the opponent blocks.
type Input struct {
	Left, Right, Up, Down bool
	Punch, Kick, Special  bool
}

// Settings says how long a match is. They are part of the state, so peers check
// that they agree and a replay carries them.
type Settings struct {
	Wins    int // rounds needed to win the match
	Seconds int // a round's time limit
	Health  int
	Grace   int // seconds for which the fight waits for a player who has left
}

// Full returns the settings for a best of three.
func Full() Settings { return Settings{Wins: 2, Seconds: 60, Health: 100, Grace: 15} }

// Short returns the settings for one round that is over within 13 seconds.
func Short() Settings { return Settings{Wins: 1, Seconds: 10, Health: 50} }

// MaxTicks returns the most ticks that a match can last if nobody leaves.
func (s Settings) MaxTicks() int {
	return (2*s.Wins - 1) * (IntroTicks + s.Seconds*TickRate + OutroTicks)
}

// Phase is a part of the match.
type Phase uint8

// The phases. The first three repeat for each round.
const (
	Intro Phase = iota
	Fight
	Outro
	Over
)

// Ending is how a round was decided.
type Ending uint8

// The endings.
const (
	Knockout Ending = iota
	TimeUp
	Forfeit // a player left
)

// World is the state of a match.
type World struct {
	Settings  Settings
	Fighters  [2]Fighter // by seat
	Fireballs [2]Fireball

	Round  int // from 1
	Wins   [2]int
	Phase  Phase
	Age    int // ticks spent in Phase
	Clock  int // ticks left to fight
	Freeze int // ticks for which a blow holds the action still
	Absent int // ticks for which a seat has stood empty; nothing moves meanwhile

	Winner instep.Player // of the round during Outro, and of the match once Over
	Ending Ending
}

// New returns a match that is about to begin.
func New(settings Settings) *World {
	w := &World{Settings: settings}
	w.beginRound()
	return w
}

// SecondsLeft returns what the round's timer shows.
func (w *World) SecondsLeft() int { return (w.Clock + TickRate - 1) / TickRate }

// GraceLeft returns the seconds until an Absent player forfeits.
func (w *World) GraceLeft() int { return w.Settings.Grace - w.Absent/TickRate }

// Step advances the match by one tick.
func (w *World) Step(f instep.Frame[Input]) {
	var inputs [2]Input
	copy(inputs[:], f.Inputs)
	if w.awaitLeaver(f) {
		return
	}
	w.Age++

	switch w.Phase {
	case Intro:
		if w.Age == IntroTicks {
			w.enter(Fight)
			instep.Emit(f, RoundBegan{w.Round})
		}
	case Fight:
		w.Clock--
		w.play(f, inputs)
		w.judge(f)
	case Outro:
		if w.Age > OutroTicks/3 || w.Age%2 == 0 { // the last blow lands in slow motion
			w.play(f, [2]Input{})
		}
		if w.Age == OutroTicks {
			w.nextRound()
		}
	}
	if w.Phase == Over {
		f.End()
	}
}

// play runs the action. Each stage is done for both fighters before the next, so
// that neither seat has an edge.
func (w *World) play(f instep.Frame[Input], inputs [2]Input) {
	for p := range w.Fighters {
		w.Fighters[p].listen(inputs[p])
	}
	if w.Freeze > 0 {
		w.Freeze--
		return
	}
	before := w.Fighters
	for p := range instep.Player(2) {
		if w.Fighters[p].act(&before[1-p], !w.Fireballs[p].Live) {
			instep.Emit(f, Swing{p, w.Fighters[p].Move})
		}
		w.Fighters[p].travel()
	}
	w.separate()
	w.flyFireballs(f)
	if w.Phase == Fight {
		w.exchangeBlows(f)
	}
}

func (w *World) enter(phase Phase) { w.Phase, w.Age = phase, 0 }

func (w *World) beginRound() {
	const start = 50 * fixed.One
	*w = World{
		Settings: w.Settings,
		Fighters: [2]Fighter{
			{Pos: fixed.Vec2{X: -start}, Facing: 1, Health: w.Settings.Health},
			{Pos: fixed.Vec2{X: start}, Facing: -1, Health: w.Settings.Health},
		},
		Round:  w.Round + 1,
		Wins:   w.Wins,
		Clock:  w.Settings.Seconds * TickRate,
		Winner: Nobody,
	}
}

// judge ends the round if it is decided. A draw counts for both players, which
// puts a bound on the length of a match.
func (w *World) judge(f instep.Frame[Input]) {
	left, right := w.Fighters[0].Health, w.Fighters[1].Health
	switch {
	case left == 0 || right == 0:
		w.Ending = Knockout
	case w.Clock <= 0:
		w.Ending = TimeUp
	default:
		return
	}
	w.Winner = ahead(left, right)
	for p := range instep.Player(2) {
		if w.Winner != 1-p {
			w.Wins[p]++
		}
	}
	w.enter(Outro)
	instep.Emit(f, RoundOver{w.Round, w.Winner, w.Ending})
}

func (w *World) decided() bool { return max(w.Wins[0], w.Wins[1]) >= w.Settings.Wins }

func (w *World) nextRound() {
	if !w.decided() {
		w.beginRound()
		return
	}
	w.Winner = ahead(w.Wins[0], w.Wins[1])
	w.enter(Over)
}

// awaitLeaver reports whether the fight stands still for a player who may come back,
// as after a page reload. Then it gives an undecided match to the one who stays.
func (w *World) awaitLeaver(f instep.Frame[Input]) bool {
	stays := [2]int{1, 1}
	for p, seat := range f.Seats[:min(2, len(f.Seats))] {
		if seat == instep.Leaving || seat == instep.Empty && w.Absent > 0 {
			stays[p] = 0
		}
	}
	if stays == [2]int{1, 1} || w.Phase == Over || w.decided() {
		w.Absent = 0
		return false
	}
	w.Absent++
	if w.Absent <= w.Settings.Grace*TickRate {
		return true
	}
	w.Winner, w.Ending, w.Absent = ahead(stays[0], stays[1]), Forfeit, 0
	w.enter(Over)
	instep.Emit(f, RoundOver{w.Round, w.Winner, w.Ending})
	return false
}

// ahead returns the seat with the higher score.
func ahead(first, second int) instep.Player {
	switch {
	case first > second:
		return 0
	case second > first:
		return 1
	}
	return Nobody
}
