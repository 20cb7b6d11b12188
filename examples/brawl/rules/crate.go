package rules

import (
	"iter"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

const (
	// MaxCrates is the most crates and bombs in the arena at once.
	MaxCrates = level.MaxCrates + 4
	// CrateHalf is half the width of a crate, and the radius of a bomb.
	CrateHalf = fixed.One * 42 / 100
	// CarryHeight is how far above a fighter its load is.
	CarryHeight = HalfHeight + CrateHalf + fixed.One/8
	// BlastRadius is how far a bomb reaches.
	BlastRadius = 3 * fixed.One

	grabReach = 3 * fixed.Half
	dropEvery = 5 * Second
	dropUpTo  = 7 // things in the arena
)

// Cargo is a kind of thing to throw.
type Cargo uint8

// The kinds.
const (
	NoCargo Cargo = iota
	Box
	Bomb
)

// Crate is a box or a bomb that nobody carries.
type Crate struct {
	Kind    Cargo
	Body    physics.BodyID
	Thrower instep.Player
	Flying  int32 // ticks for which it still hurts those it meets
	Fuse    int32 // ticks until a bomb goes off; 0 if it is not lit
}

// crates visits the crates that exist.
func (w *World) crates() iter.Seq[*Crate] {
	return func(yield func(*Crate) bool) {
		for i := range w.Crates {
			if w.Crates[i].Kind != NoCargo && !yield(&w.Crates[i]) {
				return
			}
		}
	}
}

// addCrate returns nil if the arena is full.
func (w *World) addCrate(kind Cargo, pos, vel fixed.Vec2) *Crate {
	shape := physics.Box(CrateHalf, CrateHalf)
	if kind == Bomb {
		shape = physics.Circle(CrateHalf)
	}
	shape.Layer, shape.Bounce = crateLayer, fixed.One/5
	def := physics.BodyDef{Kind: physics.Dynamic, Pos: pos, Vel: vel, Spin: -vel.X / 2, SpinDamping: 3 * fixed.One, GravityScale: fixed.One * 3 / 4}
	for i := range w.Crates {
		if c := &w.Crates[i]; c.Kind == NoCargo {
			*c = Crate{Kind: kind, Body: w.Physics.Add(def, shape), Thrower: Nobody}
			return c
		}
	}
	return nil
}

func (w *World) removeCrate(c *Crate) {
	w.Physics.Remove(c.Body)
	*c = Crate{}
}

func (w *World) placeCrates() {
	w.Crates = [MaxCrates]Crate{}
	for _, c := range w.Settings.Map.Crates {
		kind := Box
		if c.Bomb {
			kind = Bomb
		}
		w.addCrate(kind, c.Foot.Add(fixed.V2(0, CrateHalf)), fixed.Vec2{})
	}
}

func (w *World) runCrates(f frame) {
	count := 0
	for c := range w.crates() {
		count++
		if c.Flying > 0 {
			c.Flying--
			w.collide(f, c)
		}
	}
	for c := range w.crates() {
		pos := w.Physics.Pos(c.Body)
		switch {
		case c.Fuse == 1:
			w.explode(f, c)
		case w.lost(pos):
			emit(f, Plopped, Nobody, pos)
			w.removeCrate(c)
		case c.Fuse > 1:
			c.Fuse--
		}
	}
	if w.Round.Phase == Fight && w.Round.Age%dropEvery == dropEvery-1 && count < dropUpTo {
		w.dropCrate(f)
	}
}

// dropCrate lets a box or a bomb fall from the sky, over one of the spawns.
func (w *World) dropCrate(f frame) {
	arena, kind := &w.Settings.Map, Box
	if f.Rand.Chance(fixed.One * 2 / 5) {
		kind = Bomb
	}
	x := arena.Spawns[f.Rand.IntN(len(arena.Spawns))].X + f.Rand.Range(-fixed.Half, fixed.Half)
	w.addCrate(kind, fixed.V2(x, arena.Bounds().Max.Y+2*fixed.One), fixed.Vec2{})
}

// collide acts on what a flying crate has met in this step.
func (w *World) collide(f frame, c *Crate) {
	for _, event := range w.Physics.Events() {
		e, ours := event.From(c.Body)
		if !ours || e.Kind != physics.Impact {
			continue
		}
		victim, isFighter := w.fighterOf(e.B.Body)
		switch {
		case isFighter && victim == c.Thrower:
		case c.Kind == Bomb && isFighter:
			c.Fuse = 1
		case isFighter:
			w.strike(f, hit{c.Thrower, victim, blow{16, fixed.V2(85*tenth, 65*tenth)}.toward(sideOf(e.Normal.X))})
			emit(f, Broke, Nobody, w.Physics.Pos(c.Body))
			w.removeCrate(c)
			return
		case e.Speed > 4*fixed.One:
			emit(f, Knocked, Nobody, e.Point)
			c.Flying = min(c.Flying, Second/4)
		}
	}
}

func (w *World) explode(f frame, bomb *Crate) {
	center, by := w.Physics.Pos(bomb.Body), bomb.Thrower
	w.removeCrate(bomb)
	emit(f, Exploded, Nobody, center)
	for p, me := range w.fighting() {
		if away := w.pos(me).Sub(center); away.Len() < BlastRadius {
			w.strike(f, hit{by, p, blow{24, fixed.V2(95*tenth, 95*tenth)}.toward(sideOf(away.X))})
		}
	}
	for c := range w.crates() {
		if away := w.Physics.Pos(c.Body).Sub(center); away.Len() < BlastRadius {
			w.hurl(c, by, away.Add(fixed.V2(0, fixed.One)).WithLen(16*fixed.One))
		}
	}
}

// hurl sends a crate flying, and lights it if it is a bomb.
func (w *World) hurl(c *Crate, by instep.Player, vel fixed.Vec2) {
	w.Physics.SetVel(c.Body, vel)
	c.Thrower, c.Flying = by, Second
	if c.Kind == Bomb && c.Fuse == 0 {
		c.Fuse = Second
	}
}

func (w *World) punchCrates(f frame, p instep.Player, reach fixed.Box, launch fixed.Vec2) {
	for c := range w.crates() {
		if pos := w.Physics.Pos(c.Body); reach.Grow(CrateHalf).Contains(pos) {
			w.hurl(c, p, launch.Mul(17*tenth))
			emit(f, Knocked, p, pos)
		}
	}
}

// nearestCrate returns the nearest crate within a distance that is safe to pick up, or nil.
func (w *World) nearestCrate(pos fixed.Vec2, within fixed.Num) (nearest *Crate) {
	for c := range w.crates() {
		if dist := w.Physics.Pos(c.Body).Dist(pos); dist < within && c.Fuse == 0 {
			nearest, within = c, dist
		}
	}
	return nearest
}

// pickUp takes a crate out of the physics, until it is thrown.
func (w *World) pickUp(f frame, p instep.Player) {
	me := &w.Fighters[p]
	if c := w.nearestCrate(w.pos(me), grabReach); c != nil {
		me.Load = c.Kind
		w.removeCrate(c)
		emit(f, Lifted, p, w.pos(me))
	}
}

func (w *World) throw(f frame, p instep.Player) {
	me := &w.Fighters[p]
	vel := fixed.V2(19*fixed.One, fixed.One)
	switch {
	case me.Held.Has(Jump):
		vel = fixed.V2(11*fixed.One, 17*fixed.One)
	case me.Held.Has(Down):
		vel = fixed.V2(13*fixed.One, -4*fixed.One)
	}
	vel = me.Facing.mirror(vel).Add(fixed.V2(me.Mover.Vel.X/3, 0))
	if c := w.release(p, vel); c != nil {
		w.hurl(c, p, vel)
	}
	emit(f, Swung, p, w.pos(me))
}

// release puts a fighter's load back in the world, below any ceiling. It returns nil if the arena is full.
func (w *World) release(p instep.Player, vel fixed.Vec2) *Crate {
	me := &w.Fighters[p]
	kind, rise := me.Load, fixed.V2(0, CarryHeight)
	if ceiling, ok := w.Physics.ShapeCast(physics.Circle(CrateHalf).At(w.pos(me)), rise, physics.Filter{Mask: groundLayer}); ok {
		rise.Y = ceiling.Dist
	}
	me.Load = NoCargo
	return w.addCrate(kind, w.pos(me).Add(rise), vel)
}
