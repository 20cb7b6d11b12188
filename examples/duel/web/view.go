//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/duel/figure"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/pace"
)

const (
	floor = 620 // on the canvas
	zoom  = 4   // canvas units to a stage unit
	ink   = canvas.Color(0x120d22ff)
)

var suits = [2]canvas.Color{0x4fc3ffff, 0xffc145ff}

// view draws on the stage in the rules' units, but with y downwards.
type view struct {
	*shell.Scene[rules.World]
	fighters, fireballs [2]shell.Glider
	poses               [2]figure.Pose
	trailing            [2]float64 // the health that the bars are draining from
	boxes               bool
}

// Observe starts the sights and sounds. The shell stops those that a rollback undoes.
func (v *view) Observe(event instep.Event) {
	switch e := event.(type) {
	case instep.Effect[rules.Swing]:
		v.Effects.Play(e, shell.Tone{Wave: "triangle", From: 420, To: 140, Seconds: 0.12, Volume: 0.06})
	case instep.Effect[rules.Hit]:
		v.hit(e)
	case instep.Effect[rules.Clash]:
		x, y := v.World.Fireballs[0].Pos.Lerp(v.World.Fireballs[1].Pos, fixed.Half).Float64()
		v.spark(e, x, -y-40, 34, canvas.White)
	case instep.Effect[rules.RoundBegan]:
		v.Effects.Play(e, shell.Tone{Wave: "square", From: 330, To: 660, Seconds: 0.3, Volume: 0.06})
	case instep.Effect[rules.RoundOver]:
		v.Effects.Play(e, shell.Tone{Wave: "sawtooth", From: 220, To: 40, Seconds: 0.9, Volume: 0.15})
	}
}

func (v *view) hit(e instep.Effect[rules.Hit]) {
	victim, attack := &v.World.Fighters[e.Value.Victim], e.Value.Move.Attack()
	x, y := victim.Pos.Float64()
	x, y = x+7*float64(victim.Facing), -y-min(attack.Hitbox.Center().Y.Float64(), 46)
	if e.Value.Blocked {
		v.spark(e, x, y, 14, 0x9fe8ffff)
		v.Effects.Play(e, shell.Tone{Wave: "square", From: 900, To: 600, Seconds: 0.06, Volume: 0.05})
		return
	}
	v.spark(e, x, y, 16+float64(attack.Damage), 0xffe9a8ff)
	v.Effects.Shake(e, float64(attack.Damage)/2)
	v.Effects.Play(e, shell.Tone{Wave: "sawtooth", From: 190, To: 45, Seconds: 0.18, Volume: 0.18})
}

func (v *view) spark(cause instep.AnyEffect, x, y, radius float64, color canvas.Color) {
	v.Effects.Show(cause, 0.35, func(t float64) {
		v.Canvas.Light()
		v.Canvas.Glow(x, y, radius*0.8, color.Fade(1-2*t))
		shell.Burst(v.Canvas, x, y, radius*1.2, 16, t, color)
	})
}

func (v *view) Draw() {
	c := v.Canvas
	v.boxes = v.boxes != v.Pad.Pressed("KeyB")
	dx, dy := v.Effects.Jolt()
	c.Stamp(&backdrop, 0, 0, 0, shell.Width, shell.Height)
	c.Save()
	c.Place(shell.Width/2+dx, floor+dy, 0, zoom)
	order := [2]instep.Player{0, 1}
	if v.World.Fighters[0].Action == rules.Attacking {
		order = [2]instep.Player{1, 0}
	}
	for _, p := range order {
		v.fighter(p)
	}
	for _, p := range order {
		v.fireball(p)
	}
	v.Effects.Draw(c)
	if v.boxes {
		v.hitboxes()
	}
	c.Restore()
	v.hud()
}

