package hitbox

import "github.com/instep-netcode/instep/fixed"

// corridor is the broad phase: the space round a ray in which a player must stand
// for any part to be hit. It takes a few multiplications a player and keeps no
// index, which every shot would need anew, since each has a lag of its own.
type corridor struct {
	origin, dir fixed.Vec3 // dir has length 1
	radius      fixed.Num
}

func newCorridor(ray fixed.Ray3, bodies []Body) corridor {
	var bounds fixed.Box3
	for _, body := range bodies {
		for i := range body {
			bounds = bounds.Union(body[i].Box)
		}
	}
	corner := fixed.V3(max(-bounds.Min.X, bounds.Max.X), max(-bounds.Min.Y, bounds.Max.Y), max(-bounds.Min.Z, bounds.Max.Z))
	const rounding = fixed.One / 16 // covers that of dir, out to a million units
	return corridor{ray.Origin, ray.Dir.Normalize(), corner.Len() + rounding}
}

// touches is false only if the rewound player cannot be hit within reach.
func (c *corridor) touches(t *track, lag, reach fixed.Num) bool {
	newer, older, _ := t.around(lag)
	// Widening by a tick's movement is cheaper than interpolating.
	radius := c.radius + fixed.Abs(older.Pos.X-newer.Pos.X) + fixed.Abs(older.Pos.Y-newer.Pos.Y) + fixed.Abs(older.Pos.Z-newer.Pos.Z)
	x, z := newer.Pos.X-c.origin.X, newer.Pos.Z-c.origin.Z
	if fixed.Abs(x.Mul(c.dir.Z)-z.Mul(c.dir.X)) > radius {
		return false // to one side, as most are
	}
	to := newer.Pos.Sub(c.origin)
	ahead := to.Dot(c.dir)
	return ahead >= -radius && ahead-radius <= reach && fixed.Sphere{Center: c.dir.Mul(ahead), Radius: radius}.Contains(to)
}
