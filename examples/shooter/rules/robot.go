package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// Health is a new robot's.
	Health = 100
	// Radius is how near a robot's centre comes to a wall.
	Radius = 22 * fixed.One
	// Speed is a robot's at a run.
	Speed = 290 * fixed.One
	// DashEvery is the time between two dashes.
	DashEvery = 2 * fixed.One

	acceleration = 2600 * fixed.One
	dashSpeed    = 900 * fixed.One
	respawnTime  = 2 * fixed.One
	shieldTime   = fixed.One * 3 / 2
)

// Robot is one player.
type Robot struct {
	Spot
	Vel     fixed.Vec2
	Present bool // the seat is held
	Health  int
	Score   int
	Life    int // how often it has appeared: draw no movement between two lives

	// Seconds left of each wait.
	Respawn, Shield, Rifle, Launcher, Dash fixed.Num
}

// Alive reports whether the robot is in the yard.
func (r *Robot) Alive() bool { return r.Health > 0 }

func (w *World) move(f instep.Frame[Input], p instep.Player) {
	r, in := &w.Robots[p], f.Inputs[p]
	for _, wait := range [...]*fixed.Num{&r.Respawn, &r.Shield, &r.Rifle, &r.Launcher, &r.Dash} {
		countDown(wait, f.DT)
	}
	if !r.Alive() {
		if r.Present && r.Respawn == 0 && !w.predicted {
			*r = Robot{Spot: w.safestSpawn(), Present: true, Health: Health, Score: r.Score, Life: r.Life + 1, Shield: shieldTime}
		}
		return
	}
	way := fixed.V2(axis(in.Left, in.Right), axis(in.Up, in.Down))
	r.Angle, r.Vel = in.Aim.Angle(), r.Vel.MoveToward(way.WithLen(Speed), acceleration.Mul(f.DT))
	if in.Dash && r.Dash == 0 && way != (fixed.Vec2{}) {
		r.Dash, r.Vel = DashEvery, way.WithLen(dashSpeed)
	}
	r.slide(r.Vel.Mul(f.DT))
}

// slide moves the robot, along any wall that it meets.
func (r *Robot) slide(move fixed.Vec2) {
	// A step shorter than the radius cannot take the centre into a wall.
	steps := fixed.Int(move.Len().Div(Radius/2).Int() + 1)
	for range steps.Int() {
		r.Pos = r.Pos.Add(move.Div(steps))
		for _, wall := range Walls {
			if !wall.Grow(Radius).Contains(r.Pos) {
				continue
			}
			if push, ok := (fixed.Circle{Center: r.Pos, Radius: Radius}).PushOutBox(wall); ok {
				out := push.Normalize()
				r.Pos, r.Vel = r.Pos.Add(push), r.Vel.Sub(out.Mul(min(r.Vel.Dot(out), 0)))
			}
		}
	}
}

func axis(negative, positive bool) fixed.Num {
	switch {
	case negative == positive:
		return 0
	case negative:
		return -fixed.One
	}
	return fixed.One
}

// safestSpawn returns the place furthest from any robot, facing the middle.
func (w *World) safestSpawn() Spot {
	best, bestRoom := spawns[0], -fixed.One
	for _, spawn := range spawns {
		room := fixed.Max
		for i := range w.Robots {
			if r := &w.Robots[i]; r.Alive() {
				room = min(room, r.Pos.Dist(spawn))
			}
		}
		if room > bestRoom {
			best, bestRoom = spawn, room
		}
	}
	return Spot{best, point(Width/2, Height/2).Sub(best).Angle()}
}
