//go:build js

package main

import (
	"fmt"
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/fixed"
)

// Observe starts the sights and sounds, at the places where robots were last drawn.
func (v *view) Observe(event instep.Event) {
	if e, ok := event.(instep.AnyEffect); ok && e != e.With(instep.Fired) {
		return
	}
	switch e := event.(type) {
	case instep.Started, instep.Resynced:
		v.started, v.feed = true, nil
	case instep.Effect[rules.Fired]:
		v.tracer(e, e.Value.Player)
		v.sound(e, e.Value.Player, shell.Tone{Wave: "square", From: 700, To: 110, Seconds: 0.09, Volume: 0.06})
	case instep.Effect[rules.Launched]:
		v.sound(e, e.Value.Player, shell.Tone{Wave: "sawtooth", From: 90, To: 380, Seconds: 0.35, Volume: 0.1})
	case instep.Effect[rules.Exploded]:
		v.explode(e, e.Value.At, rules.Blast.Float64(), flame)
	case instep.Effect[rules.Damaged]:
		v.damaged(e)
	case instep.Effect[rules.Destroyed]:
		v.explode(e, v.seen.Robots[e.Value.Player].Pos, 150, colors[e.Value.Player])
		v.feed = append(v.feed[max(len(v.feed)-3, 0):], obituary{e.Value, v.Time})
	case instep.Effect[rules.Repaired]:
		v.float(e, e.Value.Player, "REPAIRED", green)
		v.sound(e, e.Value.Player, shell.Tone{Wave: "sine", From: 440, To: 990, Seconds: 0.25, Volume: 0.12})
	}
}

func (v *view) sound(cause instep.AnyEffect, from instep.Player, tone shell.Tone) {
	if from != v.Seat {
		tone.Volume /= 3
	}
	v.Effects.Play(cause, tone)
}

// tracer draws the player's own shot at once, through the world that it sees, and
// another's to where the host says that it ended.
func (v *view) tracer(cause instep.AnyEffect, p instep.Player) {
	c, end := v.Canvas, v.World.Traces[p].To
	if p == v.Seat {
		seen := *v.seen
		seen.Robots[p].Angle = v.World.Robots[p].Angle
		end = seen.Sight(p)
	}
	start := v.seen.Robots[p].Pos
	x0, y0 := start.MoveToward(end, 34*fixed.One).Float64()
	x1, y1 := end.Float64()
	v.Effects.Show(cause, 0.22, func(t float64) {
		c.Light()
		c.Glow(x0, y0, 36, flame.Fade(1-3*t))
		x, y := x0+(x1-x0)*t*t, y0+(y1-y0)*t*t
		c.Line(x, y, x1, y1)
		c.Stroke(colors[p].Fade(0.55*(1-t)), 7)
		c.Line(x, y, x1, y1)
		c.Stroke(canvas.White.Fade(1-t), 2)
		shell.Burst(c, x1, y1, 36, 7, t, flame)
	})
}

func (v *view) damaged(e instep.Effect[rules.Damaged]) {
	text, color := fmt.Sprint(e.Value.Amount), canvas.White
	if e.Value.Critical {
		text, color = text+"!", flame
	}
	v.struck[e.Value.Player] = v.Time + 0.14
	switch v.Seat {
	case e.Value.By:
		v.marked = v.Time + 0.2
		v.float(e, e.Value.Player, text, color)
		v.Effects.Play(e, shell.Tone{Wave: "triangle", From: 1300, To: 1700, Seconds: 0.06, Volume: 0.14})
	case e.Value.Player:
		v.Effects.Shake(e, 5)
		v.Effects.Play(e, shell.Tone{Wave: "sawtooth", From: 220, To: 60, Seconds: 0.14, Volume: 0.12})
	}
}

// float sends words up from a robot.
func (v *view) float(cause instep.AnyEffect, p instep.Player, text string, color canvas.Color) {
	x, y := v.seen.Robots[p].Pos.Float64()
	v.Effects.Show(cause, 0.7, func(t float64) {
		v.Canvas.Text(text, x+24, y-24-46*math.Sqrt(t), 24, canvas.Center, color.Fade(3*(1-t)))
	})
}

func (v *view) explode(cause instep.AnyEffect, at fixed.Vec2, radius float64, color canvas.Color) {
	c := v.Canvas
	x, y := at.Float64()
	v.Effects.Show(cause, 0.6, func(t float64) {
		c.Light()
		c.Glow(x, y, radius, canvas.Color(0xffe2b0ff).Fade(1-2*t))
		c.Circle(x, y, radius*math.Sqrt(t))
		c.Stroke(color.Fade(0.8*(1-t)), 4)
		shell.Burst(c, x, y, radius, 26, t, color.Mix(canvas.White, 0.3))
	})
	v.Effects.Shake(cause, 6)
	v.Effects.Play(cause, shell.Tone{Wave: "sawtooth", From: 150, To: 25, Seconds: 0.6, Volume: 0.16})
}
