package physics

import (
	"math/bits"

	"github.com/instep-netcode/instep/fixed"
)

// minMass keeps the inverse of a mass in range.
const minMass = fixed.One >> 20

// weigh derives a body's mass, center and extents from its shapes. A dynamic body whose
// shapes have no mass gets a mass of 1, and does not turn.
func (w *World) weigh(i int32) {
	b := &w.bodies.items[i]
	var total lump
	for k := b.first; k != 0 && b.kind == Dynamic; k = w.colliders.items[k].sibling {
		if c := &w.colliders.items[k]; !c.Sensor {
			total = total.plus(c.lump())
		}
	}
	b.mass, b.invMass, b.invGyration, b.localCenter = 0, 0, 0, toVec(total.center)
	if b.kind == Dynamic {
		b.mass = max(total.mass, minMass)
		if total.mass == 0 {
			b.mass = fixed.One
		} else if !b.fixedRotation {
			b.invGyration = toNum(fixed.One.Div(max(total.gyration, fixed.One>>14)))
		}
		b.invMass = uint64((fixed.One << 8).Div(b.mass))
	}
	b.inner, b.outer = maxSize, 0
	for k := b.first; k != 0; k = w.colliders.items[k].sibling {
		if c := &w.colliders.items[k]; !c.Sensor {
			b.inner, b.outer = min(b.inner, c.inner()), max(b.outer, c.reach(b.localCenter.sub(c.origin)))
		}
	}
	b.place(b.pos, b.angle)
}

// lump is a mass with its center and the square of its radius of gyration. Unlike a
// moment of inertia, that keeps its precision for small things and its range for large.
type lump struct {
	mass     fixed.Num
	center   fixed.Vec2
	gyration fixed.Num
}

func (l lump) plus(o lump) lump {
	if o.mass <= 0 {
		return l
	}
	mass := min(l.mass, fixed.Max/2) + min(o.mass, fixed.Max/2)
	share, apart := min(o.mass, fixed.Max/2).Div(mass), o.center.DistSq(l.center)
	return lump{mass, l.center.Lerp(o.center, share), fixed.Lerp(l.gyration, o.gyration, share) + apart.Mul(share.Mul(fixed.One-share))}
}

// lump cuts a collider into a triangle and a rectangle for each edge and a sector for
// each corner. It weighs them at a scale where the whole is about 1 across.
func (c *collider) lump() lump {
	scale := (c.reach(vec{}) + c.radius).fixed()
	radius := c.radius.fixed().Div(scale)
	squared := radius.Mul(radius)
	var sum lump
	if c.count == 1 {
		sum = lump{mass: fixed.Pi.Mul(squared), gyration: squared / 2}
	}
	for i, n := range c.faces() {
		j := c.next(i)
		p, q, normal := c.corners[i].fixed().Div(scale), c.corners[j].fixed().Div(scale), n.fixed()
		sum = sum.plus(lump{p.Cross(q) / 2, p.Add(q).Div(3 * fixed.One), (p.LenSq() + q.LenSq() + p.DistSq(q)) / 36})
		if radius == 0 {
			continue
		}
		middle := p.Lerp(q, fixed.Half).Add(normal.Mul(radius / 2))
		sum = sum.plus(lump{p.Dist(q).Mul(radius), middle, (p.DistSq(q) + squared) / 12})
		after := c.normals[j].fixed()
		angle := fixed.Abs(fixed.Atan2(normal.Cross(after), normal.Dot(after)))
		offset := normal.Sub(after).Perp().Mul((2 * radius).Div(3 * angle))
		sum = sum.plus(lump{angle.Mul(squared) / 2, q.Add(offset), squared/2 - offset.LenSq()})
	}
	area := scale.Mul(scale)
	return lump{sum.mass.Mul(area).Mul(c.Density), sum.center.Mul(scale).Add(c.origin.fixed()), sum.gyration.Mul(area)}
}

// massUnit is the power of two in which a constraint counts mass. It makes the inverse
// mass of the lighter body nearly 1, so that impulses are of the size of velocities, and
// as precise for grains as for ships.
type massUnit uint8

func unitOf(a, b *body) massUnit { return massUnit(bits.LeadingZeros64(a.invMass | b.invMass)) }

// invMass returns a body's inverse mass in the unit.
func (u massUnit) invMass(b *body) fixed.Num { return fixed.Num(b.invMass << (u & 63) >> 32) }

// kilograms returns the size of the unit.
func (u massUnit) kilograms() fixed.Num { return fixed.Epsilon << (min(u, 54) + 8) }
