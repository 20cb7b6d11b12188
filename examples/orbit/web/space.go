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
	const radius = 160
	dark, light, spots := canvas.Color(0x14286bff), canvas.Color(0x3fa9e0ff), canvas.Color(0x7ee8c050)
	c.Place(256, 256, 0, 1)
	if picture == 0 {
		c.Glow(0, 0, 255, 0x4fb4ffd0)
	} else {
		dark, light, spots = 0x2f3350ff, 0xa5abc9ff, 0x22263f50
	}
	for i := 0.0; i < 1; i += 0.04 {
		c.Circle(-radius*0.45*i, -radius*0.45*i, radius*(1-0.75*i))
		c.Fill(dark.Mix(light, math.Sqrt(i)))
	}
	for i := range 16 >> picture {
		sin, cos := math.Sincos(float64(i) * 2.4)
		out := 30 + 90*shell.Noise(i)
		c.Circle(cos*out, sin*out, 14+24*shell.Noise(i+40))
	}
	c.Fill(spots)
}}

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
