//go:build js

package main

import (
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/fixed"
)

var yard = canvas.Sheet{Width: rules.Width, Height: rules.Height, Paint: func(c *canvas.Canvas, _ int) {
	const tile, columns, paint = 40, rules.Width / 40, canvas.Color(0x7fa6ff28)
	c.Box(0, 0, rules.Width, rules.Height, 0x0e131fff)
	for i := range columns * rules.Height / tile {
		shade := canvas.Color(0x151b2bff).Mix(0x1b2338ff, shell.Noise(i))
		c.Box(float64(i%columns*tile)+1, float64(i/columns*tile)-1, tile-2, tile-2, shade)
	}
	c.Glow(640, 378, 520, 0x3d6bd030)
	c.Glow(90, 660, 380, 0xc23d8a28)
	c.Glow(1190, 90, 380, 0x1fb8a828)
	c.Circle(640, 378, 160)
	for _, spot := range rules.KitSpots {
		x, y := spot.Float64()
		c.Circle(x, y, 24)
	}
	c.Stroke(paint, 3)

	// Each coat goes on every wall before the next, so that walls that touch join up.
	coat := func(grow, dx, dy, radius float64, color canvas.Color) {
		for _, wall := range rules.Walls {
			x, y, w, h := rect(wall)
			c.Rect(x-grow+dx, y-grow+dy, w+2*grow, h+2*grow, radius)
		}
		c.Fill(color)
	}
	coat(4, 6, 9, 9, canvas.Black.Fade(0.35))
	coat(6, 0, 0, 9, 0x5b8cff22)
	coat(2, 0, 0, 4, 0x7fa6ffff)
	coat(0, 0, 0, 0, 0x2b3654ff)
	c.Box(0, 0, rules.Width, 52, 0x111727ff)
	c.Glow(640, 378, 44, 0x8fd0ffd0)
	c.Circle(640, 378, 26)
	c.Stroke(0xbfe4ffff, 3)
}}

func rect(b fixed.Box) (x, y, w, h float64) {
	x, y = b.Min.Float64()
	w, h = b.Size().Float64()
	return x, y, w, h
}
