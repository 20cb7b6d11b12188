package rules

import "github.com/instep-netcode/instep/fixed"

// sight is the world as a bot sees it in one tick, and what it makes of that.
type sight struct {
	w   *World
	me  *Fighter
	pos fixed.Vec2
}

// decide chooses between fleeing, throwing, fetching a crate and fighting.
func (s sight) decide(skill Skill, rand *fixed.Rand) Input {
	foe := s.nearestFoe()
	if foe == nil {
		return s.jump() // for joy
	}
	for c := range s.w.crates() {
		if away := s.pos.Sub(s.w.Physics.Pos(c.Body)); c.Fuse > 0 && away.Len() < BlastRadius {
			return sideOf(away.X).button()
		}
	}
	if s.w.Round.Sea > SeaLevel && s.pos.Y < s.w.Round.Sea+2*fixed.One {
		return sideOf(s.w.Settings.Map.Bounds().Center().X-s.pos.X).button() | s.jump()
	}

	to := s.w.pos(foe).Sub(s.pos)
	face, across, level := sideOf(to.X).button(), fixed.Abs(to.X), fixed.Abs(to.Y) < fixed.One
	if s.me.Load != NoCargo {
		if level && across < 6*fixed.One || rand.Chance(fixed.One/12) {
			return face | Grab
		}
		return s.approach(to, rand)
	}
	switch {
	case skill > Easy && across < 2*fixed.One && level && foe.Action == Jabbing && rand.Chance(fixed.One/3):
		return face | Dash
	case across < 17*tenth && level && rand.Chance(fixed.One/5):
		return face | Jump | Punch
	case across < 17*tenth && level:
		return face | Punch
	case across < 15*tenth && to.Y > 0 && to.Y < 3*fixed.One:
		return face | Jump | Punch
	case across < fixed.One && to.Y < 0 && !s.me.Mover.Grounded:
		return Down | Punch
	case s.w.nearestCrate(s.pos, grabReach) != nil:
		return Grab
	}
	if c := s.w.nearestCrate(s.pos, to.Len()/2); c != nil {
		to = s.w.Physics.Pos(c.Body).Sub(s.pos)
	}
	return s.approach(to, rand)
}

func (s sight) nearestFoe() (nearest *Fighter) {
	for _, other := range s.w.fighting() {
		if other != s.me && (nearest == nil || s.w.pos(other).DistSq(s.pos) < s.w.pos(nearest).DistSq(s.pos)) {
			nearest = other
		}
	}
	return nearest
}

func (s sight) approach(to fixed.Vec2, rand *fixed.Rand) Input {
	in := sideOf(to.X).button()
	near := fixed.Abs(to.X) < 5*fixed.One
	switch {
	case near && to.Y > 3*fixed.Half, rand.Chance(fixed.One / 12):
		in |= s.jump()
	case near && to.Y < -3*fixed.Half && s.w.groundBelow(s.pos.Sub(fixed.V2(0, 3*fixed.Half))):
		in |= Down
	}
	return in
}

// jump presses the button if the fighter is not rising already.
func (s sight) jump() Input {
	if s.me.Held.Has(Jump) || !s.me.Mover.Grounded && s.me.Mover.Vel.Y > 0 {
		return 0
	}
	return Jump
}

// mindTheStep holds a jump to its top, hops over obstacles, and stops at a ledge unless there is land beyond.
func (s sight) mindTheStep(in Input) Input {
	if s.me.Rising {
		in |= Jump
	}
	side := in.direction()
	landAt := func(distance fixed.Num) bool { return s.w.groundBelow(s.pos.Add(fixed.V2(side.times(distance), 0))) }
	switch {
	case side == 0 || in.Has(Punch|Grab):
		return in
	case s.me.Mover.Blocked && s.me.Mover.Grounded:
		return in | s.jump()
	case landAt(3 * fixed.Half):
		return in
	case !landAt(4*fixed.One) && !landAt(6*fixed.One):
		return in &^ (Left | Right | Dash)
	case s.me.Mover.Grounded:
		return in | s.jump()
	}
	return in
}

// recover makes for the nearest land, with all the jumps and dashes that are left.
func (s sight) recover() Input {
	side := s.nearestLand()
	in := side.button()
	switch {
	case s.me.Rising:
		return in | Jump
	case s.me.Mover.Vel.Y > -3*fixed.One:
		return in
	case s.me.AirJump:
		return in | s.jump()
	}
	return in | Dash&^s.me.Held
}

// nearestLand looks ahead of where the fighter is flying, so that it does not turn back in the middle of a leap.
func (s sight) nearestLand() Side {
	from := s.pos.Add(fixed.V2(s.me.Mover.Vel.X/3, 2*fixed.One))
	for distance := fixed.One; distance <= 10*fixed.One; distance += fixed.One {
		for _, x := range [...]fixed.Num{from.X - distance, from.X + distance} {
			if s.w.groundBelow(fixed.V2(x, from.Y)) {
				return sideOf(x - s.pos.X)
			}
		}
	}
	return sideOf(s.w.Settings.Map.Bounds().Center().X - s.pos.X)
}
