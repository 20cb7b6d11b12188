// Package view draws a match. It only reads the rules' pictures, and keeps for itself what
// no other machine needs to agree on: the camera, sparks and the passing of real time.
package view

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/play"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/pace"
)

// Colors has the colour of each seat.
var Colors = [rules.Seats]paint.Color{
	paint.Hex(0xff5a5f), paint.Hex(0x3fa7ff), paint.Hex(0x6fdc5a), paint.Hex(0xffd43b),
	paint.Hex(0xb277ff), paint.Hex(0xff9a3c), paint.Hex(0x3fe0d0), paint.Hex(0xff9bd2),
}

// View is the look of one match.
type View struct {
	Match *play.Match
	// Aside is how far right of the page's middle the fight should be, to leave room for a menu.
	Aside float64

	shot   play.Shot
	clock  float64 // seconds, for what only wobbles
	camera camera
	sparks sparks
	blends [rules.Seats]glide
	bodies [rules.Seats]paint.Point // where the fighters are drawn
}

// glide draws a position between ticks, and hides the jump when a rollback corrects it.
type glide struct{ x, y pace.Blend }

// Advance moves on to a shot, dt after the last.
func (v *View) Advance(shot play.Shot, dt time.Duration) {
	if shot.KillCam != v.shot.KillCam || shot.After.Round.Number != v.shot.After.Round.Number {
		v.camera, v.sparks = camera{}, nil // a cut
		for p := range v.blends {
			v.blends[p] = glide{pace.Blend{Snap: 3}, pace.Blend{Snap: 3}}
		}
	} else if shot.KillCam {
		ticks := float64(shot.Tick-v.shot.Tick) + shot.Alpha - v.shot.Alpha
		dt = time.Duration(max(ticks, 0) * float64(time.Second) / rules.Second) // sparks slow down with the film
	}
	v.shot = shot
	v.clock += dt.Seconds()

	for p, figure := range shot.After.Fighters {
		if !figure.Alive {
			continue
		}
		from, to, b := point(shot.Before.Fighters[p].Pos), point(figure.Pos), &v.blends[p]
		v.bodies[p] = paint.Pt(b.x.At(int64(shot.Tick), from.X, to.X, shot.Alpha, dt), b.y.At(int64(shot.Tick), from.Y, to.Y, shot.Alpha, dt))
	}
	for _, cue := range shot.Cues {
		if cue.Status == instep.Cancelled {
			v.sparks.cancel(cue)
			continue
		}
		v.sparks.burst(cue)
		v.camera.jolt(cue.Value.Kind)
	}
	v.sparks.advance(dt)
	v.camera.follow(v.subjects(), point(v.Match.World.Settings.Map.Bounds().Max), dt)
}

// subjects returns what the camera should keep in sight. In the kill-cam that is the one who is
// about to lose. Otherwise it is all who fight, the ground that they must land on, and the last splash.
func (v *View) subjects() (points []paint.Point) {
	round := v.Match.World.Round
	if v.shot.KillCam && round.LastOut != rules.Nobody {
		return []paint.Point{v.bodies[round.LastOut]}
	}
	ground := max(v.Match.World.Settings.Map.Spawns[0].Y, round.Sea).Float64() + 1
	for p, figure := range v.shot.After.Fighters {
		if figure.Alive || round.Phase == rules.Knockout && round.LastOut == instep.Player(p) {
			points = append(points, v.bodies[p], paint.Pt(v.bodies[p].X, ground))
		}
	}
	return points
}

// DrawArena draws the world, from the back to the front.
func (v *View) DrawArena(c *paint.Canvas) {
	arena, before, after := &v.Match.World.Settings.Map, &v.shot.Before, &v.shot.After
	sea := after.Round.Sea.Float64()
	center := v.camera.shaken().Plus(-v.Aside/v.camera.zoom, 0)
	drawSky(c, center, paint.Height/2+(center.Y-sea)*v.camera.zoom, v.clock)

	c.UseWorld(center, v.camera.zoom)
	for i, lift := range arena.Lifts {
		drawLift(c, lift, v.between(before.Lifts[i], after.Lifts[i]), v.clock)
	}
	drawTerrain(c, arena)
	for i, prop := range after.Crates {
		at := point(prop.Pos)
		if before.Crates[i].Kind == prop.Kind && before.Crates[i].Pos.Dist(prop.Pos) < fixed.One {
			at = v.between(before.Crates[i].Pos, prop.Pos)
		}
		drawProp(c, prop, at, v.clock)
	}
	for _, local := range [...]bool{false, true} { // players must not lose sight of their own fighters
		for p, figure := range after.Fighters {
			if figure.Alive && local == (v.Match.LocalIndex(instep.Player(p)) >= 0) {
				drawFighter(c, figure, v.bodies[p], Colors[p], v.clock+float64(p))
			}
		}
	}
	drawSea(c, sight(center, v.camera.zoom), sea, v.clock)
	v.sparks.draw(c)
	c.UsePage()
}

func (v *View) between(before, after fixed.Vec2) paint.Point {
	return point(before).Lerp(point(after), v.shot.Alpha)
}

func point(v fixed.Vec2) paint.Point { return paint.Pt(v.Float64()) }
