package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

const (
	lookEvery  = 8 // ticks between a unit's searches for an enemy
	shellSpeed = 14 * fixed.One
	patience   = fixed.One // seconds that a unit pushes through a crowd near its goal
)

// Unit is one soldier.
type Unit struct {
	Pos     fixed.Vec2
	Vel     fixed.Vec2 // per second: the way that it is trying to walk
	Goal    fixed.Vec2
	Health  fixed.Num
	Reload  fixed.Num // seconds until it can attack again
	Stalled fixed.Num // seconds spent held up near Goal
	Target  state.Handle
	Owner   instep.Player
	Kind    uint8 // an index into Settings.Kinds
	Task    Verb
	Hunting bool // Target was ordered, not chosen
}

// Shell is a catapult's stone in flight.
type Shell struct {
	From, Pos, To fixed.Vec2
	Owner         instep.Player
	Kind          uint8 // of the unit that threw it
}

// KindOf returns a unit's stats.
func (w *World) KindOf(u *Unit) *Kind { return &w.Settings.Kinds[u.Kind] }

// SinceAttack returns the seconds since a unit struck at its Target, for drawing
// the blow. It stops rising once the unit has reloaded.
func (w *World) SinceAttack(u *Unit) fixed.Num { return w.KindOf(u).Reload - u.Reload }

// act has each unit choose its velocity, and attack. Nobody moves or dies until
// all have acted, so coming first in the pool is no advantage.
func (w *World) act(f instep.Frame[Input]) {
	for i := range w.crowd.bodies {
		body := &w.crowd.bodies[i]
		u, kind := body.unit, w.KindOf(body.unit)
		u.Vel, u.Reload = fixed.Vec2{}, max(u.Reload-f.DT, 0)

		// Searching is the dearest thing that a unit does, so they take turns, and
		// one that is trading blows does not look round.
		target := w.Units.Get(u.Target)
		busy := u.Task == Move || target != nil && (u.Hunting || u.Reload > 0)
		if !busy && (f.Tick+instep.Tick(body.handle.Index()))%lookEvery == 0 {
			u.Target, u.Hunting = w.crowd.nearestEnemy(u, kind.Sight), false
			target = w.Units.Get(u.Target)
		}
		if target != nil {
			w.engage(u, kind, target)
			continue
		}
		u.Target, u.Hunting = state.Handle{}, false
		if u.Task != Hold {
			w.march(u, kind, f.DT)
		}
	}
}

func (w *World) march(u *Unit, kind *Kind, dt fixed.Num) {
	near := kind.Radius + kind.Speed.Mul(dt)
	if u.Pos.DistSq(u.Goal) <= near.Mul(near) || u.Stalled > patience {
		u.Task, u.Stalled = Hold, 0
		return
	}
	u.Vel = w.heading(u.Pos, u.Goal).WithLen(kind.Speed)
}

func (w *World) engage(u *Unit, kind *Kind, target *Unit) {
	if u.Hunting {
		u.Goal = target.Pos // where to fight on once the target is dead
	}
	reach := kind.Radius + kind.Range + w.KindOf(target).Radius
	switch {
	case u.Pos.DistSq(target.Pos) > reach.Mul(reach):
		u.Vel = w.heading(u.Pos, target.Pos).WithLen(kind.Speed)
	case u.Reload > 0:
	case kind.Splash > 0:
		u.Reload = kind.Reload
		w.Shells = append(w.Shells, Shell{From: u.Pos, Pos: u.Pos, To: target.Pos, Owner: u.Owner, Kind: u.Kind})
	default:
		u.Reload = kind.Reload
		w.hurt(target, kind)
	}
}

func (w *World) hurt(u *Unit, by *Kind) {
	kind := w.KindOf(u)
	damage := by.Damage.Mul(fixed.One - kind.Armor)
	if by.Prey == kind.Name {
		damage = damage.Mul(by.Bonus)
	}
	u.Health = max(u.Health-damage, 0)
}

