//go:build js

package main

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
)

const (
	directions  = 8
	kinds       = 4   // in the order of units.json
	spriteReach = 1.9 // from a sprite's middle to its edge, in the unit's radii
	shore       = 1   // tiles of sea round the picture of the terrain

	sea = canvas.Color(0x14304dff)
	ink = canvas.Color(0x10161cff)
)

// sprite returns the number of a picture in soldiers.
func sprite(owner instep.Player, kind, facing uint8, selected bool) int {
	n := 2 * ((int(owner)*kinds+int(kind%kinds))*directions + int(facing))
	if selected {
		n++
	}
	return n
}

var soldiers = canvas.Sheet{Width: 40, Height: 40, Count: 2 * rules.MaxPlayers * kinds * directions, Paint: paintSoldier}

// paintSoldier works in radii, facing right.
func paintSoldier(c *canvas.Canvas, picture int) {
	selected, facing := picture%2 == 1, picture/2%directions
	kind, color := picture/2/directions%kinds, colors[picture/2/directions/kinds]
	c.Place(20, 20, 2*math.Pi*float64(facing)/directions, 20/spriteReach)
	outline, steel := color.Mix(ink, 0.7), color.Mix(canvas.White, 0.7)
	if selected {
		outline, color = canvas.White, color.Mix(canvas.White, 0.2)
	}
	body := []func(){
		func() { c.Circle(0, 0, 0.85) },
		func() { c.Polygon(0.9, 0, -0.7, 0.85, -0.7, -0.85) },
		func() { c.Polygon(1.4, 0, 0.3, 0.65, -1.1, 0.55, -1.1, -0.55, 0.3, -0.65) },
		func() { c.Rect(-0.85, -0.75, 1.7, 1.5, 0.15) },
	}[kind]
	body()
	c.Stroke(outline, 0.36)
	body()
	c.Fill(color)
	switch kind {
	case 0:
		c.Line(-0.4, 0.5, 1.65, 0.25)
	case 1:
		c.Arc(0.1, 0, 1.15, -0.9, 0.9)
	case 2:
		c.Circle(-0.1, 0, 0.2)
	case 3:
		c.Line(-1.2, 0, 0.6, 0)
		c.Circle(-1.2, 0, 0.2)
	}
	c.Stroke(steel, 0.24)
}

const terrainTiles = rules.Tiles + 2*shore

// terrain works in tiles.
var terrain = canvas.Sheet{Width: 48 * terrainTiles, Height: 48 * terrainTiles, Paint: func(c *canvas.Canvas, _ int) {
	c.Place(48*shore, 48*shore, 0, 48)
	land := func(paint func(x, y float64, n int)) {
		for n := range rules.Tiles * rules.Tiles {
			if column, row := n%rules.Tiles, n/rules.Tiles; !rules.Water(column, row) {
				paint(float64(column), float64(row), n)
			}
		}
	}
	c.Box(-shore, -shore, terrainTiles, terrainTiles, sea)
	for _, band := range []struct {
		width float64
		color canvas.Color
	}{{0.42, 0x1b4266ff}, {0.24, 0x27608aff}, {0.11, 0x8f8a62ff}} {
		land(func(x, y float64, _ int) {
			c.Rect(x-band.width, y-band.width, 1+2*band.width, 1+2*band.width, 1.5*band.width)
			c.Fill(band.color)
		})
	}
	land(func(x, y float64, n int) {
		meadow := 0.5 + 0.2*math.Sin(x/2.3+math.Sin(y/3)*2) + 0.08*shell.Noise(n)
		c.Box(x, y, 1, 1, canvas.Color(0x24402fff).Mix(0x365a3aff, meadow))
	})
	land(func(x, y float64, n int) {
		x, y = x+0.1+0.8*shell.Noise(n+2000), y+0.2+0.7*shell.Noise(n+4000)
		c.Line(x, y, x-0.05, y-0.1)
		c.Line(x+0.04, y, x+0.08, y-0.13)
		c.Stroke(0x5c8a5280, 0.025)
	})
}}

// ground draws the map at a size, with its corner at x, y.
func (v *view) ground(x, y, size float64) {
	margin := size / rules.Tiles * shore
	v.Canvas.Stamp(&terrain, 0, x-margin, y-margin, size+2*margin, size+2*margin)
}
