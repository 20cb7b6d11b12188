package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Speeds are in units a second, and grips in units a second squared.
const (
	runSpeed   = 9 * fixed.One
	jumpSpeed  = 18 * fixed.One
	fallSpeed  = 22 * fixed.One
	dashSpeed  = 19 * fixed.One
	stompSpeed = 30 * fixed.One

	groundGrip = 80 * fixed.One
	airGrip    = 42 * fixed.One
	reelGrip   = 9 * fixed.One

	dashTicks = 10
	dashRest  = Second
	// A press counts if it comes a little early, and a jump if it comes a little after the ledge.
	wishTicks    = 6
	footingTicks = 6
)

// control runs one tick of a fighter.
func (w *World) control(f frame, p instep.Player, in Input) {
	me := &w.Fighters[p]
	me.listen(in)
	if me.Freeze > 0 {
		me.Freeze--
		return
	}
	me.age()
	if me.Action == Free {
		w.grantWish(f, p)
	}
	me.steer(f.DT)

	before, wasGrounded := me.Mover.Vel, me.Mover.Grounded
	w.Physics.Move(&me.Mover, f.DT)
	switch {
	case me.Mover.Grounded && me.Action == Stomping:
		w.shockwave(f, p)
	case me.Mover.Grounded && !wasGrounded && before.Y < -fallSpeed/2:
		emit(f, Landed, p, w.pos(me))
	case me.Mover.Blocked && me.Action == Reeling:
		me.Mover.Vel.X = -before.X / 2
	}
}

// listen turns buttons that have just gone down into a wish.
func (me *Life) listen(in Input) {
	if pressed := in &^ me.Held & (Jump | Punch | Grab | Dash); pressed != 0 {
		me.Wish, me.WishLeft = me.Wish|pressed, wishTicks
	}
	me.Held = in
}

// age runs the fighter's timers.
func (me *Life) age() {
	me.Age++
	me.Rest, me.Footing, me.WishLeft = max(me.Rest-1, 0), max(me.Footing-1, 0), max(me.WishLeft-1, 0)
	if me.WishLeft == 0 {
		me.Wish = 0
	}
	if me.Mover.Grounded {
		me.Footing, me.AirJump = footingTicks, true
	}
	length := attacks[me.Action].length
	switch me.Action {
	case Dashing:
		length = dashTicks
	case Reeling:
		length = me.Stun
	}
	if me.Action != Free && me.Age >= length {
		me.begin(Free)
	}
}

// take reports whether a button was wished for, and uses the wish up.
func (me *Life) take(button Input) bool {
	wished := me.Wish.Has(button)
	me.Wish &^= button
	return wished
}

func (w *World) grantWish(f frame, p instep.Player) {
	me := &w.Fighters[p]
	if side := me.Held.direction(); side != 0 {
		me.Facing = side
	}
	if (me.Footing > 0 || me.AirJump) && me.take(Jump) {
		me.AirJump = me.AirJump && me.Footing > 0
		me.Mover.Vel.Y, me.Footing, me.Rising = jumpSpeed+max(me.Mover.GroundVel.Y, 0), 0, true
		emit(f, Jumped, p, w.pos(me))
	}
	switch {
	case me.Load != NoCargo && me.take(Grab|Punch):
		w.throw(f, p)
	case me.take(Grab):
		w.pickUp(f, p)
	case me.take(Punch):
		me.begin(me.chooseAttack())
		emit(f, Swung, p, w.pos(me))
	case me.Rest == 0 && me.take(Dash):
		me.begin(Dashing)
		me.Rest = dashRest
		emit(f, Dashed, p, w.pos(me))
	}
}

func (me *Life) chooseAttack() Action {
	switch {
	case me.Held.Has(Down) && !me.Mover.Grounded:
		return Stomping
	case me.Held.Has(Jump) && me.Mover.Vel.Y > 0:
		return Uppercutting
	}
	return Jabbing
}

// steer sets the velocity that the mover will try for.
func (me *Life) steer(dt fixed.Num) {
	vel := &me.Mover.Vel
	me.Mover.Drop = me.Held.Has(Down) && me.Action == Free
	switch {
	case me.Action == Dashing && me.Age < dashTicks-1:
		*vel = fixed.V2(me.Facing.times(dashSpeed), 0)
		return
	case me.Action == Dashing:
		vel.X = me.Facing.times(runSpeed)
	case me.Action == Stomping && me.Age < attacks[Stomping].from:
		*vel = fixed.V2(0, 2*fixed.One)
		return
	case me.Action == Stomping:
		*vel = fixed.V2(0, -stompSpeed)
		return
	}

	goal, grip := me.Held.direction().times(runSpeed), airGrip
	switch {
	case me.Action == Reeling:
		goal, grip = goal/2, reelGrip
	case me.Mover.Grounded && me.Action != Free:
		goal, grip = goal/3, groundGrip/2
	case me.Mover.Grounded:
		grip = groundGrip
	}
	if me.Load != NoCargo {
		goal = goal * 4 / 5
	}
	vel.X = fixed.MoveToward(vel.X, goal, grip.Mul(dt))

	if me.Rising && !me.Held.Has(Jump) {
		vel.Y = min(vel.Y, jumpSpeed/2)
	}
	me.Rising = me.Rising && vel.Y > jumpSpeed/2
	vel.Y = max(vel.Y-gravity.Mul(dt), -fallSpeed)
}
