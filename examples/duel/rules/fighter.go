package rules

import "github.com/instep-netcode/instep/fixed"

const (
	halfWidth   = 10 * fixed.One
	throwRange  = 28 * fixed.One
	walkSpeed   = 17 * fixed.One / 10
	backSpeed   = 13 * fixed.One / 10
	jumpSpeed   = 68 * fixed.One / 10
	jumpDrift   = 23 * fixed.One / 10
	gravity     = 35 * fixed.One / 100
	friction    = fixed.One / 4
	bufferTicks = 6 // how early a button may be pressed and still count

	// DownTicks is how long a fighter who was knocked down takes to get up.
	DownTicks = 34
)

// Action is what a fighter is doing.
type Action uint8

// The actions. A fighter is free to act in the first four.
const (
	Standing Action = iota
	Walking
	Crouching
	Jumping
	Attacking
	Blocking
	Reeling // from a hit
	Falling // knocked off their feet; cannot be hit
	Down    // on the floor; cannot be hit
)

// Fighter is one player's character.
type Fighter struct {
	Pos, Vel fixed.Vec2 // Pos is between the feet
	Facing   int        // 1 for right, -1 for left
	Health   int

	Action    Action
	Age       int  // ticks spent in Action
	Move      Move // while Attacking
	Connected bool // Move has hit, or was blocked
	Stun      int  // ticks that Blocking or Reeling lasts
	Combo     int  // hits taken without a chance to act

	Held      Input
	Queued    Move // asked for, and waiting for its chance
	QueuedFor int  // ticks until it is forgotten
}

// Airborne reports whether the fighter is off the floor.
func (f *Fighter) Airborne() bool { return f.Pos.Y > 0 || f.Vel.Y > 0 }

// Free reports whether the fighter can start a move.
func (f *Fighter) Free() bool { return f.Action <= Jumping }

// Crouched reports whether the fighter is keeping low.
func (f *Fighter) Crouched() bool {
	switch f.Action {
	case Attacking:
		return f.Move.Attack().Crouched
	case Blocking:
		return f.Held.Down
	}
	return f.Action == Crouching
}

// Hurtbox returns where the fighter can be hit, if anywhere.
func (f *Fighter) Hurtbox() (fixed.Box, bool) {
	switch {
	case f.Action == Falling, f.Action == Down,
		f.Action == Attacking && f.Move == Uppercut && f.Age < attacks[Uppercut].Startup+3:
		return fixed.Box{}, false
	case f.Airborne():
		return place(box(-10, 10, 10, 56), f.Pos, f.Facing), true
	}
	body := box(-10, 0, 10, 60)
	if f.Crouched() {
		body = box(-10, 0, 12, 38)
	}
	if attack := f.Move.Attack(); f.Action == Attacking && f.Age >= attack.Startup {
		// An outstretched limb can be hit, so a miss can be punished.
		body.Max.X = max(body.Max.X, attack.Hitbox.Max.X*2/3)
	}
	return place(body, f.Pos, f.Facing), true
}

// Hitbox returns where the fighter's attack strikes in this tick, if anywhere.
func (f *Fighter) Hitbox() (fixed.Box, bool) {
	attack := f.Move.Attack()
	active := f.Age >= attack.Startup && f.Age < attack.Startup+attack.Active
	if f.Action != Attacking || f.Move == Cast || f.Connected || !active {
		return fixed.Box{}, false
	}
	return place(attack.Hitbox, f.Pos, f.Facing), true
}

// place turns a box the way its owner faces, and moves it to pos.
func place(b fixed.Box, pos fixed.Vec2, facing int) fixed.Box {
	if facing < 0 {
		b.Min.X, b.Max.X = -b.Max.X, -b.Min.X
	}
	return b.Add(pos)
}

// forward returns a speed or length along the way the fighter faces.
func (f *Fighter) forward(x fixed.Num) fixed.Num { return x * fixed.Num(f.Facing) }

// lean returns 1 if the stick is held forward, -1 if back, and otherwise 0.
func (f *Fighter) lean() int {
	switch {
	case f.Held.Left == f.Held.Right:
		return 0
	case f.Held.Right:
		return f.Facing
	}
	return -f.Facing
}

