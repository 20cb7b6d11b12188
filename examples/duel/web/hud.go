//go:build js

package main

import (
	"fmt"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/setup"
	"github.com/instep-netcode/instep/pace"
)

const middle = shell.Width / 2

func (v *view) hud() {
	c := v.Canvas
	v.standing(0, -1, canvas.Left)
	v.standing(1, 1, canvas.Right)
	c.Text(fmt.Sprint(v.World.SecondsLeft()), middle, 58, 52, canvas.Center, canvas.White)
	if v.World.Absent > 0 {
		c.Text(fmt.Sprintf("A player has left, and has %d s to come back", v.World.GraceLeft()), middle, 200, 36, canvas.Center, canvas.White)
	} else if words := v.call(); words != "" && v.Session.Tick() > 0 {
		size := 96 + 60/float64(1+v.World.Age)
		c.Text(words, middle+5, 255, size, canvas.Center, ink.Fade(0.7))
		c.Text(words, middle, 250, size, canvas.Center, canvas.White)
	}
}

// standing draws a player's health, name, rounds and combo on one side, -1 or 1.
func (v *view) standing(p instep.Player, side float64, align canvas.Align) {
	const inner, length = 64, 520
	c, w := v.Canvas, v.World
	health := float64(w.Fighters[p].Health) / float64(w.Settings.Health)
	v.trailing[p] = max(health, v.trailing[p]+(health-v.trailing[p])*pace.Smooth(0.05, v.Elapsed))
	bar := func(share float64, color canvas.Color) {
		from, to := middle+side*inner, middle+side*(inner+length*share)
		c.Polygon(from, 40, to+side*10*min(share*50, 1), 40, to, 72, from, 72)
		c.Fill(color)
	}
	bar(1, ink.Fade(0.75))
	bar(v.trailing[p], 0xff4d6dff)
	bar(health, suits[p])

	name, edge := strings.ToUpper(setup.Game.Who(p)), middle+side*(inner+length)
	if p == v.Seat {
		name += " · YOU"
	}
	c.Text(name, edge, 96, 22, align, suits[p])
	for round := range w.Settings.Wins {
		c.Circle(middle+side*(inner+10+26*float64(round)), 94, 8)
		if round < w.Wins[p] {
			c.Fill(suits[p])
		} else {
			c.Stroke(canvas.White.Fade(0.5), 2)
		}
	}
	if hits := w.Fighters[1-p].Combo; hits > 1 {
		c.Text(fmt.Sprint(hits, " HITS"), edge, 160, 44, align, canvas.White)
	}
}

// call returns what the referee shouts.
func (v *view) call() string {
	switch w := v.World; {
	case w.Phase == rules.Intro:
		return fmt.Sprint("ROUND ", w.Round)
	case w.Phase == rules.Fight && w.Age < 30:
		return "FIGHT!"
	case w.Phase == rules.Outro && w.Ending == rules.Knockout:
		return "K.O."
	case w.Phase == rules.Outro:
		return "TIME"
	}
	return ""
}
