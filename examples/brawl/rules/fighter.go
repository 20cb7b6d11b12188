package rules

import (
	"iter"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// A fighter is a capsule around its position.
const (
	HalfWidth  = fixed.One * 45 / 100
	HalfHeight = fixed.One * 65 / 100
)

// Action is what a fighter is busy with.
type Action uint8

// The actions.
const (
	Free Action = iota
	Jabbing
	Uppercutting
	Stomping
	Dashing
	Reeling // from a hit
)

// Fighter is one seat's part in the match.
type Fighter struct {
	Entered bool // it takes part, from the next round if not in this one
	Human   bool
	Wins    int32
	Knocks  int32 // the fighters that it has knocked out
	Life
}

// Life is the part of a fighter that lasts for one round.
type Life struct {
	Alive  bool
	Mover  physics.Mover
	Bot    Bot
	Facing Side
	Damage int32 // in percent
	Load   Cargo // what it carries

	Action Action
	Age    int32       // ticks since the action began
	Stun   int32       // how long Reeling lasts
	Struck [Seats]bool // whom the action has hit
	Freeze int32       // ticks that it stands still for, to make a hit felt
	HitBy  instep.Player

	Held     Input // in the last tick
	Wish     Input // a press that waits until the fighter is free
	WishLeft int32
	Footing  int32 // ticks in which it may still jump as if from the ground
	AirJump  bool  // it has one left
	Rising   bool  // in a jump that ends early if the button is let go
	Rest     int32 // ticks until it may dash again
}

func (me *Life) begin(action Action) {
	me.Action, me.Age, me.Struck = action, 0, [Seats]bool{}
}

// fighting visits the fighters that are alive.
func (w *World) fighting() iter.Seq2[instep.Player, *Fighter] {
	return func(yield func(instep.Player, *Fighter) bool) {
		for p := range w.Fighters {
			if w.Fighters[p].Alive && !yield(instep.Player(p), &w.Fighters[p]) {
				return
			}
		}
	}
}

func (w *World) pos(me *Fighter) fixed.Vec2 { return w.Physics.Pos(me.Mover.Body) }

func (w *World) box(me *Fighter) fixed.Box {
	return fixed.BoxAt(w.pos(me), fixed.V2(HalfWidth, HalfHeight))
}

// placeFighters puts the fighters on the map's first spawns, and moves each on by one in every round.
func (w *World) placeFighters() {
	var entered []*Fighter
	for p := range w.Fighters {
		if w.Fighters[p].Entered {
			entered = append(entered, &w.Fighters[p])
		}
	}
	shape := physics.Capsule(fixed.V2(0, HalfWidth-HalfHeight), fixed.V2(0, HalfHeight-HalfWidth), HalfWidth)
	shape.Layer, shape.Mask = fighterLayer, groundLayer|crateLayer
	arena := &w.Settings.Map
	for i, me := range entered {
		foot := arena.Spawns[(i+int(w.Round.Number)-1)%len(entered)%len(arena.Spawns)]
		me.Life = Life{
			Alive:  true,
			Mover:  w.Physics.AddMover(foot.Add(fixed.V2(0, HalfHeight+fixed.One/16)), shape),
			Facing: sideOf(arena.Bounds().Center().X - foot.X),
			HitBy:  Nobody,
		}
		me.Mover.Push = 90 * fixed.One
	}
}

// runFighters moves all, and only then lets their attacks land, so that no seat has the first blow.
func (w *World) runFighters(f frame) {
	var inputs [Seats]Input
	for p, me := range w.fighting() {
		switch {
		case w.Round.Phase == Countdown:
		case me.Human:
			inputs[p] = f.Inputs[p]
		default:
			inputs[p] = me.Bot.Play(w, p, w.Settings.Skill, f.Rand)
		}
	}
	for p := range w.fighting() {
		w.control(f, p, inputs[p])
	}
	w.landAttacks(f)
	for p, me := range w.fighting() {
		if w.Round.Phase == Fight && w.lost(w.pos(me)) {
			w.knockOut(f, p)
		}
	}
}

func (w *World) knockOut(f frame, p instep.Player) {
	me := &w.Fighters[p]
	emit(f, Sank, p, w.pos(me))
	if me.HitBy != Nobody && me.HitBy != p {
		w.Fighters[me.HitBy].Knocks++
	}
	w.Physics.Remove(me.Mover.Body)
	me.Alive, w.Round.LastOut = false, p
}
