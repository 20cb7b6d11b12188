// Package canvas draws on an HTML canvas. A call from Go into JavaScript costs
// microseconds, so a picture is recorded as a list of numbers and crosses over in one
// call, to be played by static/canvas.js.
package canvas

// Color is 0xRRGGBBAA.
type Color uint32

// The colors that every game needs.
const (
	White Color = 0xffffffff
	Black Color = 0x000000ff
)

// Fade returns c with its opacity scaled by a share from 0 to 1.
func (c Color) Fade(share float64) Color {
	return c&^0xff | Color(float64(c&0xff)*min(max(share, 0), 1))
}

// Mix returns the color a share of the way from c to other.
func (c Color) Mix(other Color, share float64) Color {
	share = min(max(share, 0), 1)
	var mixed Color
	for shift := 0; shift < 32; shift += 8 {
		from, to := float64(c>>shift&0xff), float64(other>>shift&0xff)
		mixed |= Color(from+(to-from)*share) << shift
	}
	return mixed
}
