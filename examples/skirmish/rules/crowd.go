package rules

import (
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// crowd answers "who is near?". It is filled afresh at the start of each tick.
type crowd struct {
	bodies []body
	all    fixed.Grid             // ids index bodies
	sides  [MaxPlayers]fixed.Grid // by owner, so that a search for enemies wades through no friends
}

// body is a unit as it stood at the start of the tick.
type body struct {
	pos     fixed.Vec2
	overlap fixed.Vec2 // the sum of the moves that would free it from each neighbour
	squeeze fixed.Num  // the sum of their lengths
	radius  fixed.Num
	unit    *Unit
	handle  state.Handle
}

func (c *crowd) gather(w *World) {
	c.bodies = c.bodies[:0]
	c.all.Reset(fixed.One)
	for p := range c.sides {
		c.sides[p].Reset(4 * fixed.One)
	}
	for h, u := range w.Units.All() {
		radius := w.KindOf(u).Radius
		c.all.Add(len(c.bodies), u.Pos)
		c.sides[u.Owner].Add(len(c.bodies), u.Pos)
		c.bodies = append(c.bodies, body{pos: u.Pos, radius: radius, unit: u, handle: h})
	}
}

// nearestEnemy returns the zero Handle if there is none in sight.
func (c *crowd) nearestEnemy(u *Unit, sight fixed.Num) state.Handle {
	var nearest state.Handle
	for p := range c.sides {
		if p == int(u.Owner) {
			continue
		}
		if i, ok := c.sides[p].Nearest(u.Pos, sight, nil); ok {
			nearest, sight = c.bodies[i].handle, c.bodies[i].pos.Dist(u.Pos)
		}
	}
	return nearest
}

// jostle works out each body's overlap. A pair is found by its larger member, so
// that small units need not search as far as the widest one reaches.
func (c *crowd) jostle() {
	const maxNeighbours = 24 // bounds the work in a pile-up
	for i := range c.bodies {
		a, seen := &c.bodies[i], 0
		for j := range c.all.Near(a.pos, 2*a.radius) {
			seen++
			if seen > maxNeighbours {
				break
			}
			b := &c.bodies[j]
			if b.radius > a.radius || b.radius == a.radius && j <= i {
				continue
			}
			a.press(b)
		}
	}
}

func (a *body) press(b *body) {
	apart := a.pos.Sub(b.pos)
	if apart == (fixed.Vec2{}) {
		apart.X = fixed.One / 64
	}
	distance := apart.Len()
	if depth := a.radius + b.radius - distance; depth > 0 {
		push := apart.Mul(depth.Div(distance))
		a.overlap, a.squeeze = a.overlap.Add(push), a.squeeze+depth
		b.overlap, b.squeeze = b.overlap.Sub(push), b.squeeze+depth
	}
}