func (w *World) flyShells(f instep.Frame[Input]) {
	flying := w.Shells[:0]
	for _, shell := range w.Shells {
		shell.Pos = shell.Pos.MoveToward(shell.To, shellSpeed.Mul(f.DT))
		if shell.Pos != shell.To {
			flying = append(flying, shell)
			continue
		}
		kind := &w.Settings.Kinds[shell.Kind]
		for i := range w.crowd.all.Near(shell.To, kind.Splash) {
			if u := w.crowd.bodies[i].unit; u.Owner != shell.Owner {
				w.hurt(u, kind)
			}
		}
		instep.Emit(f, Blast{shell.To, kind.Splash})
	}
	w.Shells = flying
}

// move walks each unit, and eases it out of its neighbours.
func (w *World) move(dt fixed.Num) {
	const (
		stiffness = 12 * fixed.One // overlaps undone per second
		maxShove  = 9 * fixed.One  // per second
		nearGoal  = 6 * fixed.One
	)
	w.crowd.jostle()
	ease, limit := min(stiffness.Mul(dt), fixed.Half), maxShove.Mul(dt)
	for i := range w.crowd.bodies {
		body := &w.crowd.bodies[i]
		u, walk := body.unit, body.unit.Vel.Mul(dt)
		// A unit in a crush stops pushing, or the ranks behind would flatten those in front.
		effort := max(fixed.One-2*body.squeeze, 0)
		step := walk.Mul(effort).Add(body.overlap.Mul(ease).ClampLen(limit))
		if step == (fixed.Vec2{}) {
			continue
		}
		u.Pos = w.slide(u.Pos, step)
		heldUp := 2*u.Pos.Sub(body.pos).Dot(walk) < walk.LenSq()
		if heldUp && u.Target == (state.Handle{}) && u.Pos.DistSq(u.Goal) < nearGoal.Mul(nearGoal) {
			u.Stalled += dt
		}
	}
}

// bury removes the dead, and the army of a player who has left and not come back.
func (w *World) bury(f instep.Frame[Input]) {
	for p, seat := range f.Seats[:min(len(f.Seats), len(w.Sides))] {
		side := &w.Sides[p]
		if seat.Held() {
			side.Absent = 0
		} else if seat == instep.Leaving || side.Absent > 0 {
			side.Absent += f.DT
		}
	}
	for i := range w.crowd.bodies {
		body := &w.crowd.bodies[i]
		owner := body.unit.Owner
		deserted := w.Sides[owner].Absent > fixed.Int(w.Settings.Grace)
		if body.unit.Health > 0 && !deserted {
			continue
		}
		instep.Emit(f, Died{owner, body.unit.Pos})
		w.Units.Remove(body.handle)
		w.Sides[owner].Units--
		if w.Sides[owner].Units == 0 {
			w.eliminate(f, owner)
		}
	}
}

// raise adds n units round a player's home, in a sunflower's spiral.
func (w *World) raise(p instep.Player, n int) {
	const (
		goldenAngle = fixed.TwoPi * 381966 / 1000000
		stride      = fixed.Sqrt2 - fixed.One
	)
	side := &w.Sides[p]
	inward := w.Beacons[0].Pos.Sub(side.Home).Angle()
	for i := range n {
		// These steps cover the range 0 to 1 evenly, so any batch has a fair mix.
		kind := w.kindAt((stride * fixed.Num(side.Raised)).Mod(fixed.One))
		pos := w.ashore(side.Home.Add(fixed.Polar(discRadius(i), inward+goldenAngle*fixed.Num(i))))
		w.Units.Add(Unit{Pos: pos, Health: w.Settings.Kinds[kind].Health, Owner: p, Kind: kind})
		side.Raised++
		side.Units++
	}
}

// kindAt returns the kind that lies a fraction of the way through the shares.
func (w *World) kindAt(fraction fixed.Num) uint8 {
	kinds := w.Settings.Kinds
	var total fixed.Num
	for i := range kinds {
		total += kinds[i].Share
	}
	i := 0
	for left := fraction.Mul(total); i < len(kinds)-1 && left >= kinds[i].Share; i++ {
		left -= kinds[i].Share
	}
	return uint8(i)
}