func (f *Fighter) begin(action Action) { f.Action, f.Age = action, 0 }

// listen queues the move for a newly pressed button. The input holds buttons and
// not presses, because a guess that repeats it then never repeats an attack.
func (f *Fighter) listen(in Input) {
	press := func(high, low Move) {
		f.Queued, f.QueuedFor = high, bufferTicks
		if in.Down {
			f.Queued = low
		}
	}
	switch {
	case in.Special && !f.Held.Special:
		press(Cast, Uppercut)
	case in.Kick && !f.Held.Kick:
		press(Kick, Sweep)
	case in.Punch && !f.Held.Punch:
		press(Jab, LowJab)
	}
	f.Held = in
}

// act carries on with the fighter's action or picks the next, and reports whether
// an attack began.
func (f *Fighter) act(foe *Fighter, canCast bool) bool {
	f.Age++
	if f.finished() {
		f.Move, f.Combo = NoMove, 0
		f.begin(Standing)
		if f.Airborne() {
			f.begin(Jumping)
		}
	}
	if f.Free() && !f.Airborne() {
		if f.forward(foe.Pos.X-f.Pos.X) < 0 {
			f.Facing = -f.Facing
		}
		f.steer()
	}
	if f.QueuedFor == 0 {
		return false
	}
	f.QueuedFor--
	move := f.choose(foe, canCast)
	if move == NoMove {
		return false
	}
	f.begin(Attacking)
	f.Move, f.Connected, f.QueuedFor = move, false, 0
	if !f.Airborne() {
		f.Vel.X = 0
	}
	return true
}

func (f *Fighter) finished() bool {
	switch f.Action {
	case Attacking:
		return f.Age >= f.Move.Attack().Ticks() || f.Move == JumpKick && !f.Airborne()
	case Blocking, Reeling:
		return f.Age >= f.Stun
	case Down:
		return f.Age >= DownTicks && f.Health > 0
	}
	return false
}

// steer walks, crouches or jumps.
func (f *Fighter) steer() {
	action, speed := Standing, fixed.Num(0)
	switch lean := f.lean(); {
	case f.Held.Up:
		action, speed = Jumping, jumpDrift*fixed.Num(lean)
		f.Vel.Y = jumpSpeed
	case f.Held.Down:
		action = Crouching
	case lean > 0:
		action, speed = Walking, walkSpeed
	case lean < 0:
		action, speed = Walking, -backSpeed
	}
	f.Vel.X = f.forward(speed)
	if action != f.Action {
		f.begin(action)
	}
}

// choose returns what the queued move comes to now, or NoMove if it must wait.
func (f *Fighter) choose(foe *Fighter, canCast bool) Move {
	rank := f.Move.Attack().Rank
	cancels := f.Action == Attacking && f.Connected && rank > 0 && f.Queued.Attack().Rank > rank
	switch {
	case f.Action == Jumping && f.Queued != Cast && f.Queued != Uppercut:
		return JumpKick
	case f.Airborne(), !f.Free() && !cancels, f.Queued == Cast && !canCast:
		return NoMove
	case f.Queued == Jab && f.lean() > 0 && foe.throwable() && f.forward(foe.Pos.X-f.Pos.X) <= throwRange:
		return Throw
	}
	return f.Queued
}

func (f *Fighter) throwable() bool { return !f.Airborne() && f.Action <= Attacking }

// travel applies speed, gravity and friction.
func (f *Fighter) travel() {
	if attack := f.Move.Attack(); f.Action == Attacking && f.Age == attack.Startup && attack.Leap.Y > 0 {
		f.Vel = fixed.Vec2{X: f.forward(attack.Leap.X), Y: attack.Leap.Y}
	}
	airborne := f.Airborne()
	f.Pos = f.Pos.Add(f.Vel)
	switch {
	case f.Pos.Y > 0:
		f.Vel.Y -= gravity
	case airborne:
		f.Pos.Y, f.Vel = 0, fixed.Vec2{}
		if f.Action == Falling {
			f.begin(Down)
		}
	case !f.Free():
		f.Vel.X = fixed.MoveToward(f.Vel.X, 0, friction)
	}
}
