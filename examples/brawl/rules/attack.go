package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

const tenth = fixed.One / 10

// blow is what a hit does.
type blow struct {
	damage int32
	launch fixed.Vec2 // of a fighter with no damage; every 45% adds as much again
}

func (b blow) toward(side Side) blow { return blow{b.damage, side.mirror(b.launch)} }

// attack is an action that hurts, as done by a fighter who faces right.
type attack struct {
	blow
	from, until, length int32 // it hurts between the first two ages
	center, half        fixed.Vec2
}

var attacks = [Reeling + 1]attack{
	Jabbing: {
		blow: blow{9, fixed.V2(65*tenth, 50*tenth)}, from: 4, until: 9, length: 19,
		center: fixed.V2(9*tenth, 0), half: fixed.V2(8*tenth, 5*tenth),
	},
	Uppercutting: {
		blow: blow{12, fixed.V2(35*tenth, 100*tenth)}, from: 2, until: 10, length: 25,
		center: fixed.V2(5*tenth, 6*tenth), half: fixed.V2(8*tenth, 10*tenth),
	},
	Stomping: {
		blow: blow{14, fixed.V2(75*tenth, 70*tenth)}, from: 9, until: 32, length: 32,
		center: fixed.V2(0, -4*tenth), half: fixed.V2(7*tenth, 6*tenth),
	},
}

// hit is a blow that is about to land.
type hit struct {
	by, victim instep.Player
	blow       blow
}

// landAttacks finds every hit before it deals any, so two fighters can hit each other at once.
func (w *World) landAttacks(f frame) {
	hits := make([]hit, 0, Seats)
	for p, me := range w.fighting() {
		a := attacks[me.Action]
		if me.Freeze > 0 || me.Age < a.from || me.Age >= a.until {
			continue
		}
		reach := fixed.BoxAt(w.pos(me).Add(me.Facing.mirror(a.center)), a.half)
		for q, other := range w.fighting() {
			if q == p || me.Struck[q] || other.Action == Dashing || !reach.Overlaps(w.box(other)) {
				continue
			}
			side := me.Facing
			if me.Action == Stomping {
				side = sideOf(w.pos(other).X - w.pos(me).X)
			}
			me.Struck[q] = true
			hits = append(hits, hit{p, q, a.toward(side)})
		}
		if me.Age == a.from && me.Action != Stomping {
			w.punchCrates(f, p, reach, me.Facing.mirror(a.launch))
		}
	}
	for _, h := range hits {
		w.strike(f, h)
		w.Fighters[h.by].Freeze = w.Fighters[h.victim].Freeze
	}
}

// shockwave ends a stomp, and throws those who stand near.
func (w *World) shockwave(f frame, p instep.Player) {
	me := &w.Fighters[p]
	wave := fixed.BoxAt(w.pos(me), fixed.V2(18*tenth, 6*tenth))
	for q, other := range w.fighting() {
		if q != p && !me.Struck[q] && wave.Overlaps(w.box(other)) {
			w.strike(f, hit{p, q, blow{7, fixed.V2(50*tenth, 80*tenth)}.toward(sideOf(w.pos(other).X - w.pos(me).X))})
		}
	}
	emit(f, Stomped, p, w.pos(me))
	me.begin(Free)
	me.Freeze = 10
}

// strike deals a hit, unless its victim is dashing.
func (w *World) strike(f frame, h hit) {
	me := &w.Fighters[h.victim]
	if me.Action == Dashing {
		return
	}
	me.Damage = min(me.Damage+h.blow.damage, 999)
	launch := h.blow.launch.Mul(fixed.Ratio(45+int(me.Damage), 45))
	launch.Y = min(launch.Y, 23*fixed.One) // so the hardest hits throw flat, toward the sea
	speed := int32(launch.Len().Int())

	me.begin(Reeling)
	me.Mover.Vel, me.Facing, me.HitBy = launch, sideOf(-launch.X), h.by
	me.Stun, me.Freeze, me.Rising, me.AirJump = min(6+speed*5/4, Second), min(3+speed/6, 10), false, true
	if me.Load != NoCargo {
		w.release(h.victim, fixed.V2(0, 6*fixed.One))
	}
	kind := Hit
	if speed >= 18 {
		kind = Smashed
	}
	emit(f, kind, h.victim, w.pos(me))
}

// fighterOf returns whose body this is.
func (w *World) fighterOf(body physics.BodyID) (instep.Player, bool) {
	for p, me := range w.fighting() {
		if me.Mover.Body == body {
			return p, true
		}
	}
	return Nobody, false
}
