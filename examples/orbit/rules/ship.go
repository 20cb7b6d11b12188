package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

const (
	// Hull is the number of hits that destroy a ship.
	Hull = 4
	// ShipRadius is a ship's size in a collision.
	ShipRadius = 16 * fixed.One
	// ShotSpeed is how fast a shot leaves its ship.
	ShotSpeed = 760 * fixed.One

	hitRadius    = 24 * fixed.One // a little generous
	thrust       = 620 * fixed.One
	turnRate     = 4 * fixed.One
	partingSpeed = 260 * fixed.One // of two ships that have touched
	crashSpeed   = 170 * fixed.One

	// The share of its speed that a ship keeps in a 60th of a second.
	drag      = fixed.One * 983 / 1000
	brakeDrag = fixed.One * 93 / 100

	// In seconds.
	reloadTime  = fixed.One / 6
	shotLife    = fixed.One
	respawnTime = 2 * fixed.One
	shieldTime  = 2 * fixed.One

	// Each shot adds to Heat, which must be below 1 to fire.
	shotHeat = fixed.One / 5
	cooling  = fixed.Half // per second
)

// Ship is one seat's craft.
type Ship struct {
	Present bool // a player holds the seat
	Score   int

	Pos, Vel  fixed.Vec2
	Angle     fixed.Num
	Thrusting bool
	Hull      int // hits left
	Heat      fixed.Num

	// Seconds left.
	Reload, Shield, Respawn fixed.Num
}

// Alive reports whether the ship is in the arena.
func (s *Ship) Alive() bool { return s.Hull > 0 }

func (w *World) fly(f instep.Frame[Input], p instep.Player, bodies []fixed.Circle) {
	s, in := w.Ship(p), f.Inputs[p]
	if !s.Alive() {
		s.Respawn -= min(s.Respawn, f.DT)
		if s.Present && s.Respawn == 0 {
			s.spawn(f.Rand)
		}
		return
	}
	s.steer(in, f.DT)
	if s.bounce(bodies) > crashSpeed {
		w.damage(f, p, Nobody)
	}

	s.Reload -= min(s.Reload, f.DT)
	s.Shield -= min(s.Shield, f.DT)
	s.Heat -= min(s.Heat, cooling.Mul(f.DT))
	if in.Fire && s.Alive() && s.Reload == 0 && s.Heat < fixed.One {
		s.Reload, s.Heat, s.Shield = reloadTime, s.Heat+shotHeat, 0
		w.Shots = append(w.Shots, Shot{
			Pos:  s.Pos.Add(fixed.Polar(ShipRadius, s.Angle)),
			Vel:  s.Vel.Add(fixed.Polar(ShotSpeed, s.Angle)),
			Life: shotLife, Owner: p,
		})
		instep.Emit(f, Fired{p})
	}
}

// spawn puts the ship in a lane between two moons, flying along it.
func (s *Ship) spawn(r *fixed.Rand) {
	angle := r.Angle()
	heading := fixed.WrapAngle(angle + fixed.HalfPi)
	*s = Ship{
		Present: true, Score: s.Score, Hull: Hull, Shield: shieldTime,
		Pos: fixed.Polar(625*fixed.One, angle), Vel: fixed.Polar(160*fixed.One, heading), Angle: heading,
	}
}

func (s *Ship) steer(in Input, dt fixed.Num) {
	if in.Left {
		s.Angle = fixed.WrapAngle(s.Angle - turnRate.Mul(dt))
	}
	if in.Right {
		s.Angle = fixed.WrapAngle(s.Angle + turnRate.Mul(dt))
	}
	push, keep := pull(s.Pos), drag
	s.Thrusting = in.Thrust
	if in.Thrust {
		push = push.Add(fixed.Polar(thrust, s.Angle))
	}
	if in.Brake {
		keep = brakeDrag
	}
	s.Vel = s.Vel.Add(push.Mul(dt)).Mul(fixed.Decay(keep, dt))
	s.Pos = s.Pos.Add(s.Vel.Mul(dt))
}

// bounce keeps the ship in the arena and out of the bodies, and returns how hard it
// struck one.
func (s *Ship) bounce(bodies []fixed.Circle) (impact fixed.Num) {
	rebound := func(normal fixed.Vec2) fixed.Num {
		speed := max(-s.Vel.Dot(normal), 0)
		s.Vel = s.Vel.Add(normal.Mul(speed * 17 / 10))
		return speed
	}
	for _, body := range bodies {
		if out, ok := (fixed.Circle{Center: s.Pos, Radius: ShipRadius}).PushOut(body); ok {
			s.Pos = s.Pos.Add(out)
			impact = max(impact, rebound(out.Normalize()))
		}
	}
	if s.Pos.Len() > Arena-ShipRadius {
		s.Pos = s.Pos.WithLen(Arena - ShipRadius)
		rebound(s.Pos.Normalize().Neg())
	}
	return impact
}

// jostle bounces ships off each other, without harm.
func (w *World) jostle() {
	for i := range instep.Player(MaxCrowd) {
		for j := range i {
			a, b := w.Ship(i), w.Ship(j)
			if !a.Alive() || !b.Alive() {
				continue
			}
			if gap := a.Pos.Sub(b.Pos); gap.Len() < 2*hitRadius {
				normal := gap.Normalize()
				kick := normal.Mul(max(partingSpeed-a.Vel.Sub(b.Vel).Dot(normal), 0) / 2)
				a.Vel, b.Vel = a.Vel.Add(kick), b.Vel.Sub(kick)
			}
		}
	}
}

func (w *World) damage(f instep.Frame[Input], p, by instep.Player) {
	s := w.Ship(p)
	if s.Shield > 0 {
		return
	}
	s.Hull--
	if s.Alive() {
		instep.Emit(f, Damaged{p})
		return
	}
	s.Respawn, s.Thrusting = respawnTime, false
	if by == Nobody {
		s.Score = max(s.Score-1, 0)
	} else {
		w.Ship(by).Score++
	}
	instep.Emit(f, Destroyed{p, by})
}
