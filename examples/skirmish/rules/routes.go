package rules

import (
	"math/bits"

	"github.com/instep-netcode/instep/fixed"
)

// routes holds a flow field for each tile that has been a goal. A field depends on
// nothing but its goal, and is computed whole when first needed. Spreading that
// work over ticks would make the game depend on what the cache holds, and desync a
// peer that joins late. All the fields together take 2 MB, so none is evicted.
type routes struct{ fields []*field }

// field gives, for each tile, the index of the next tile to walk straight toward.
type field [Tiles * Tiles]uint16

// heading returns the direction, of any length, in which to walk to reach a point.
func (w *World) heading(from, to fixed.Vec2) fixed.Vec2 {
	start, goal := w.tileAt(from), w.tileAt(to)
	if start == goal {
		return to.Sub(from)
	}
	if abs(goal.x-start.x) <= 3 && abs(goal.y-start.y) <= 3 && clearBetween(start, goal) {
		return to.Sub(from) // a short chase needs no field
	}
	next := w.routes.toward(goal).at(start)
	if next == goal {
		return to.Sub(from)
	}
	// From tile to tile, so that a crowd keeps its breadth and does not funnel to a point.
	return w.corner(next).Sub(w.corner(start))
}

func (f *field) at(t tile) tile {
	next := int(f[t.index()])
	return tile{next % Tiles, next / Tiles}
}

func (r *routes) toward(goal tile) *field {
	if r.fields == nil {
		r.fields = make([]*field, Tiles*Tiles)
	}
	if r.fields[goal.index()] == nil {
		r.fields[goal.index()] = flow(goal)
	}
	return r.fields[goal.index()]
}

// flow searches outward from the goal. A tile takes over its neighbour's waypoint
// if the way there is clear, as in Theta*, so that paths run at any angle.
func flow(goal tile) *field {
	f := new(field)
	var cost [Tiles * Tiles]fixed.Num // one more than the length of the way; 0 until reached
	f[goal.index()], cost[goal.index()] = uint16(goal.index()), fixed.One

	queue := append(make([]tile, 0, Tiles*Tiles), goal)
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		for _, t := range [...]tile{{from.x + 1, from.y}, {from.x - 1, from.y}, {from.x, from.y + 1}, {from.x, from.y - 1}} {
			if t.water() {
				continue
			}
			known, via := cost[t.index()], f.at(from)
			if known != 0 && (known <= cost[from.index()] || f.at(t) == via) {
				continue
			}
			if !clearBetween(t, via) {
				via = from
			}
			length := cost[via.index()] + fixed.Hypot(fixed.Int(via.x-t.x), fixed.Int(via.y-t.y))
			if known == 0 {
				queue = append(queue, t)
			}
			if known == 0 || length < known {
				f[t.index()], cost[t.index()] = uint16(via.index()), length
			}
		}
	}
	return f
}

// clearBetween reports whether every straight line from anywhere in tile a to
// anywhere in tile b stays out of the water.
func clearBetween(a, b tile) bool {
	dx, dy := b.x-a.x, b.y-a.y
	breadth := abs(dx) + abs(dy)
	columns := uint32(2)<<max(a.x, b.x) - uint32(1)<<min(a.x, b.x)
	for y := min(a.y, b.y); y <= max(a.y, b.y); y++ {
		for wet := waterRows[y] & columns; wet != 0; wet &= wet - 1 {
			if x := bits.TrailingZeros32(wet); abs((x-a.x)*dy-(y-a.y)*dx) < breadth {
				return false
			}
		}
	}
	return true
}

func abs(n int) int { return max(n, -n) }
