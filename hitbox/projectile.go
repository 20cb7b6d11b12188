package hitbox

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Projectile is a point in flight. It belongs in the game's state.
type Projectile struct {
	Shooter instep.Player // is never hit
	Pos     fixed.Vec3
	Vel     fixed.Vec3 // per second
	Accel   fixed.Vec3 // per second, such as gravity
	Lag     fixed.Num  // ticks ago that it was at Pos: Frame.Lag(Shooter) when it is fired
}

// Fly moves a projectile through one tick of dt seconds. One that has a Lag first
// catches up, by at most a second, meeting the players of each past tick on its
// way. After a hit it rests at Hit.Point, and Hit.Dist is how far this call took it.
func (a *Arena) Fly(h *History, p *Projectile, dt fixed.Num) (Hit, bool) {
	lag := fixed.Clamp(p.Lag, 0, fixed.Int(ticksPerSecond(dt)))
	p.Lag = 0
	var flown fixed.Num
	for lag >= 0 {
		next := fixed.Ceil(lag) - fixed.One // the odd part of a tick comes first
		seconds := dt.Mul(lag - next)
		gain := p.Accel.Mul(seconds)
		move := p.Vel.Add(gain.Mul(fixed.Half)).Mul(seconds)
		// The overlap keeps rounding from opening a gap between two stretches.
		const overlap = 16 * fixed.Epsilon
		length := move.Len()
		if hit, ok := a.Cast(h, Shot{p.Shooter, p.Pos, move, length + overlap, lag}); ok {
			p.Pos, hit.Dist = hit.Point, flown+hit.Dist
			return hit, true
		}
		p.Pos, p.Vel, flown, lag = p.Pos.Add(move), p.Vel.Add(gain), flown+length, next
	}
	return miss(), false
}
