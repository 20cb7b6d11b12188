package hitbox

import "github.com/instep-netcode/instep/fixed"

// Part is one named hitbox.
type Part struct {
	Name       string
	Box        fixed.Box3 // relative to a Pose
	Multiplier fixed.Num  // of the damage done to it; 0 for armour that only stops shots
}

// Body is the hitboxes of one kind of player, or of one stance. Where two parts
// are equally near, a shot hits the earlier.
type Body []Part

// Pose places a body in the world.
type Pose struct {
	Pos  fixed.Vec3
	Yaw  fixed.Num // radians about Y, which turn Z towards X
	Body uint8     // an index into Arena.Bodies; a pose beyond them cannot be hit
}

// lerp returns the pose a share t of the way to q. The body is the nearer one's.
func (p *Pose) lerp(q *Pose, t fixed.Num) Pose {
	between := Pose{p.Pos.Lerp(q.Pos, t), fixed.LerpAngle(p.Yaw, q.Yaw, t), p.Body}
	if t > fixed.Half {
		between.Body = q.Body
	}
	return between
}

// placement converts between a body's own coordinates and the world's.
type placement struct {
	pos      fixed.Vec3
	sin, cos fixed.Num
}

func (p *Pose) placement() placement {
	sin, cos := fixed.SinCos(p.Yaw)
	return placement{p.Pos, sin, cos}
}

func (p placement) worldDir(v fixed.Vec3) fixed.Vec3   { return turn(v, p.sin, p.cos) }
func (p placement) localDir(v fixed.Vec3) fixed.Vec3   { return turn(v, -p.sin, p.cos) }
func (p placement) worldPoint(v fixed.Vec3) fixed.Vec3 { return p.worldDir(v).Add(p.pos) }
func (p placement) localPoint(v fixed.Vec3) fixed.Vec3 { return p.localDir(v.Sub(p.pos)) }

func turn(v fixed.Vec3, sin, cos fixed.Num) fixed.Vec3 {
	return fixed.V3(v.X.Mul(cos)+v.Z.Mul(sin), v.Y, v.Z.Mul(cos)-v.X.Mul(sin))
}

// cast returns where a ray first meets the body in a pose.
func (b Body) cast(pose *Pose, ray fixed.Ray3, reach fixed.Num) (hit Hit, found bool) {
	at := pose.placement()
	ray = fixed.Ray3{Origin: at.localPoint(ray.Origin), Dir: at.localDir(ray.Dir)}
	for i := range b {
		if h, ok := ray.CastBox(b[i].Box, reach); ok && (!found || h.Dist < hit.Dist) {
			hit, found = Hit{Part: b[i], Point: at.worldPoint(h.Point), Normal: at.worldDir(h.Normal), Dist: h.Dist}, true
		}
	}
	return hit, found
}
