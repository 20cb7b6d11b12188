package physics

import "github.com/instep-netcode/instep/fixed"

// Pos returns where the origin of a body is.
func (w *World) Pos(id BodyID) fixed.Vec2 { return w.readBody(id).pos }

// Angle returns the angle of a body. It counts whole turns; [fixed.WrapAngle] drops them.
func (w *World) Angle(id BodyID) fixed.Num { return w.readBody(id).angle }

// Center returns where a body's center of mass is.
func (w *World) Center(id BodyID) fixed.Vec2 { return w.readBody(id).center }

// Vel returns the velocity of a body's center of mass.
func (w *World) Vel(id BodyID) fixed.Vec2 { return w.readBody(id).vel }

// Spin returns how fast a body turns, in radians a second.
func (w *World) Spin(id BodyID) fixed.Num { return w.readBody(id).spin }

// VelAt returns the velocity of the part of a body that is at a point of the world.
func (w *World) VelAt(id BodyID, point fixed.Vec2) fixed.Vec2 { return w.readBody(id).velAt(point) }

// ToWorld returns where a point in a body's frame is in the world.
func (w *World) ToWorld(id BodyID, local fixed.Vec2) fixed.Vec2 { return w.readBody(id).toWorld(local) }

// ToLocal returns where a point of the world is in a body's frame.
func (w *World) ToLocal(id BodyID, point fixed.Vec2) fixed.Vec2 { return w.readBody(id).toLocal(point) }

func (b *body) toWorld(local fixed.Vec2) fixed.Vec2 { return b.rot.applyFixed(local).Add(b.pos) }

func (b *body) toLocal(point fixed.Vec2) fixed.Vec2 {
	return b.rot.inverse().applyFixed(point.Sub(b.pos))
}

// SetPos teleports a body. To have a platform carry things, set its velocity instead.
func (w *World) SetPos(id BodyID, pos fixed.Vec2) { w.SetPose(id, pos, w.Angle(id)) }

// SetPose teleports and turns a body.
func (w *World) SetPose(id BodyID, pos fixed.Vec2, angle fixed.Num) {
	if b := w.editBody(id); b != nil {
		b.place(pos, angle)
		w.disturb(id.slot.index)
	}
}

// SetVel sets the velocity of a body that is not static.
func (w *World) SetVel(id BodyID, vel fixed.Vec2) { w.setVel(id, vel, w.Spin(id)) }

// SetSpin sets how fast a body that is not static turns.
func (w *World) SetSpin(id BodyID, spin fixed.Num) { w.setVel(id, w.Vel(id), spin) }

// Steer sets the velocity and spin that bring a kinematic body to a pose in the time dt.
// It turns the shorter way round.
func (w *World) Steer(id BodyID, pos fixed.Vec2, angle, dt fixed.Num) {
	if dt > 0 {
		b := w.readBody(id)
		center := pos.Add(toRot(angle).apply(b.localCenter).fixed())
		w.setVel(id, center.Sub(b.center).Div(dt), fixed.AngleDiff(b.angle, angle).Div(dt))
	}
}

func (w *World) setVel(id BodyID, vel fixed.Vec2, spin fixed.Num) {
	if b := w.editBody(id); b != nil && (vel != b.vel || spin != b.spin) {
		b.setVel(vel, spin)
		w.wake(id.slot.index)
	}
}

// ApplyForce pushes a dynamic body at its center of mass, throughout the next step.
func (w *World) ApplyForce(id BodyID, force fixed.Vec2) { w.applyForce(id, force, 0) }

// ApplyForceAt is ApplyForce at a point of the world.
func (w *World) ApplyForceAt(id BodyID, force, point fixed.Vec2) {
	w.applyForce(id, force, point.Sub(w.Center(id)).Cross(force))
}

// ApplyTorque turns a dynamic body, throughout the next step.
func (w *World) ApplyTorque(id BodyID, torque fixed.Num) { w.applyForce(id, fixed.Vec2{}, torque) }

func (w *World) applyForce(id BodyID, force fixed.Vec2, torque fixed.Num) {
	if b := w.editBody(id); b != nil && b.kind == Dynamic && (force != fixed.Vec2{} || torque != 0) {
		b.force = b.force.Add(force)
		b.torque = within(b.torque, fixed.Max/2) + within(torque, fixed.Max/2)
		w.wake(id.slot.index)
	}
}

// ApplyImpulse changes a dynamic body's momentum at once.
func (w *World) ApplyImpulse(id BodyID, impulse fixed.Vec2) { w.applyImpulse(id, impulse, 0) }

// ApplyImpulseAt is ApplyImpulse at a point of the world.
func (w *World) ApplyImpulseAt(id BodyID, impulse, point fixed.Vec2) {
	w.applyImpulse(id, impulse, point.Sub(w.Center(id)).Cross(impulse))
}

// ApplySpinImpulse changes a dynamic body's angular momentum at once.
func (w *World) ApplySpinImpulse(id BodyID, impulse fixed.Num) {
	w.applyImpulse(id, fixed.Vec2{}, impulse)
}

func (w *World) applyImpulse(id BodyID, linear fixed.Vec2, angular fixed.Num) {
	if b := w.readBody(id); b.kind == Dynamic {
		w.setVel(id, b.vel.Add(linear.Div(b.mass)), b.spin+within(b.overInertia(angular), 2*maxSpin))
	}
}

func (b *body) overInertia(x fixed.Num) fixed.Num { return x.MulDiv(b.invGyration.fixed(), b.mass) }
