package app

import (
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

// The place of what is drawn beside a menu.
const (
	asideLeft  = 630
	asideWidth = 580
)

var faint = paint.White.Fade(0.6)

func drawPanel(c *paint.Canvas, top, bottom float64) {
	c.Box(paint.Pt(asideLeft+asideWidth/2, (top+bottom)/2), paint.Pt(asideWidth/2+26, (bottom-top)/2), 18, paint.Ink.Fade(0.85))
}

func paragraph(text string) func(*paint.Canvas) {
	return func(c *paint.Canvas) {
		const size, pitch = 26, 38
		lines := c.Wrap(text, size, asideWidth)
		drawPanel(c, 172, 212+float64(len(lines))*pitch)
		for i, line := range lines {
			c.Text(line, paint.Pt(asideLeft, 211+float64(i)*pitch), paint.Style{Size: size, Color: paint.White})
		}
	}
}

var controlTable = [][4]string{
	{"", "keys", "or", "gamepad"},
	{"Run", "A  D", "←  →", "stick"},
	{"Jump, twice", "W, Space", "↑", "A"},
	{"Drop", "S", "↓", "down"},
	{"Punch", "F", "J", "X"},
	{"Grab, throw", "G", "K", "B, Y"},
	{"Dash", "H", "L", "LB, RB"},
	{"Menu", "Esc", "", "Start"},
}

// drawFirstHint names the keys as a match begins, for a player who has come past the menus.
func drawFirstHint(c *paint.Canvas, round rules.Round) {
	if round.Number != 1 || round.Phase > rules.Fight || round.Clock > 8*rules.Second {
		return
	}
	const hint, size = "A D: run     W: jump     F: punch     G: grab, throw     H: dash     Esc: all controls", 20
	at := paint.Pt(paint.Width/2, 612)
	c.Box(at, paint.Pt(c.Measure(hint, size)/2+22, 20), 20, paint.Ink.Fade(0.8))
	c.Text(hint, at, paint.Style{Size: size, Color: paint.White, Align: paint.Center})
}

func drawControls(c *paint.Canvas) {
	drawPanel(c, 172, 620)
	for row, cells := range controlTable {
		for column, cell := range cells {
			style := paint.Style{Size: 21, Color: paint.White}
			if row == 0 || column == 0 {
				style.Color = paint.Gold
			}
			c.Text(cell, paint.Pt(asideLeft+[...]float64{0, 190, 350, 470}[column], 208+float64(row)*37), style)
		}
	}
	const hint = "Knock the others into the sea: the more they are hurt, the further they fly. Jump and punch for an uppercut. Drop and punch in the air to stomp."
	for i, line := range c.Wrap(hint, 19, asideWidth) {
		c.Text(line, paint.Pt(asideLeft, 528+float64(i)*28), paint.Style{Size: 19, Color: faint})
	}
}
