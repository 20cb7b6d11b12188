package view

import (
	"math"

	"github.com/instep-netcode/instep/examples/brawl/paint"
)

var (
	zenith  = paint.Hex(0x2b2461)
	dusk    = paint.Hex(0xa9508f)
	horizon = paint.Hex(0xffb074)
	shallow = paint.Hex(0x35c0d8)
	deep    = paint.Hex(0x14306e)
	foam    = paint.Hex(0xd9fbff)
)

// drawSky draws all that is far away, on the page. The further it is, the less it moves with the camera.
func drawSky(c *paint.Canvas, eye paint.Point, waterline, clock float64) {
	const belt = 330
	base := min(480+eye.Y*5, waterline)
	c.UsePage()
	c.Rect(paint.Pt(0, 0), paint.Pt(paint.Width, belt), paint.Gradient(0, zenith, belt, dusk))
	c.Rect(paint.Pt(0, belt), paint.Pt(paint.Width, base), paint.Gradient(belt, dusk, 540, horizon))
	for i := range 40 {
		star := paint.Pt(scatter(i, 1)*paint.Width, scatter(i, 2)*240)
		c.Disc(star, 1+scatter(i, 3), paint.White.Fade((1-star.Y/240)*(0.55+0.3*math.Sin(clock*2+float64(i)))))
	}
	sun := paint.Pt(900-eye.X*2, base-105)
	c.Glow(sun, 260, paint.Hex(0xffd9a0).Fade(0.45))
	c.Disc(sun, 78, paint.Hex(0xffeebb))
	for i := range 7 {
		const span = paint.Width + 500
		x := math.Mod(scatter(i, 4)*span+clock*(4+6*scatter(i, 5))-eye.X*4+span, span) - 250
		drawCloud(c, paint.Pt(x, 110+float64(i)*44+eye.Y*2), 0.7+scatter(i, 6)*0.7)
	}
	drawRidge(c, base, eye.X*4, 120, 1, dusk.Mix(horizon, 0.35))
	drawRidge(c, base, eye.X*7+700, 75, 2, dusk.Mix(zenith, 0.2))
	c.Rect(paint.Pt(0, base), paint.Pt(paint.Width, paint.Height), paint.Gradient(base, horizon.Mix(dusk, 0.55), paint.Height, zenith.Mix(shallow, 0.35)))
	for i := range 9 {
		glint := paint.Pt(sun.X+14*math.Sin(clock+float64(i)*2), base+8+float64(i)*13)
		c.Box(glint, paint.Pt(70-float64(i)*6, 2), 2, paint.Hex(0xffeebb).Fade(0.5-float64(i)*0.05))
	}
}

func drawCloud(c *paint.Canvas, at paint.Point, size float64) {
	color := zenith.Mix(dusk, at.Y/330).Mix(paint.Hex(0xffc7b8), 0.12+at.Y/1500)
	c.Box(at, paint.Pt(95, 13).Mul(size), 99, color)
	c.Box(at.Plus(-16*size, -17*size), paint.Pt(50, 15).Mul(size), 99, color)
}

func drawRidge(c *paint.Canvas, base, shift, height float64, seed int, color paint.Color) {
	const step = 90
	peak := func(i int) paint.Point {
		rise := max(math.Sin(float64(i)*0.55+float64(seed))*0.7+scatter(i, seed)*0.5, 0)
		return paint.Pt(float64(i)*step-shift, base-rise*height)
	}
	for i := int(shift/step) - 1; peak(i).X < paint.Width; i++ {
		a, b := peak(i), peak(i+1)
		c.Polygon(color.Flat, a, b, paint.Pt(b.X, base), paint.Pt(a.X, base))
		c.Line(a, b, 1.5, color)
	}
}

// drawSea draws the water, which lets a little show through.
func drawSea(c *paint.Canvas, sight area, level, clock float64) {
	const step = 0.5
	wave := func(x float64) paint.Point {
		return paint.Pt(x, level+0.13*math.Sin(x*0.9+clock*2)+0.07*math.Sin(x*2.1-clock*3))
	}
	shade := paint.Gradient(level, shallow.Fade(0.8), level-1.5, deep.Mix(shallow, 0.4))
	for x := math.Floor(sight.low.X); x < sight.high.X; x += step {
		c.Polygon(shade, wave(x), wave(x+step), paint.Pt(x+step, level-1.5), paint.Pt(x, level-1.5))
	}
	for x := math.Floor(sight.low.X); x < sight.high.X; x += step {
		c.Line(wave(x), wave(x+step), 0.1, foam)
	}
	floor := min(sight.low.Y, level-6)
	c.Rect(paint.Pt(sight.low.X, level-1.5), paint.Pt(sight.high.X, floor), paint.Gradient(level-1.5, deep.Mix(shallow, 0.4), floor, deep))
}

// scatter returns a number from 0 to 1 that looks random, and is always the same for a and b.
func scatter(a, b int) float64 {
	h := uint32(a)*0x9e3779b1 ^ uint32(b)*0x85ebca6b
	h = (h ^ h>>15) * 0x2c1b3c6d
	return float64((h^h>>13)&0xffff) / 0x10000
}
