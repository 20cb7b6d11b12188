//go:build js

package main

import (
	"math"
	"time"

	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/pace"
)

const (
	scrollSpeed = 900                     // canvas units a second
	farthest    = shell.Height - 2*margin // canvas units to the whole map
	margin      = 56                      // round the map, to clear the overlays
	closest     = 36                      // canvas units to a map unit
)

// camera maps between the map and the canvas.
type camera struct {
	size       float64 // of the map
	x, y       float64 // the point in the middle of the canvas
	zoom, goal float64
}

func (c *camera) toMap(x, y float64) (float64, float64) {
	return c.x + (x-shell.Width/2)/c.zoom, c.y + (y-shell.Height/2)/c.zoom
}

// under returns the point of the map that the pointer is on. Floats may shape an
// order: only the order is sent, and every peer gets the same bits.
func (c *camera) under(pad *shell.Pad) fixed.Vec2 { return c.at(pad.X, pad.Y) }

func (c *camera) at(x, y float64) fixed.Vec2 {
	x, y = c.toMap(x, y)
	return fixed.V2(fixed.FromFloat(x), fixed.FromFloat(y))
}

func (c *camera) steer(pad *shell.Pad, dt time.Duration) {
	step := scrollSpeed * dt.Seconds()
	dx, dy := axis(pad, "KeyA", "KeyD")+axis(pad, "ArrowLeft", "ArrowRight"), axis(pad, "KeyW", "KeyS")+axis(pad, "ArrowUp", "ArrowDown")

	// A gamepad moves the pointer, which pushes the view along at the edges.
	x, y := pad.X+axis(pad, shell.PadLeft, shell.PadRight)*step/2, pad.Y+axis(pad, shell.PadUp, shell.PadDown)*step/2
	if x != pad.X || y != pad.Y {
		pad.X, pad.Y = min(max(x, 0), shell.Width), min(max(y, 0), shell.Height)
		dx, dy = dx+2*(x-pad.X)/step, dy+2*(y-pad.Y)/step
	}
	c.x, c.y = c.x+dx*step/c.zoom, c.y+dy*step/c.zoom

	// The point under the pointer stays there.
	notches := pad.Wheel + (axis(pad, shell.PadR, shell.PadL)+axis(pad, "Equal", "Minus"))*6*dt.Seconds()
	c.goal = min(max(c.goal*math.Pow(0.8, notches), farthest/c.size), closest)
	x0, y0 := c.toMap(pad.X, pad.Y)
	c.zoom += (c.goal - c.zoom) * pace.Smooth(0.25, dt)
	x1, y1 := c.toMap(pad.X, pad.Y)
	c.x, c.y = c.within(c.x+x0-x1, shell.Width), c.within(c.y+y0-y1, shell.Height)
}

// within keeps the view on the map along one axis.
func (c *camera) within(at, extent float64) float64 {
	half := min((extent/2-margin)/c.zoom, c.size/2)
	return min(max(at, half), c.size-half)
}

func axis(pad *shell.Pad, less, more shell.Button) float64 {
	switch {
	case pad.Held(less) == pad.Held(more):
		return 0
	case pad.Held(less):
		return -1
	}
	return 1
}
