//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
)

// backdrop is a terrace in the mountains, at dusk.
var backdrop = canvas.Sheet{Width: 1920, Height: 1080, Paint: func(c *canvas.Canvas, _ int) {
	const horizon = floor - 40
	c.Place(0, 0, 0, 1920/shell.Width)
	c.Gradient(0, 0, shell.Width, 260, 0x120f33ff, 0x4a2463ff)
	c.Gradient(0, 259, shell.Width, 240, 0x4a2463ff, 0xf0706aff)
	for i := range 90 {
		c.Box(shell.Noise(i)*shell.Width, shell.Noise(i+100)*260, 1.6, 1.6, canvas.White.Fade(0.7*shell.Noise(i+200)))
	}
	c.Glow(middle, 350, 380, 0xff9a6a70)
	c.Circle(middle, 350, 112)
	c.Fill(0xffd9a8ff)
	for ridge, color := range []canvas.Color{0x8a4072ff, 0x572b62ff, 0x321d4aff} {
		far := float64(2 - ridge)
		c.MoveTo(0, horizon)
		for i := range 33 {
			x := float64(i) * 40
			valley := math.Abs(x-middle) / middle
			c.LineTo(x, 500-42*far-valley*(30+40*far)-(14+12*far)*shell.Noise(i+50*ridge)-18*math.Sin(x/95+far*2))
		}
		c.LineTo(shell.Width, horizon)
		c.Fill(color)
	}

	c.Gradient(0, horizon, shell.Width, shell.Height-horizon, 0x3d2a4dff, 0x17112bff)
	for i := -12.0; i <= 12; i++ {
		c.Line(middle+i*70, horizon, middle+i*125, shell.Height)
	}
	c.Stroke(ink.Fade(0.5), 2)
	c.Box(0, horizon-46, shell.Width, 6, ink)
	c.Box(0, horizon-4, shell.Width, 6, ink)
	for x := 36.0; x < shell.Width; x += 120 {
		c.Box(x, horizon-56, 8, 56, ink)
	}
	for _, x := range []float64{22, shell.Width - 22} {
		c.Box(x-6, 330, 12, floor-325, ink)
		c.Glow(x, 320, 110, 0xffa54f70)
		c.Rect(x-16, 296, 32, 46, 12)
		c.Fill(0xffc27aff)
	}
}}
