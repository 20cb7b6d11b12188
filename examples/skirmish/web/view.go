//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/state"
)

// blowSeconds is how long a blow or an arrow shows.
const blowSeconds = 0.22

var colors = [rules.MaxPlayers]canvas.Color{0x4fc3ffff, 0xffc145ff, 0xff6b8aff, 0xb995ffff}

func colorOf(p instep.Player) canvas.Color {
	if p == rules.Nobody {
		return 0xdfe6f5ff
	}
	return colors[p]
}

type view struct {
	*shell.Scene[rules.World]
	commander
	camera  camera
	facings []uint8 // by Handle.Index, so that a unit that stops keeps facing its way
}

func newView(scene *shell.Scene[rules.World]) shell.View[rules.Input] {
	size := scene.World.Size().Float64()
	return &view{
		Scene:     scene,
		commander: commander{selected: map[state.Handle]bool{}},
		camera:    camera{size: size, x: size / 2, y: size / 2, zoom: farthest / size, goal: farthest / size},
	}
}

func (v *view) Observe(event instep.Event) {
	c := v.Canvas
	switch e := event.(type) {
	case instep.Started:
		if v.Seat != shell.Nobody {
			v.camera.x, v.camera.y = v.World.Sides[v.Seat].Home.Float64()
			v.camera.zoom = shell.Width / v.camera.size
			v.camera.goal = v.camera.zoom
		}
	case instep.Effect[rules.Died]:
		x, y := e.Value.Pos.Float64()
		v.Effects.Show(e, 0.6, func(t float64) {
			c.Circle(x, y, 0.4+0.7*t)
			c.Fill(colorOf(e.Value.Owner).Fade(0.6 * (1 - t)))
		})
	case instep.Effect[rules.Blast]:
		x, y := e.Value.Pos.Float64()
		radius := e.Value.Radius.Float64()
		v.Effects.Show(e, 0.45, func(t float64) {
			c.Glow(x, y, radius*1.4, canvas.Color(0xffd9a0ff).Fade(1-t))
			shell.Burst(c, x, y, radius*1.7, 10, t, 0xfff0d0ff)
		})
		v.Effects.Play(e, shell.Tone{Wave: "triangle", From: 110, To: 35, Seconds: 0.3, Volume: 0.06})
	case instep.Effect[rules.Captured]:
		x, y := v.World.Beacons[e.Value.Beacon].Pos.Float64()
		v.Effects.Show(e, 1, func(t float64) {
			c.Circle(x, y, v.World.BeaconRadius().Float64()*(1+2*t))
			c.Stroke(colorOf(e.Value.Owner).Fade(1-t), 0.4)
		})
		v.Effects.Play(e, shell.Tone{Wave: "sine", From: 440, To: 880, Seconds: 0.5, Volume: 0.12})
	}
}

func (v *view) Draw() {
	c, size := v.Canvas, v.camera.size
	v.command()
	v.camera.steer(v.Pad, v.Elapsed)

	c.Box(0, 0, shell.Width, shell.Height, sea)
	c.Save()
	c.Place(shell.Width/2-v.camera.x*v.camera.zoom, shell.Height/2-v.camera.y*v.camera.zoom, 0, v.camera.zoom)
	v.ground(0, 0, size)
	for _, beacon := range v.World.Beacons {
		v.beacon(beacon)
	}
	v.units()
	v.shells()
	v.Effects.Draw(c)
	v.pointer()
	c.Restore()
	v.hud()
}

func (v *view) beacon(b rules.Beacon) {
	c, radius, color := v.Canvas, v.World.BeaconRadius().Float64(), colorOf(b.Owner)
	x, y := b.Pos.Float64()
	c.Circle(x, y, radius)
	c.Fill(color.Fade(0.14))
	c.Circle(x, y, radius)
	c.Stroke(color.Fade(0.6), radius/40)
	if b.Claimant != rules.Nobody {
		c.Arc(x, y, radius, -math.Pi/2, -math.Pi/2+2*math.Pi*float64(b.Claim)/rules.ClaimSeconds)
		c.Stroke(colorOf(b.Claimant), radius/10)
	}
	gem := radius / 5 * (1 + 0.08*math.Sin(v.Time*3))
	c.Glow(x, y, 3*gem, color.Fade(0.6))
	c.Polygon(x, y-1.4*gem, x+gem, y, x, y+1.4*gem, x-gem, y)
	c.Fill(color)
}

