//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/fixed"
)

var colors = [rules.MaxPlayers]canvas.Color{
	0xff6b9aff, 0xffc145ff, 0x62e0a1ff, 0x4fc3ffff, 0xb08cffff, 0xff8a4cff, 0xc6f24eff, 0xdfe6f5ff,
}

const (
	steel canvas.Color = 0x1b2233ff
	flame canvas.Color = 0xffb35cff
	green canvas.Color = 0x6dffb0ff
)

type view struct {
	*shell.Scene[rules.World]
	debug   *bool
	started bool
	seen    *rules.World // as last drawn
	glider  shell.Glider
	struck  [rules.MaxPlayers]float64 // until when each robot flashes
	marked  float64                   // until when the crosshair shows a hit
	feed    []obituary
}

func (v *view) Draw() {
	c := v.Canvas
	v.look()
	c.Box(0, 0, shell.Width, shell.Height, steel)
	dx, dy := v.Effects.Jolt()
	c.Save()
	c.Place(dx, dy, 0, 1)
	c.Stamp(&yard, 0, 0, 0, shell.Width, shell.Height)
	v.kits()
	for p := range instep.Player(rules.MaxPlayers) {
		if v.seen.Rockets[p].Flying {
			v.rocket(p)
		}
		if v.seen.Robots[p].Alive() {
			v.robot(p)
		}
	}
	v.Effects.Draw(c)
	if *v.debug {
		v.hitboxes()
	}
	c.Restore()
	v.hud()
}

// look works out where to draw everyone. The player's own robot moves between two
// predicted ticks, and glides over the host's corrections.
func (v *view) look() {
	if !v.started {
		return
	}
	v.seen = setup.Seen(v.World, v.Session)
	if v.Seat == shell.Nobody {
		return
	}
	me, before := &v.seen.Robots[v.Seat], v.Previous()
	me.Pos = vec(v.Glide(&v.glider, before.Robots[v.Seat].Pos, me.Pos, 80))
	if a, b := &before.Rockets[v.Seat], &v.seen.Rockets[v.Seat]; a.Flying {
		b.Pos = a.Pos.Lerp(b.Pos, fixed.FromFloat(v.Session.Alpha()))
	}
}

func (v *view) robot(p instep.Player) {
	c, r := v.Canvas, &v.seen.Robots[p]
	x, y := r.Pos.Float64()
	vx, vy := r.Vel.Float64()
	color := colors[p].Mix(canvas.White, (v.struck[p]-v.Time)*8)
	c.Glow(x, y, 64, color.Fade(0.3))
	c.Glow(x-vx/14, y-vy/14, 34, color.Fade(r.Vel.Len().Float64()/900))
	c.Circle(x+3, y+5, 22)
	c.Fill(canvas.Black.Fade(0.35))

	c.Save()
	c.Place(x, y, r.Angle.Float64(), 1)
	recoil := 24 * r.Rifle.Float64()
	c.Rect(-23, -10, 14, 20, 3)
	c.Fill(0xfff2b0ff)
	c.Box(-20, -7, 3, 14, 0xe08a1eff)
	c.Rect(-13, -19, 30, 38, 9)
	c.Fill(color.Mix(canvas.Black, 0.45))
	c.Rect(-11, -13, 27, 26, 7)
	c.Fill(color)
	c.Box(4-recoil, -3.5, 28, 7, 0xd5dcecff)
	c.Box(27-recoil, -5, 7, 10, 0x8792adff)
	c.Circle(1, 0, 8.5)
	c.Fill(steel)
	c.Circle(3, 0, 3.5)
	c.Fill(color.Mix(canvas.White, 0.6))
	c.Restore()

	if r.Shield > 0 {
		c.Circle(x, y, 33)
		c.Stroke(color.Fade(r.Shield.Float64()*(0.7+0.2*math.Sin(v.Time*14))), 3)
	}
	c.Box(x-23, y+33, 46, 7, canvas.Black.Fade(0.6))
	c.Box(x-22, y+34, 44*float64(r.Health)/rules.Health, 5, colors[p])
	if p == v.Seat {
		c.Polygon(x, y-35, x-8, y-47, x+8, y-47)
		c.Fill(canvas.White)
	} else {
		c.Text(setup.Game.Who(p), x, y-41, 15, canvas.Center, colors[p].Fade(0.85))
	}
}

// rocket eases a rocket out of its launcher: the host starts it some way ahead, to
// make up for the lag.
func (v *view) rocket(p instep.Player) {
	c, r := v.Canvas, &v.seen.Rockets[p]
	x, y := r.From.Lerp(r.Pos.XZ(), min(4*r.Age, fixed.One)).Float64()
	c.Save()
	c.Place(x, y, r.Vel.XZ().Angle().Float64(), 1)
	c.Glow(-14, 0, 44, flame.Fade(0.5))
	c.Polygon(-14, -5, -52-10*math.Sin(v.Time*53), 0, -14, 5)
	c.Fill(flame)
	c.Polygon(8, 0, 0, 5, -11, 5, -18, 10, -15, 0, -18, -10, -11, -5, 0, -5)
	c.Fill(colors[p].Mix(canvas.White, 0.4))
	c.Restore()
}

func (v *view) kits() {
	c := v.Canvas
	for i, spot := range rules.KitSpots {
		x, y := spot.Float64()
		if v.seen.Kits[i] == 0 {
			c.Glow(x, y, 42+5*math.Sin(v.Time*4), green.Fade(0.45))
			c.Box(x-12, y-4, 24, 8, green)
			c.Box(x-4, y-12, 8, 24, green)
		}
	}
}
