package rules

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/hitbox"
)

const (
	// RifleDamage is what a shot does to the hull.
	RifleDamage = 20
	// RocketSpeed is a rocket's.
	RocketSpeed = 620 * fixed.One
	// RocketEvery is the time between two rockets. It is longer than any flight.
	RocketEvery = 3 * fixed.One
	// Blast is how far a rocket harms.
	Blast = 120 * fixed.One

	rifleEvery   = fixed.One / 4
	rocketDamage = 75 * fixed.One
	knockback    = 700 * fixed.One
)

// Rocket is a missile in flight, if Flying.
type Rocket struct {
	hitbox.Projectile
	Flying bool
	From   fixed.Vec2
	Age    fixed.Num
}

// Trace is how the host judged a rifle shot.
type Trace struct {
	Tick     instep.Tick
	From, To fixed.Vec2
	Lag      fixed.Num // ticks
	Victim   instep.Player
	Targets  [MaxPlayers]Target // by seat
}

// Target is a robot that a shot was tested against, if Tested.
type Target struct {
	Tested           bool
	Present, Rewound Spot
}

// shoot takes every shot before any harm is done, so that two robots can destroy
// each other and a low seat has no edge.
func (w *World) shoot(f instep.Frame[Input], seats instep.Player) {
	var hits [MaxPlayers]hitbox.Hit
	for p := range seats {
		r, in := &w.Robots[p], f.Inputs[p]
		aim := raise(fixed.Polar(fixed.One, in.Aim.Angle()))
		hits[p].Victim = Nobody
		if r.Alive() && in.Fire && r.Rifle == 0 {
			r.Rifle, r.Shield = rifleEvery, 0
			instep.Emit(f, Fired{p})
			if !w.predicted {
				hits[p] = w.trace(f.Tick, hitbox.Shot{Shooter: p, Origin: raise(r.Pos), Dir: aim, Lag: f.Lag(p)})
			}
		}
		if r.Alive() && in.Rocket && r.Launcher == 0 {
			r.Launcher, r.Shield = RocketEvery, 0
			missile := hitbox.Projectile{Shooter: p, Pos: raise(r.Pos), Vel: aim.Mul(RocketSpeed), Lag: f.Lag(p)}
			w.Rockets[p] = Rocket{Projectile: missile, Flying: true, From: r.Pos}
			instep.Emit(f, Launched{p})
		}
	}
	for p := range seats {
		if hit := hits[p]; hit.Victim != Nobody {
			w.harm(f, Damaged{hit.Victim, p, hit.Damage(RifleDamage * fixed.One).Int(), hit.Part.Multiplier > fixed.One})
		}
		w.fly(f, &w.Rockets[p])
	}
}

// trace casts a shot, and notes what it was tested against. The yard is closed, so
// it hits something.
func (w *World) trace(tick instep.Tick, shot hitbox.Shot) hitbox.Hit {
	hit, _ := arena.Cast(&w.history, shot)
	t := &w.Traces[shot.Shooter]
	*t = Trace{Tick: tick, From: shot.Origin.XZ(), To: hit.Point.XZ(), Lag: shot.Lag, Victim: hit.Victim}
	for p := range instep.Player(MaxPlayers) {
		if then, ok := w.history.At(p, shot.Lag); ok && p != shot.Shooter {
			t.Targets[p] = Target{true, w.Robots[p].Spot, Spot{then.Pos.XZ(), -then.Yaw}}
		}
	}
	return hit
}

// Sight returns where a seat's shot would end if nobody were rewound. A client
// draws its own shots by it, without waiting for the host.
func (w *World) Sight(p instep.Player) fixed.Vec2 {
	var now hitbox.History
	for other := range instep.Player(MaxPlayers) {
		if r := &w.Robots[other]; r.Alive() {
			now.Record(other, r.pose(), fixed.One)
		}
	}
	me := &w.Robots[p]
	hit, _ := arena.Cast(&now, hitbox.Shot{Shooter: p, Origin: raise(me.Pos), Dir: raise(fixed.Polar(fixed.One, me.Angle))})
	return hit.Point.XZ()
}

func (w *World) fly(f instep.Frame[Input], rocket *Rocket) {
	if !rocket.Flying {
		return
	}
	rocket.Age += f.DT
	hit, ok := arena.Fly(&w.history, &rocket.Projectile, f.DT)
	rocket.Flying = !ok
	if rocket.Flying || w.predicted {
		return
	}
	at := hit.Point.Add(hit.Normal).XZ() // clear of the wall that it struck
	instep.Emit(f, Exploded{at})
	for p := range instep.Player(MaxPlayers) {
		r := &w.Robots[p]
		force := fixed.One - r.Pos.Dist(at).Div(Blast)
		if p == hit.Victim {
			force = fixed.One // wherever it has got to since
		} else if force <= 0 || !r.Alive() || Blocked(at, r.Pos) {
			continue
		}
		r.Vel = r.Vel.Add(r.Pos.Sub(at).WithLen(knockback.Mul(force)))
		if p != rocket.Shooter {
			w.harm(f, Damaged{Player: p, By: rocket.Shooter, Amount: fixed.Ceil(rocketDamage.Mul(force)).Int()})
		}
	}
}

// harm applies damage in the present, however far back the shot was judged.
func (w *World) harm(f instep.Frame[Input], d Damaged) {
	r := &w.Robots[d.Player]
	if !r.Alive() || r.Shield > 0 {
		return
	}
	instep.Emit(f, d)
	r.Health = max(r.Health-d.Amount, 0)
	if !r.Alive() {
		r.Respawn = respawnTime
		w.Robots[d.By].Score++
		w.history.Forget(d.Player)
		instep.Emit(f, Destroyed{d.Player, d.By})
	}
}
