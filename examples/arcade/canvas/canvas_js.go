package canvas

import (
	"encoding/binary"
	"math"
	"syscall/js"
)

// op is an index into the table in static/canvas.js.
type op uint32

const (
	opSave op = iota
	opRestore
	opPlace
	opOpacity
	opLight
	opMoveTo
	opLineTo
	opArc
	opRoundRect
	opClose
	opFill
	opStroke
	opBox
	opGradient
	opGlow
	opText
	opBeginSheet
	opEndSheet
	opStamp
)

// Align says which part of a text lies at its x.
type Align int

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// Canvas records a picture. Shapes add to a path, which Fill or Stroke paints and ends.
type Canvas struct {
	painter js.Value
	list    []byte // 32-bit words
	sheets  int
}

// New returns a canvas whose coordinates run to width and height, however large the
// element is on the page.
func New(element js.Value, width, height float64) *Canvas {
	return &Canvas{painter: js.Global().Get("Painter").New(element, width, height)}
}

// Flush shows what was recorded, in place of the last picture.
func (c *Canvas) Flush() {
	js.CopyBytesToJS(c.painter.Call("reserve", len(c.list)), c.list)
	c.painter.Call("paint", len(c.list))
	c.list = c.list[:0]
}

func (c *Canvas) word(w uint32) { c.list = binary.LittleEndian.AppendUint32(c.list, w) }

func (c *Canvas) add(o op, numbers ...float64) {
	c.word(uint32(o))
	for _, n := range numbers {
		c.word(math.Float32bits(float32(n)))
	}
}

// Save keeps the placement, opacity and lighting for the matching Restore.
func (c *Canvas) Save() { c.add(opSave) }

// Restore undoes Place, Opacity and Light since the matching Save.
func (c *Canvas) Restore() { c.add(opRestore) }

// Place moves the origin to x, y, and turns and scales what follows about it.
func (c *Canvas) Place(x, y, angle, scale float64) { c.add(opPlace, x, y, angle, scale) }

// Opacity scales the opacity of what follows.
func (c *Canvas) Opacity(share float64) { c.add(opOpacity, min(max(share, 0), 1)) }

// Light makes what follows add to the picture instead of covering it.
func (c *Canvas) Light() { c.add(opLight) }

// MoveTo begins a line.
func (c *Canvas) MoveTo(x, y float64) { c.add(opMoveTo, x, y) }

// LineTo continues a line.
func (c *Canvas) LineTo(x, y float64) { c.add(opLineTo, x, y) }

// Line adds a straight line.
func (c *Canvas) Line(x0, y0, x1, y1 float64) { c.MoveTo(x0, y0); c.LineTo(x1, y1) }

// Polygon adds a closed shape, given as x, y, x, y and so on.
func (c *Canvas) Polygon(xy ...float64) {
	c.MoveTo(xy[0], xy[1])
	for i := 2; i < len(xy); i += 2 {
		c.LineTo(xy[i], xy[i+1])
	}
	c.add(opClose)
}

// Arc adds a part of a circle, clockwise between two angles.
func (c *Canvas) Arc(x, y, radius, from, to float64) { c.add(opArc, x, y, max(radius, 0), from, to) }

// Circle adds a circle.
func (c *Canvas) Circle(x, y, radius float64) { c.Arc(x, y, radius, 0, 2*math.Pi) }

// Rect adds a rectangle whose corners have a radius.
func (c *Canvas) Rect(x, y, w, h, radius float64) { c.add(opRoundRect, x, y, w, h, radius) }

// Fill paints the inside of the path.
func (c *Canvas) Fill(color Color) { c.add(opFill); c.word(uint32(color)) }

// Stroke paints along the path.
func (c *Canvas) Stroke(color Color, width float64) { c.add(opStroke, width); c.word(uint32(color)) }

// Box paints a rectangle. It is much faster than Rect and Fill.
func (c *Canvas) Box(x, y, w, h float64, color Color) {
	c.add(opBox, x, y, w, h)
	c.word(uint32(color))
}

// Gradient paints a rectangle that changes color from top to bottom.
func (c *Canvas) Gradient(x, y, w, h float64, top, bottom Color) {
	c.add(opGradient, x, y, w, h)
	c.word(uint32(top))
	c.word(uint32(bottom))
}

// Glow paints a disc that fades away towards its edge.
func (c *Canvas) Glow(x, y, radius float64, color Color) {
	c.add(opGlow, x, y, max(radius, 0))
	c.word(uint32(color))
}

// Text paints a line of bold text, centred on y.
func (c *Canvas) Text(text string, x, y, size float64, align Align, color Color) {
	c.add(opText, x, y, size, float64(align), float64(len(text)))
	c.word(uint32(color))
	c.list = append(c.list, text...)
	c.list = append(c.list, make([]byte, -len(text)&3)...)
}

// Sheet is a set of pictures that are painted once and stamped often: sprites, or a
// backdrop.
type Sheet struct {
	Width, Height int // of each picture, in pixels
	Count         int // 1
	Paint         func(c *Canvas, picture int)

	id int // from 1, once painted
}

// Stamp paints a sheet's picture into a rectangle. A sheet belongs to one canvas.
func (c *Canvas) Stamp(s *Sheet, picture int, x, y, w, h float64) {
	const columns = 16
	corner := func(picture int) (x, y float64) {
		return float64(picture % columns * s.Width), float64(picture / columns * s.Height)
	}
	if s.id == 0 {
		c.sheets++
		s.id = c.sheets
		count := max(s.Count, 1)
		c.add(opBeginSheet, float64(s.id), float64(min(count, columns)*s.Width), float64((count+columns-1)/columns*s.Height))
		for i := range count {
			left, top := corner(i)
			c.Save()
			c.Place(left, top, 0, 1)
			s.Paint(c, i)
			c.Restore()
		}
		c.add(opEndSheet)
	}
	left, top := corner(picture)
	c.add(opStamp, float64(s.id), left, top, float64(s.Width), float64(s.Height), x, y, w, h)
}
