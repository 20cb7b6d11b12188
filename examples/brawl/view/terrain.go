package view

import (
	"math"

	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/physics"
)

var (
	darkRock  = paint.Hex(0x2e2147)
	lightRock = paint.Hex(0x6b4468)
	grass     = paint.Hex(0x7bd66a)
	moss      = paint.Hex(0x2f9160)
	wood      = paint.Hex(0xd99a5b)
	darkWood  = paint.Hex(0x87502f)
)

// outlines has the corners of each kind of rock. The first two are the ends of its top, or of its slope.
var outlines = map[physics.Tile][]paint.Point{
	physics.Solid:           {{X: 0, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: 0}, {X: 0, Y: 0}},
	physics.SlopeLowerLeft:  {{X: 0, Y: 1}, {X: 1, Y: 0}, {X: 0, Y: 0}},
	physics.SlopeLowerRight: {{X: 0, Y: 0}, {X: 1, Y: 1}, {X: 1, Y: 0}},
	physics.SlopeUpperLeft:  {{X: 0, Y: 0}, {X: 1, Y: 1}, {X: 0, Y: 1}},
	physics.SlopeUpperRight: {{X: 0, Y: 1}, {X: 1, Y: 0}, {X: 1, Y: 1}},
}

// drawTerrain draws the tiles in passes, so that no tile covers what its neighbour grows.
func drawTerrain(c *paint.Canvas, m *level.Map) {
	shade := paint.Gradient(0, darkRock, float64(m.Height)*0.45, lightRock)
	eachTile(m, func(x, y int, at paint.Point, outline []paint.Point) {
		var corners [4]paint.Point
		for i, p := range outline {
			corners[i] = at.Add(p)
		}
		if len(outline) == 3 {
			c.Line(corners[0], corners[1], 0.06, shade(at.Plus(0, 0.5)))
		}
		if outline != nil {
			c.Polygon(shade, corners[:len(outline)]...)
		}
		if m.At(x, y) == physics.Solid && scatter(x, y) < 0.55 {
			stone := at.Plus(0.3+0.4*scatter(x+99, y), 0.2+0.4*scatter(x, y+99))
			c.Box(stone, paint.Pt(0.12+scatter(y, x)*0.14, 0.09), 1, shade(stone).Mix(paint.White, 0.08))
		}
	})
	for _, layer := range [...]struct {
		drop, width float64
		color       paint.Color
	}{{0.2, 0.36, moss}, {0.08, 0.24, grass}} {
		eachTile(m, func(x, y int, at paint.Point, outline []paint.Point) {
			from, to := at.Plus(0, 1-layer.drop), at.Plus(1, 1-layer.drop)
			switch tile := m.At(x, y); {
			case tile == physics.SlopeLowerLeft || tile == physics.SlopeLowerRight:
				from, to = at.Add(outline[0]).Plus(0, -layer.drop), at.Add(outline[1]).Plus(0, -layer.drop)
			case outline == nil || outlines[m.At(x, y+1)] != nil:
				return
			}
			c.Line(from, to, layer.width, layer.color)
		})
	}
	eachTile(m, func(x, y int, at paint.Point, _ []paint.Point) {
		switch {
		case m.At(x, y) == physics.Platform:
			c.Box(at.Plus(0.5, 0.8), paint.Pt(0.52, 0.2), 0.1, darkWood)
			c.Box(at.Plus(0.5, 0.87), paint.Pt(0.47, 0.13), 0.07, wood)
		case m.At(x, y) == physics.Solid && m.At(x, y+1) == physics.Empty && scatter(y, x) < 0.4:
			root := at.Plus(0.2+0.6*scatter(x, y), 1)
			c.Line(root, root.Plus(-0.08, 0.2), 0.07, grass)
			c.Line(root, root.Plus(0.09, 0.28), 0.07, grass)
			c.Disc(root.Plus(0.09, 0.3), 0.07, paint.White.Mix(Colors[x%rules.Seats], 0.5))
		}
	})
}

// eachTile visits the tiles that are not empty. The outline is nil for a platform.
func eachTile(m *level.Map, visit func(x, y int, at paint.Point, outline []paint.Point)) {
	for i, tile := range m.Tiles {
		if tile != physics.Empty {
			x, y := i%int(m.Width), i/int(m.Width)
			visit(x, y, paint.Pt(float64(x), float64(y)), outlines[tile])
		}
	}
}

func drawLift(c *paint.Canvas, lift level.Lift, top paint.Point, clock float64) {
	for i := range 13 {
		c.Disc(point(lift.Start).Lerp(point(lift.Start.Add(lift.Travel)), float64(i)/12).Plus(0, -0.2), 0.05, paint.White.Fade(0.25))
	}
	half := paint.Pt(lift.Width.Float64(), rules.LiftHeight.Float64()).Mul(0.5)
	for _, side := range [...]float64{-1, 1} {
		hub := top.Plus(side*(half.X-0.45), -0.6)
		c.Glow(hub.Plus(0, -0.1), 0.7, shallow.Fade(0.5))
		c.Line(hub, hub.Plus(0, 0.3), 0.12, paint.Ink)
		c.Box(hub, paint.Pt(0.1+0.35*math.Abs(math.Sin(clock*25)), 0.05), 1, foam)
	}
	c.Box(top.Plus(0, -half.Y), half, 0.15, paint.Hex(0x4d5a8c))
	c.Box(top.Plus(0, -0.09), paint.Pt(half.X, 0.09), 0.09, paint.Hex(0xc5d3f5))
}

// drawProp draws a box or a bomb.
func drawProp(c *paint.Canvas, prop rules.Prop, at paint.Point, clock float64) {
	r, angle := rules.CrateHalf.Float64(), prop.Angle.Float64()
	local := func(x, y float64) paint.Point { return at.Add(paint.Pt(x, y).Mul(r).Turn(angle)) }
	if prop.Flying {
		c.Glow(at, 1.1, paint.Gold.Fade(0.5))
	}
	switch prop.Kind {
	case rules.Box:
		c.Draw(paint.Shape{Center: at, Half: paint.Pt(r+0.04, r+0.04), Radius: 0.1, Angle: angle}, paint.Ink)
		c.Draw(paint.Shape{Center: at, Half: paint.Pt(r, r), Radius: 0.07, Angle: angle}, wood)
		c.Draw(paint.Shape{Center: at, Half: paint.Pt(r-0.11, r-0.11), Angle: angle}, darkWood)
		c.Line(local(-0.7, -0.7), local(0.7, 0.7), 0.13, wood)
		c.Line(local(-0.7, 0.7), local(0.7, -0.7), 0.13, wood)
	case rules.Bomb:
		shell := paint.Hex(0x3a3550)
		if prop.Fuse > 0 && prop.Fuse/5%2 == 0 {
			shell = paint.Hex(0xff4a3d)
		}
		c.Line(local(0, 1), local(0.3, 1.55), 0.07, paint.White)
		c.Line(local(0, 0.8), local(0, 1), 0.26, paint.Ink)
		c.Disc(at, r+0.04, paint.Ink)
		c.Disc(at, r-0.02, shell)
		c.Disc(at.Plus(-0.14, 0.15), 0.09, paint.White.Fade(0.6))
		if prop.Fuse > 0 {
			c.Glow(local(0.3, 1.55), 0.5+0.15*math.Sin(clock*40), paint.Gold)
		}
	}
}