func (v *view) fighter(p instep.Player) {
	c, f, pose := v.Canvas, &v.World.Fighters[p], &v.poses[p]
	x, y := v.Glide(&v.fighters[p], v.Previous().Fighters[p].Pos, f.Pos, 30)
	ease := pace.Smooth(0.7, v.Elapsed)
	for joint, goal := range figure.Of(v.World, p) {
		pose[joint].X += (goal.X - pose[joint].X) * ease
		pose[joint].Y += (goal.Y - pose[joint].Y) * ease
	}
	suit := suits[p]
	if v.World.Freeze > 0 && (f.Action == rules.Reeling || f.Action == rules.Falling) {
		suit = suit.Mix(canvas.White, 0.75)
	}

	shadow := 15 / (1 + y/60)
	c.Rect(x-shadow, -0.5, 2*shadow, 3.5, 2)
	c.Fill(canvas.Black.Fade(0.4))
	c.Save()
	c.Place(x, -y, 0, 1)
	for _, bone := range figure.Bones {
		from, to, color := pose[bone.From], pose[bone.To], suit
		if bone.Back {
			color = suit.Mix(ink, 0.35)
		}
		c.Line(from.X, -from.Y, to.X, -to.Y)
		c.Stroke(color, 2*bone.Radius)
		if bone.To == figure.FrontHand || bone.To == figure.BackHand {
			c.Circle(to.X, -to.Y, 3.4)
			c.Fill(color.Mix(canvas.White, 0.7))
		}
	}
	v.head(pose[figure.Head], float64(f.Facing), suit)
	c.Restore()
}

// head wears a band whose ends flutter behind it.
func (v *view) head(at figure.Point, facing float64, suit canvas.Color) {
	const r = figure.HeadRadius
	c, x, y := v.Canvas, at.X, -at.Y
	c.Circle(x, y, r)
	c.Fill(suit)
	c.Line(x+facing*(r-0.9), y-2.4, x-facing*(r-0.9), y-2.4)
	for end := range 2 {
		c.MoveTo(x-facing*r, y-2.4)
		for i := 1.0; i <= 4; i++ {
			c.LineTo(x-facing*(r+2.4*i), y-2.4+i*(float64(end)+0.4*math.Sin(v.Time*9-i)))
		}
	}
	c.Stroke(0xff4d6dff, 1.7)
	c.Line(x+facing*2.4, y+0.2, x+facing*4.4, y+0.7)
	c.Stroke(ink, 1.1)
}

func (v *view) fireball(p instep.Player) {
	ball, before := &v.World.Fireballs[p], &v.Previous().Fireballs[p]
	box, live := ball.Hitbox()
	if !live || !before.Live {
		v.fireballs[p] = shell.Glider{}
		return
	}
	x, _ := v.Glide(&v.fireballs[p], before.Pos, ball.Pos, 30)
	x, y := x+(box.Center().X-ball.Pos.X).Float64(), -box.Center().Y.Float64()
	c := v.Canvas
	c.Save()
	c.Light()
	for i := range 6 {
		back := float64(i)
		c.Glow(x-4*back*float64(ball.Facing), y+math.Sin(v.Time*25+back*2)*back/3, 13-1.6*back, suits[p].Fade(0.8))
	}
	c.Circle(x, y, 4)
	c.Fill(canvas.White)
	c.Restore()
}

func (v *view) hitboxes() {
	outline := func(color canvas.Color, boxOf func() (fixed.Box, bool)) {
		if box, ok := boxOf(); ok {
			w, h := box.Size().Float64()
			v.Canvas.Rect(box.Min.X.Float64(), -box.Max.Y.Float64(), w, h, 0)
			v.Canvas.Stroke(color, 0.5)
		}
	}
	for p := range 2 {
		outline(0x62e0a1ff, v.World.Fighters[p].Hurtbox)
		outline(0xff4d6dff, v.World.Fighters[p].Hitbox)
		outline(0xff4d6dff, v.World.Fireballs[p].Hitbox)
	}
}
