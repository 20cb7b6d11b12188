//go:build js

package main

import (
	"fmt"
	"math"

	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/fixed"
)

// obituary is a line in the list of recent kills.
type obituary struct {
	rules.Destroyed
	at float64
}

func (v *view) hud() {
	c, w := v.Canvas, v.World
	ranks := w.Ranking()
	for i, p := range ranks {
		x := 20 + 104*float64(i)
		c.Rect(x, 11, 98, 30, 8)
		if p == v.Seat {
			c.Stroke(colors[p], 2)
		} else {
			c.Fill(colors[p].Fade(0.14))
		}
		c.Text(setup.Game.Who(p), x+9, 27, 16, canvas.Left, colors[p])
		c.Text(fmt.Sprint(w.Robots[p].Score), x+90, 27, 18, canvas.Right, canvas.White)
	}
	left := fixed.Ceil(w.Clock).Int()
	c.Text(fmt.Sprint("FIRST TO ", w.Settings.Goal), shell.Width-104, 28, 14, canvas.Right, canvas.White.Fade(0.55))
	c.Text(fmt.Sprintf("%d:%02d", left/60, left%60), shell.Width-20, 28, 28, canvas.Right, canvas.White)
	for i, o := range v.feed {
		fade, y := 4-(v.Time-o.at), 80+22*float64(i)
		c.Text(setup.Game.Who(o.By), shell.Width-118, y, 16, canvas.Right, colors[o.By].Fade(fade))
		c.Text("›", shell.Width-106, y, 16, canvas.Center, canvas.White.Fade(fade))
		c.Text(setup.Game.Who(o.Player), shell.Width-94, y, 16, canvas.Left, colors[o.Player].Fade(fade))
	}
	if len(ranks) == 1 {
		c.Text("The clock starts when someone drops in", shell.Width/2, 28, 18, canvas.Center, canvas.White.Fade(0.7))
	}
	if v.Seat == shell.Nobody || w.Over {
		return
	}
	if me := &w.Robots[v.Seat]; me.Alive() {
		v.gauge(930, "ROCKET", me.Launcher.Div(rules.RocketEvery))
		v.gauge(1010, "DASH", me.Dash.Div(rules.DashEvery))
		v.crosshair()
	} else if me.Respawn > 0 {
		c.Text(fmt.Sprint("BACK IN ", fixed.Ceil(me.Respawn).Int()), shell.Width/2, 120, 44, canvas.Center, canvas.White)
	}
}

// gauge shows how much of a wait is left.
func (v *view) gauge(x float64, label string, left fixed.Num) {
	c, color := v.Canvas, canvas.White.Fade(0.4)
	if left == 0 {
		color = flame
	}
	c.Text(label, x, 22, 13, canvas.Center, color)
	c.Box(x-32, 33, 64, 5, canvas.White.Fade(0.12))
	c.Box(x-32, 33, 64*(1-left.Float64()), 5, color)
}

func (v *view) crosshair() {
	c, color, angle := v.Canvas, canvas.White.Fade(0.85), 0.0
	if v.Time < v.marked {
		color, angle = 0xff5252ff, math.Pi/4
	}
	x, y := v.target(v.seen.Robots[v.Seat].Pos)
	c.Save()
	c.Place(x, y, angle, 1)
	for _, side := range []float64{-1, 1} {
		c.Line(6*side, 0, 16*side, 0)
		c.Line(0, 6*side, 0, 16*side)
	}
	c.Stroke(color, 2.5)
	c.Restore()
}
