package paint

import (
	"image"
	"image/draw"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// typeface keeps the letters of the Go font as images. It has Latin, Greek and Cyrillic.
// Ebitengine's text/v2 shapes every script, but is far larger.
type typeface struct {
	font   *sfnt.Font
	buffer sfnt.Buffer
	glyphs map[glyphKey]glyph
}

type glyphKey struct {
	index sfnt.GlyphIndex
	size  float64
}

type glyph struct {
	image  *ebiten.Image // nil for a space
	corner Point
	size   float64
}

func newTypeface() (*typeface, error) {
	f, err := opentype.Parse(gobold.TTF)
	return &typeface{font: f, glyphs: map[glyphKey]glyph{}}, err
}

// index returns 0, which is drawn as a box, for a letter that the font lacks.
func (t *typeface) index(r rune) sfnt.GlyphIndex {
	index, _ := t.font.GlyphIndex(&t.buffer, r)
	return index
}

// advance returns the width of a letter at size 1.
func (t *typeface) advance(r rune) float64 {
	const size = 1024
	advance, _ := t.font.GlyphAdvance(&t.buffer, t.index(r), size, font.HintingNone)
	return float64(advance) / size
}

// glyph returns a letter at one of a few sizes, which is near the one asked for.
func (t *typeface) glyph(r rune, size float64) glyph {
	key := glyphKey{t.index(r), math.Ceil(size)}
	if size > 32 {
		key.size = min(math.Exp2(math.Ceil(math.Log2(size))), 256)
	}
	g, ok := t.glyphs[key]
	if !ok {
		g = t.render(r, key.size)
		t.glyphs[key] = g
	}
	return g
}

func (t *typeface) render(r rune, size float64) glyph {
	face, _ := opentype.NewFace(t.font, &opentype.FaceOptions{Size: size, DPI: 72}) // it never fails
	bounds, mask, from, _, _ := face.Glyph(fixed.Point26_6{}, r)
	if bounds.Empty() {
		return glyph{}
	}
	// A clear margin keeps the edges smooth when the image is scaled.
	padded := image.NewRGBA(bounds.Inset(-1))
	draw.Draw(padded, bounds, mask, from, draw.Src)
	return glyph{ebiten.NewImageFromImage(padded), Point{float64(padded.Rect.Min.X), float64(padded.Rect.Min.Y)}, size}
}
