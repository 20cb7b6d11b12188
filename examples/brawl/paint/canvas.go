// Package paint draws smooth shapes and text on an Ebitengine image. Every shape is a
// rounded box to one small shader, so the game has no image files and is sharp at any size.
package paint

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// The size of the page, which is stretched over the whole screen. On it +Y is down.
const (
	Width  = 1280
	Height = 720
)

// The shader gets a point relative to the box, and the box's half size, corner radius and blur.
const shaderSource = `//kage:unit pixels
package main

func Fragment(_ vec4, point vec2, color vec4, box vec4) vec4 {
	q := abs(point) - box.xy + box.z
	outside := length(max(q, 0)) + min(max(q.x, q.y), 0) - box.z
	return color * smoothstep(0, 1, 0.5-outside/box.w)
}
`

// Canvas gathers shapes, and draws them in few calls.
type Canvas struct {
	shader   *ebiten.Shader
	font     *typeface
	dst      *ebiten.Image
	origin   Point // in pixels
	scale    Point // pixels for each unit
	vertices []ebiten.Vertex
	indices  []uint32
}

// NewCanvas returns a canvas with the game's font.
func NewCanvas() (*Canvas, error) {
	shader, err := ebiten.NewShader([]byte(shaderSource))
	if err != nil {
		return nil, err
	}
	font, err := newTypeface()
	return &Canvas{shader: shader, font: font}, err
}

// Begin starts a picture, in the coordinates of the page. Flush ends it.
func (c *Canvas) Begin(dst *ebiten.Image) {
	c.dst = dst
	c.UsePage()
}

// UsePage draws what follows in the coordinates of the page.
func (c *Canvas) UsePage() {
	k := float64(c.dst.Bounds().Dx()) / Width
	c.origin, c.scale = Point{}, Point{k, k}
}

// UseWorld draws what follows in coordinates where +Y is up. Center is in the middle of
// the page, and one unit is zoom long on it.
func (c *Canvas) UseWorld(center Point, zoom float64) {
	k := float64(c.dst.Bounds().Dx()) / Width
	c.scale = Point{k * zoom, -k * zoom}
	c.origin = Point{k*Width/2 - center.X*c.scale.X, k*Height/2 - center.Y*c.scale.Y}
}

func (c *Canvas) pixel(p Point) Point {
	return Point{c.origin.X + p.X*c.scale.X, c.origin.Y + p.Y*c.scale.Y}
}

// Shape is a box with round corners.
type Shape struct {
	Center, Half        Point
	Radius, Angle, Blur float64
}

// Draw draws a shape.
func (c *Canvas) Draw(s Shape, color Color) {
	k := c.scale.X
	blur := max(s.Blur*k, 1.5)
	half := s.Half.Mul(k)
	radius := min(s.Radius*k, half.X, half.Y)
	c.fan(4)
	for _, corner := range [...]Point{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}} {
		local := Point{corner.X * (half.X + blur/2), corner.Y * (half.Y + blur/2)}
		v := vertex(c.pixel(s.Center.Add(local.Mul(1/k).Turn(s.Angle))), color)
		v.SrcX, v.SrcY = float32(local.X), float32(local.Y)
		v.Custom0, v.Custom1, v.Custom2, v.Custom3 = float32(half.X), float32(half.Y), float32(radius), float32(blur)
		c.vertices = append(c.vertices, v)
	}
}

// Box draws an upright box with round corners.
func (c *Canvas) Box(center, half Point, radius float64, color Color) {
	c.Draw(Shape{Center: center, Half: half, Radius: radius}, color)
}

// Disc draws a filled circle.
func (c *Canvas) Disc(center Point, radius float64, color Color) {
	c.Box(center, Point{radius, radius}, radius, color)
}

// Glow draws a disc that fades out toward its radius.
func (c *Canvas) Glow(center Point, radius float64, color Color) {
	c.Draw(Shape{Center: center, Half: Point{radius / 2, radius / 2}, Radius: radius, Blur: radius}, color)
}

// Line draws a line with round ends.
func (c *Canvas) Line(from, to Point, width float64, color Color) {
	d := to.Sub(from)
	c.Draw(Shape{Center: from.Lerp(to, 0.5), Half: Point{(d.Len() + width) / 2, width / 2}, Radius: width, Angle: math.Atan2(d.Y, d.X)}, color)
}

// Polygon draws a convex polygon with hard edges, so that neighbours join without a seam.
// The colour at each corner is shade's.
func (c *Canvas) Polygon(shade func(Point) Color, corners ...Point) {
	c.fan(len(corners))
	for _, corner := range corners {
		v := vertex(c.pixel(corner), shade(corner))
		v.Custom0, v.Custom1, v.Custom3 = 1, 1, 1
		c.vertices = append(c.vertices, v)
	}
}

// Rect draws an upright rectangle with hard edges.
func (c *Canvas) Rect(a, b Point, shade func(Point) Color) {
	c.Polygon(shade, a, Point{b.X, a.Y}, b, Point{a.X, b.Y})
}

// fan joins the next vertices into triangles.
func (c *Canvas) fan(corners int) {
	first := uint32(len(c.vertices))
	for i := range uint32(corners - 2) {
		c.indices = append(c.indices, first, first+i+1, first+i+2)
	}
}

func vertex(at Point, color Color) ebiten.Vertex {
	return ebiten.Vertex{DstX: float32(at.X), DstY: float32(at.Y), ColorR: color.R, ColorG: color.G, ColorB: color.B, ColorA: color.A}
}

// Flush draws the shapes that have been gathered.
func (c *Canvas) Flush() {
	if len(c.indices) > 0 {
		c.dst.DrawTrianglesShader32(c.vertices, c.indices, c.shader, nil)
	}
	c.vertices, c.indices = c.vertices[:0], c.indices[:0]
}
