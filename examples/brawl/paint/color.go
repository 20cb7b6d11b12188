package paint

// Color is a colour whose parts are from 0 to 1, and are multiplied by its alpha.
type Color struct{ R, G, B, A float32 }

// The colours that the game and its menus share.
var (
	White = Hex(0xfffaf0)
	Ink   = Hex(0x1d1533)
	Gold  = Hex(0xffd24a)
)

// Hex returns the opaque colour 0xRRGGBB.
func Hex(rgb uint32) Color {
	return Color{float32(rgb>>16&0xff) / 0xff, float32(rgb>>8&0xff) / 0xff, float32(rgb&0xff) / 0xff, 1}
}

// Mix returns the colour that is a share of the way to d.
func (c Color) Mix(d Color, share float64) Color {
	k := float32(min(max(share, 0), 1))
	return Color{c.R + (d.R-c.R)*k, c.G + (d.G-c.G)*k, c.B + (d.B-c.B)*k, c.A + (d.A-c.A)*k}
}

// Fade returns c with a share of its opacity.
func (c Color) Fade(share float64) Color { return Color{}.Mix(c, share) }

// Flat is the shade that is c everywhere.
func (c Color) Flat(Point) Color { return c }

// Gradient returns a shade that goes from one colour at one height to another at another.
func Gradient(fromY float64, from Color, toY float64, to Color) func(Point) Color {
	return func(p Point) Color { return from.Mix(to, (p.Y-fromY)/(toY-fromY)) }
}
