package physics

import "github.com/instep-netcode/instep/fixed"

// Step advances the world by dt seconds, which should be the same on every tick. A dt over
// 1 counts as 1, and one under a thousandth does nothing.
func (w *World) Step(dt fixed.Num) {
	if dt < minStep || !w.edit() {
		return
	}
	s := &w.scratch.solver
	s.pace = paceOf(min(dt, fixed.One), w.Substeps)
	w.substep = s.pace.substep
	w.events, w.pending = append(w.events[:0], w.pending...), w.pending[:0]

	w.heedSettings()
	w.regroup()
	w.findPairs()
	w.collide()
	s.solve(w)
	w.report()
	w.scratch.sweeper.sweep(w)
	if drowsy := w.advance(); drowsy {
		w.sleep()
	}
}

const minStep = fixed.One / 1000

// pace is how a step is cut into substeps.
type pace struct {
	step, substep fixed.Num
	substeps      int
	rate          num // substeps a second
}

func paceOf(dt fixed.Num, wanted int32) pace {
	const usualRate, maxRate = 240, 4096
	n := int(wanted)
	if n <= 0 {
		n = fixed.Round(dt * usualRate).Int()
	}
	n = max(min(n, MaxSubsteps, (dt*maxRate).Int()), 1)
	return pace{dt, dt / fixed.Num(n), n, toNum(fixed.Int(n).Div(dt))}
}

// advance moves the bodies to where the solver and the sweeps have left them. It reports whether
// any of them may be ready to sleep.
func (w *World) advance() (drowsy bool) {
	s := &w.scratch.solver
	// A body is still while no part of it is faster than this.
	const stillSpeed = one / 20
	stillMove := 2 * stillSpeed.mul(toNum(s.pace.step))
	for _, i := range w.scratch.awake {
		b, m := &w.bodies.items[i], &s.motions[i]
		if b.kind == Dynamic {
			b.vel, b.spin = m.vel.fixed(), m.spin.fixed()
			b.force, b.torque = fixed.Vec2{}, 0
		}
		if m.turn != 0 {
			b.angle += m.turn.fixed()
			b.rot = toRot(b.angle)
		}
		move, offset := m.move.fixed(), b.rot.apply(b.localCenter).fixed()
		b.center = withinBox(fixed.V2(b.center.X+move.X, b.center.Y+move.Y), MaxCoordinate)
		b.pos = fixed.V2(b.center.X-offset.X, b.center.Y-offset.Y)

		reach := b.outer + min(b.inner, one)
		b.still += s.pace.step
		if b.noSleep || w.NoSleep || m.vel.roughLen()+m.spin.abs().mul(reach) > stillSpeed || m.move.roughLen()+m.turn.abs().mul(reach) > stillMove {
			b.still = 0
		}
		drowsy = drowsy || b.still >= sleepAfter || b.isParked()
		w.refit(b, m.move)
	}
	return drowsy
}

// roughLen is from 1 to 1.12 times the length.
func (v vec) roughLen() num {
	x, y := v.x.abs(), v.y.abs()
	return max(x, y) + min(x, y)>>1
}