// units stamps each unit that is in sight from one sheet, which a browser can draw
// in a single batch, and then strokes all the arrows as one path.
func (v *view) units() {
	c, before := v.Canvas, v.Previous()
	left, top := v.camera.toMap(-40, -40)
	right, bottom := v.camera.toMap(shell.Width+40, shell.Height+40)
	for h, u := range v.World.Units.All() {
		from := u.Pos
		if old := before.Units.Get(h); old != nil {
			from = old.Pos
		}
		x, y := v.Between(from, u.Pos)
		if x < left || x > right || y < top || y > bottom {
			continue
		}
		kind, way := v.World.KindOf(u), u.Vel
		if target, blow := v.World.Units.Get(u.Target), v.World.SinceAttack(u).Float64()/blowSeconds; target != nil {
			way = target.Pos.Sub(u.Pos)
			if blow < 1 && kind.Splash == 0 {
				x, y = v.strike(x, y, way.X.Float64(), way.Y.Float64(), blow)
			}
		}
		half := kind.Radius.Float64() * spriteReach
		picture := sprite(u.Owner, u.Kind, v.facing(h, way.X.Float64(), way.Y.Float64()), v.selected[h])
		c.Stamp(&soldiers, picture, x-half, y-half, 2*half, 2*half)
		if u.Health < kind.Health && v.camera.zoom > 14 {
			health := u.Health.Float64() / kind.Health.Float64()
			c.Box(x-0.45, y-0.8, 0.9*health, 0.12, canvas.Color(0xff5050ff).Mix(0x8dff9aff, health))
		}
	}
	c.Stroke(0xfff6dcd0, 0.09)
}

// strike adds an arrow to the path, or moves a unit that fights hand to hand.
func (v *view) strike(x, y, dx, dy, progress float64) (float64, float64) {
	distance := math.Hypot(dx, dy)
	if distance < 2.2 {
		lunge := 0.25 * math.Sin(progress*math.Pi)
		return x + dx*lunge, y + dy*lunge
	}
	tail := progress - 0.8/distance
	v.Canvas.Line(x+dx*tail, y+dy*tail, x+dx*progress, y+dy*progress)
	return x, y
}

func (v *view) facing(h state.Handle, dx, dy float64) uint8 {
	for len(v.facings) <= h.Index() {
		v.facings = append(v.facings, 1)
	}
	if dx != 0 || dy != 0 {
		v.facings[h.Index()] = uint8(math.Round(math.Atan2(dy, dx)/(2*math.Pi)*directions)+directions) % directions
	}
	return v.facings[h.Index()]
}

func (v *view) shells() {
	for _, stone := range v.World.Shells {
		x, y := stone.Pos.Float64()
		flight := stone.From.Dist(stone.To)
		height := flight.Float64() / 4 * math.Sin(math.Pi*stone.From.Dist(stone.Pos).Div(flight).Float64())
		v.Canvas.Circle(x, y, 0.25)
		v.Canvas.Fill(canvas.Black.Fade(0.3))
		v.Canvas.Circle(x, y-height, 0.3)
		v.Canvas.Fill(0xffe2b0ff)
	}
}

// pointer draws the selection box and the last order.
func (v *view) pointer() {
	c, pixel := v.Canvas, 1/v.camera.zoom
	if v.dragging {
		box := v.dragBox()
		x, y := box.Min.Float64()
		w, h := box.Size().Float64()
		c.Box(x, y, w, h, canvas.White.Fade(0.12))
		c.Rect(x, y, w, h, 0)
		c.Stroke(canvas.White, 1.5*pixel)
	}
	if t := (v.Time - v.lastAt) / 0.5; t < 1 && v.last.Verb != rules.Hold {
		color := canvas.Color(0xff6b6bff)
		if v.last.Verb == rules.Move {
			color = 0x8dff9aff
		}
		c.Circle(v.last.To.X.Float64(), v.last.To.Y.Float64(), 28*pixel*(1-t))
		c.Stroke(color, 3*pixel)
	}
	x, y := v.camera.toMap(v.Pad.X, v.Pad.Y)
	if v.Pad.HasGamepad() {
		c.Circle(x, y, 7*pixel)
		c.Stroke(canvas.White, 2*pixel)
	}
}
