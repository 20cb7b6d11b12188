//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/examples/orbit/setup"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/pace"
)

const zoom = 0.95

var colors = [...]canvas.Color{
	0x4fc3ffff, 0xffc145ff, 0xff6b9aff, 0x62e0a1ff, 0xb08cffff, 0xff8a4cff, 0xc6f24eff, 0xdfe6f5ff,
}

func colorOf(p instep.Player) canvas.Color { return colors[int(p)%len(colors)] }

type point struct{ x, y float64 }

// view moves nothing by a step per refresh. All goes by elapsed time, through package
// pace, so it looks the same at 60, 120 and 144 Hz.
type view struct {
	*shell.Scene[rules.World]
	camera  point
	gliders [rules.MaxCrowd]shell.Glider
	drawnAt [rules.MaxCrowd]point
}

// Observe starts the sights and sounds. The shell stops those that a rollback undoes.
func (v *view) Observe(event instep.Event) {
	switch e := event.(type) {
	case instep.Effect[rules.Fired]:
		v.sound(e, e.Value.Player, shell.Tone{Wave: "square", From: 900, To: 220, Seconds: 0.12, Volume: 0.035})
	case instep.Effect[rules.Damaged]:
		v.explode(e, e.Value.Player, 55, 0.35)
		v.sound(e, e.Value.Player, shell.Tone{Wave: "sawtooth", From: 240, To: 70, Seconds: 0.15, Volume: 0.12})
	case instep.Effect[rules.Destroyed]:
		v.explode(e, e.Value.Player, 170, 1)
		v.sound(e, e.Value.Player, shell.Tone{Wave: "sawtooth", From: 150, To: 25, Seconds: 0.8, Volume: 0.22})
	}
}

func (v *view) sound(cause instep.AnyEffect, from instep.Player, tone shell.Tone) {
	at := v.drawnAt[from]
	tone.Volume *= 1 - math.Hypot(at.x-v.camera.x, at.y-v.camera.y)/1000
	v.Effects.Play(cause, tone)
}

func (v *view) explode(cause instep.AnyEffect, p instep.Player, radius, seconds float64) {
	c := v.Canvas
	x, y := v.World.Ship(p).Pos.Float64()
	v.Effects.Show(cause, seconds, func(t float64) {
		c.Light()
		c.Glow(x, y, radius*0.7, canvas.Color(0xffe2b0ff).Fade(1-2.5*t))
		c.Circle(x, y, radius*math.Sqrt(t))
		c.Stroke(colorOf(p).Fade(0.6*(1-t)), 3)
		shell.Burst(c, x, y, radius, int(radius/5), t, colorOf(p).Mix(canvas.White, 0.3))
	})
	if p == v.Seat {
		v.Effects.Shake(cause, radius/12)
	}
}

func (v *view) Draw() {
	c := v.Canvas
	for p := range instep.Player(rules.MaxCrowd) {
		ship, before := v.World.Ship(p), v.Previous().Ship(p)
		if !before.Alive() {
			before.Pos, v.gliders[p] = ship.Pos, shell.Glider{}
		}
		v.drawnAt[p].x, v.drawnAt[p].y = v.Glide(&v.gliders[p], before.Pos, ship.Pos, 150)
	}
	v.follow()
	v.sky()

	dx, dy := v.Effects.Jolt()
	c.Save()
	c.Place(shell.Width/2-v.camera.x*zoom+dx, shell.Height/2-v.camera.y*zoom+dy, 0, zoom)
	v.bodies()
	v.shots()
	for p := range instep.Player(rules.MaxCrowd) {
		if v.World.Ship(p).Alive() {
			v.ship(p)
		}
	}
	v.Effects.Draw(c)
	c.Restore()
	v.hud()
}

// follow eases the camera to a point ahead of the player's ship, or the leader's.
func (v *view) follow() {
	p := v.Seat
	if p == shell.Nobody {
		ranks := v.ranking()
		if len(ranks) == 0 {
			return
		}
		p = ranks[0]
	}
	vx, vy := v.World.Ship(p).Vel.Float64()
	share := pace.Smooth(0.07, v.Elapsed)
	v.camera.x += (0.85*v.drawnAt[p].x + 0.35*vx - v.camera.x) * share
	v.camera.y += (0.85*v.drawnAt[p].y + 0.3*vy - v.camera.y) * share
}

// shots have no lasting identity, so each is drawn back along its own velocity.
func (v *view) shots() {
	c, behind := v.Canvas, (1-v.Session.Alpha())/instep.DefaultTickRate
	c.Save()
	c.Light()
	for _, shot := range v.World.Shots {
		x, y := shot.Pos.Float64()
		vx, vy := shot.Vel.Float64()
		x, y = x-vx*behind, y-vy*behind
		fade := 5 * shot.Life.Float64()
		c.Line(x, y, x-vx/35, y-vy/35)
		c.Stroke(colorOf(shot.Owner).Fade(min(fade, 0.55)), 9)
		c.Line(x, y, x-vx/60, y-vy/60)
		c.Stroke(canvas.White.Fade(fade), 3)
	}
	c.Restore()
}

func (v *view) ship(p instep.Player) {
	c, ship, before, at := v.Canvas, v.World.Ship(p), v.Previous().Ship(p), v.drawnAt[p]
	angle := ship.Angle.Float64()
	if before.Alive() {
		angle -= fixed.AngleDiff(before.Angle, ship.Angle).Float64() * (1 - v.Session.Alpha())
	}
	c.Save()
	c.Place(at.x, at.y, angle, 1.25)
	c.Glow(0, 0, 44, colorOf(p).Fade(0.25))
	if ship.Thrusting {
		length := 42 + 7*math.Sin(v.Time*47)
		c.Polygon(-9, -7, -length, 0, -9, 7)
		c.Fill(0xff8a3cd0)
		c.Polygon(-9, -4, -length*0.65, 0, -9, 4)
		c.Fill(0xfff3c4ff)
	}
	c.Polygon(22, 0, -2, 8, -16, 17, -10, 0, -16, -17, -2, -8)
	c.Fill(colorOf(p))
	c.Polygon(22, 0, -2, 8, -16, 17, -10, 0)
	c.Fill(canvas.Black.Fade(0.25))
	c.Polygon(11, 0, 1, 3.5, -2, 0, 1, -3.5)
	c.Fill(canvas.White)
	if ship.Shield > 0 {
		c.Circle(0, 0, 29)
		c.Stroke(colorOf(p).Fade(ship.Shield.Float64()*(0.6+0.2*math.Sin(v.Time*14))), 2.5)
	}
	c.Restore()

	for i := range ship.Hull {
		c.Box(at.x-21+11*float64(i), at.y+38, 9, 4, colorOf(p))
	}
	if p == v.Seat {
		c.Box(at.x-21, at.y+45, 42*min(ship.Heat.Float64(), 1), 3, canvas.White.Mix(0xff4d4dff, ship.Heat.Float64()))
	} else {
		c.Text(setup.Game.Who(p), at.x, at.y-42, 16, canvas.Center, colorOf(p).Fade(0.8))
	}
}
