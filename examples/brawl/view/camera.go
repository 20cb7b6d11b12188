package view

import (
	"math/rand/v2"
	"time"

	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/pace"
)

// camera glides after the fighters. The zero camera jumps to them.
type camera struct {
	center paint.Point
	zoom   float64
	shake  float64
}

// follow moves toward a view of the subjects, in an arena of the given size.
func (c *camera) follow(subjects []paint.Point, arena paint.Point, dt time.Duration) {
	c.shake *= pace.Decay(0.86, dt)
	if len(subjects) == 0 {
		if c.zoom > 0 {
			return
		}
		subjects = []paint.Point{{}, arena}
	}
	low, high := arena, paint.Point{}
	for _, p := range subjects {
		p = paint.Pt(min(max(p.X, 0), arena.X), min(max(p.Y, 3), arena.Y))
		low, high = paint.Pt(min(low.X, p.X), min(low.Y, p.Y)), paint.Pt(max(high.X, p.X), max(high.Y, p.Y))
	}
	size := high.Sub(low).Plus(13, 11)
	zoom, center := min(paint.Width/size.X, paint.Height/size.Y), low.Lerp(high, 0.5).Plus(0, -0.5)
	if len(subjects) > 1 {
		zoom = min(zoom, 50)
	}
	if c.zoom == 0 {
		c.center, c.zoom = center, zoom
	}
	c.center = c.center.Lerp(center, pace.Smooth(0.09, dt))
	c.zoom += (zoom - c.zoom) * pace.Smooth(0.05, dt)
}

var jolts = [rules.CueKinds]float64{rules.Hit: 0.08, rules.Stomped: 0.15, rules.Smashed: 0.22, rules.Sank: 0.3, rules.Exploded: 0.5}

func (c *camera) jolt(kind rules.CueKind) { c.shake = max(c.shake, jolts[kind]) }

func (c *camera) shaken() paint.Point {
	return c.center.Plus(c.shake*(2*rand.Float64()-1), c.shake*(2*rand.Float64()-1))
}

// area is a part of the world.
type area struct{ low, high paint.Point }

// sight returns what the page shows.
func sight(center paint.Point, zoom float64) area {
	half := paint.Pt(paint.Width, paint.Height).Mul(0.5 / zoom)
	return area{center.Sub(half), center.Add(half)}
}

// onPage returns where a point of the world is drawn.
func (c *camera) onPage(p paint.Point) paint.Point {
	return paint.Pt(paint.Width/2+(p.X-c.center.X)*c.zoom, paint.Height/2-(p.Y-c.center.Y)*c.zoom)
}
