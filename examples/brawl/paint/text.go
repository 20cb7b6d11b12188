package paint

import (
	"math"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// Align says which point of a line of text is given.
type Align float64

// The alignments.
const (
	Left   Align = 0
	Center Align = 0.5
	Right  Align = 1
)

// Style is how text looks.
type Style struct {
	Size   float64
	Color  Color
	Align  Align
	Shadow bool
	// Fit, unless 0, is the most that the text may be wide. Longer text is made smaller.
	Fit float64
}

// Text draws one line, with the middle of its capitals at the height of at.
func (c *Canvas) Text(text string, at Point, s Style) {
	if width := c.Measure(text, s.Size); s.Fit > 0 && width > s.Fit {
		s.Size *= s.Fit / width
	}
	c.Flush()
	size := s.Size * c.scale.X
	pen := c.pixel(at).Plus(-float64(s.Align)*c.Measure(text, size), size*0.36)
	if s.Shadow {
		c.letters(text, pen.Plus(0, max(size/14, 1)), size, Ink.Fade(float64(s.Color.A)*0.85))
	}
	c.letters(text, pen, size, s.Color)
}

func (c *Canvas) letters(text string, pen Point, size float64, color Color) {
	op := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
	op.ColorScale.Scale(color.R, color.G, color.B, color.A)
	for _, r := range text {
		if g := c.font.glyph(r, size); g.image != nil {
			op.GeoM.Reset()
			op.GeoM.Translate(g.corner.X, g.corner.Y)
			op.GeoM.Scale(size/g.size, size/g.size)
			op.GeoM.Translate(pen.X, math.Round(pen.Y))
			c.dst.DrawImage(g.image, &op)
		}
		pen.X += c.font.advance(r) * size
	}
}

// Measure returns how wide text is at a size.
func (c *Canvas) Measure(text string, size float64) (width float64) {
	for _, r := range text {
		width += c.font.advance(r) * size
	}
	return width
}

// Wrap breaks text into lines of at most a width, between words where it can.
func (c *Canvas) Wrap(text string, size, width float64) (lines []string) {
	start, used := 0, 0.0
	for i, r := range text {
		used += c.font.advance(r) * size
		if used <= width {
			continue
		}
		end := i
		if space := strings.LastIndexByte(text[start:i], ' '); space > 0 {
			end = start + space + 1
		}
		lines = append(lines, strings.TrimSpace(text[start:end]))
		start, used = end, c.Measure(text[end:i]+string(r), size)
	}
	return append(lines, text[start:])
}
