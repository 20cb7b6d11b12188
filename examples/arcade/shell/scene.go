//go:build js

package shell

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/pace"
)

// The size of a Scene's canvas, in its own units.
const (
	Width  = 1280.0
	Height = 720.0
)

// Nobody is the Seat of a spectator.
const Nobody instep.Player = -1

// Scene is all that a [View] works with.
type Scene[W any] struct {
	World   *W // read-only
	Session instep.Session
	Seat    instep.Player // this page's, or Nobody

	Canvas  *canvas.Canvas
	Pad     *Pad
	Effects Effects

	Elapsed time.Duration // since the last Draw
	Time    float64       // seconds of drawing so far, for animation

	started bool
}

func (s *Scene[W]) observe(event instep.Event) {
	switch e := event.(type) {
	case instep.Started, instep.Resynced:
		s.started, s.Effects = true, Effects{}
	case instep.AnyEffect:
		s.Effects.cancelIfUndone(e)
	}
	if seats := s.Session.Local(); len(seats) > 0 {
		s.Seat = seats[0]
	}
}

// Previous returns the state one tick before World, to draw between the two.
func (s *Scene[W]) Previous() *W {
	if !s.started {
		return s.World
	}
	return instep.Previous[W](s.Session)
}

// Between returns where to draw a point that no rollback ever corrects.
func (s *Scene[W]) Between(previous, current fixed.Vec2) (x, y float64) {
	x0, y0 := previous.Float64()
	x1, y1 := current.Float64()
	alpha := s.Session.Alpha()
	return x0 + (x1-x0)*alpha, y0 + (y1-y0)*alpha
}

// Glider hides the corrections to one point.
type Glider struct{ x, y pace.Blend }

// Glide returns where to draw a point, easing over any correction smaller than snap.
// A step longer than that is a teleport. Call it once in each Draw.
func (s *Scene[W]) Glide(g *Glider, previous, current fixed.Vec2, snap float64) (x, y float64) {
	if previous.Dist(current).Float64() > snap {
		previous, *g = current, Glider{}
	}
	g.x.Snap, g.y.Snap = snap, snap
	tick, alpha := int64(s.Session.Tick()), s.Session.Alpha()
	return g.x.At(tick, previous.X.Float64(), current.X.Float64(), alpha, s.Elapsed),
		g.y.At(tick, previous.Y.Float64(), current.Y.Float64(), alpha, s.Elapsed)
}
