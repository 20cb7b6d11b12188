//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/orbit/rules"
)

var nebula = canvas.Sheet{Width: 1280, Height: 720, Paint: func(c *canvas.Canvas, _ int) {
	c.Box(0, 0, shell.Width, shell.Height, 0x060815ff)
	c.Glow(260, 160, 560, 0x4a238058)
	c.Glow(1080, 600, 620, 0x0f4f7a58)
	c.Glow(820, 80, 320, 0x80235030)
}}

// globes are the planet and a moon, each of radius 160 in the middle of its picture.
var globes = canvas.Sheet{Width: 512, Height: 512, Count: 2, Paint: func(c *canvas.Canvas, picture int) {
	const radius, cell = 160, 2
	const night = canvas.Color(0x0a1030ff)
	surface, rim := craters, canvas.Color(0x555b7dff)
	c.Place(256, 256, 0, 1)
	if picture == 0 {
		surface, rim = clouds, 0x7fcfffff
		c.Glow(0, 0, 255, 0x4fb4ffd0)
	}
	for row := -radius; row < radius; row += cell {
		for column := -radius; column < radius; column += cell {
			if x, y := (float64(column)+cell/2)/radius, (float64(row)+cell/2)/radius; x*x+y*y < 1 {
				z := math.Sqrt(1 - x*x - y*y)
				c.Box(float64(column), float64(row), cell, cell, night.Mix(surface(x, y, z), 0.3-0.5*x-0.45*y+0.5*z))
			}
		}
	}
	c.Circle(0, 0, radius)
	c.Stroke(rim, 3)
}}

func clouds(x, y, z float64) canvas.Color {
	latitude := y + 0.3*x - 0.25*z + 0.035*math.Sin(9*x+5*z)
	return canvas.Color(0x2a74d8ff).Mix(0xa5f0f0ff, 0.4+0.25*math.Sin(13*latitude)+0.15*math.Sin(31*latitude))
}

func craters(x, y, _ float64) canvas.Color {
	for i := range 9 {
		sin, cos := math.Sincos(float64(i) * 2.4)
		if out := 0.25 + float64(i)/13; math.Hypot(x-cos*out, y-sin*out) < 0.09+0.12*shell.Noise(i) {
			return 0x8a8fb0ff
		}
	}
	return 0xc3c8e0ff
}

// sky draws stars that slide by more slowly the further off they are.
func (v *view) sky() {
	wrap := func(at, size float64) float64 { return at - size*math.Floor(at/size) }
	v.Canvas.Stamp(&nebula, 0, 0, 0, shell.Width, shell.Height)
	for i := range 220 {
		near := float64(1+i%4) / 4
		x := wrap(shell.Noise(i)*shell.Width-v.camera.x*near/2, shell.Width)
		y := wrap(shell.Noise(i+500)*shell.Height-v.camera.y*near/2, shell.Height)
		v.Canvas.Box(x, y, 1+1.4*near, 1+1.4*near, canvas.White.Fade(0.2+0.55*near))
	}
}

func (v *view) bodies() {
	c := v.Canvas
	for _, moon := range v.World.Moons {
		c.Circle(0, 0, moon.Orbit.Float64())
	}
	c.Stroke(0x8fa8ff30, 1)
	c.Circle(0, 0, rules.Arena.Float64())
	c.Stroke(0x7a6bffb0, 5)
	before := v.Previous().Bodies()
	for i, body := range v.World.Bodies() {
		x, y := v.Between(before[i].Center, body.Center)
		half := body.Radius.Float64() * 256 / 160
		c.Stamp(&globes, min(i, 1), x-half, y-half, 2*half, 2*half)
	}
}
