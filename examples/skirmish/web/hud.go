//go:build js

package main

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/skirmish/setup"
)

const (
	minimapSize = 160
	minimapLeft = shell.Width - minimapSize - 20
	minimapTop  = 64
	minimapDots = 300 // a sample of the units shows the armies well enough
)

func (v *view) hud() {
	c, w := v.Canvas, v.World
	c.Box(0, 0, shell.Width, 46, ink.Fade(0.85))
	for i, side := range w.Sides {
		p, x := instep.Player(i), 18+275*float64(i)
		name := setup.Game.Who(p)
		if p == v.Seat {
			name += " · you"
		} else if side.Absent > 0 {
			name += " · away"
		}
		c.Text(name, x, 18, 17, canvas.Left, colors[p])
		c.Text(fmt.Sprintf("%d units · %d", side.Units, side.Score), x+250, 18, 15, canvas.Right, canvas.White)
		c.Box(x, 32, 250, 6, canvas.White.Fade(0.15))
		c.Box(x, 32, 250*min(float64(side.Score)/float64(w.Settings.Goal), 1), 6, colors[p])
	}
	left := max(w.Settings.Seconds-w.Elapsed.Int(), 0)
	c.Text(fmt.Sprintf("%d:%02d", left/60, left%60), shell.Width-20, 24, 24, canvas.Right, canvas.White)
	v.minimap()

	hint := ""
	switch {
	case len(v.selected) > 0:
		hint = fmt.Sprint(len(v.selected), " selected")
	case v.Seat != shell.Nobody && v.lastAt == 0:
		hint = fmt.Sprintf("Drag over your army and send it to a beacon. Beacons score, and %d wins.", w.Settings.Goal)
	}
	if hint != "" {
		width := 24 + 10.5*float64(len(hint))
		c.Rect((shell.Width-width)/2, 56, width, 32, 16)
		c.Fill(ink.Fade(0.75))
	}
	c.Text(hint, shell.Width/2, 72, 18, canvas.Center, canvas.White.Fade(0.85))
}

func (v *view) minimap() {
	c, scale := v.Canvas, minimapSize/v.camera.size
	c.Box(minimapLeft-7, minimapTop-7, minimapSize+14, minimapSize+14, ink)
	v.ground(minimapLeft, minimapTop, minimapSize)
	c.Save()
	c.Place(minimapLeft, minimapTop, 0, scale)
	every := 1 + v.World.Units.Len()/minimapDots
	for h, u := range v.World.Units.All() {
		if h.Index()%every == 0 {
			c.Box(u.Pos.X.Float64(), u.Pos.Y.Float64(), 2/scale, 2/scale, colors[u.Owner])
		}
	}
	for _, b := range v.World.Beacons {
		c.Circle(b.Pos.X.Float64(), b.Pos.Y.Float64(), 5/scale)
		c.Stroke(colorOf(b.Owner), 2/scale)
	}
	left, top := v.camera.toMap(0, 0)
	right, bottom := v.camera.toMap(shell.Width, shell.Height)
	left, top = max(left, 0), max(top, 0)
	c.Rect(left, top, min(right, v.camera.size)-left, min(bottom, v.camera.size)-top, 0)
	c.Stroke(canvas.White.Fade(0.7), 1/scale)
	c.Restore()
}

// minimapPoint returns the point of the map that the pointer picks on the minimap.
func (v *view) minimapPoint() (x, y float64, ok bool) {
	x, y = (v.Pad.X-minimapLeft)/minimapSize, (v.Pad.Y-minimapTop)/minimapSize
	return x * v.camera.size, y * v.camera.size, min(x, y) >= 0 && max(x, y) <= 1
}
