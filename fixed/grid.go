package fixed

import (
	"iter"
	"math"
	"math/bits"
)

// Grid finds the points near a place. Each tick, Reset it, Add every point and
// then query. The world needs no bounds, memory follows the number of points,
// and once warm a Grid allocates nothing.
//
// The order of results depends only on the cell size and the calls to Add since
// Reset, so it is the same on every peer and after a rollback. A Grid that is
// refilled each tick is a cache: tag its field `instep:"-"`.
//
// The first query after an Add sorts all the points, so add them all first.
// Queries may nest, but the loop of one must not call Add or Reset. The zero
// Grid is empty, with cells of size 1. It is not safe for concurrent use.
type Grid struct {
	cellBits int // log2 of the cell size
	added    []gridPoint

	// The index, built by the first query. Cells count from the corner of
	// bounds, and wrap around if the points spread over more than the table has.
	sorted           []gridPoint // by cell, row after row
	starts           []int32     // where each cell begins in sorted
	bounds           Box
	colBits, rowBits int
}

type gridPoint struct {
	pos Vec2
	id  int
}

// Reset empties g and sets the size of its cells, which it rounds down to a
// power of two. The usual radius of a query is a good size.
func (g *Grid) Reset(cellSize Num) {
	g.cellBits = bits.Len64(uint64(max(cellSize, 1))) - 1 - fracBits
	g.added, g.sorted = g.added[:0], g.sorted[:0]
}

// Add puts a point at p. Queries return its id, usually an index into a slice.
// For things with a size, add their centres and widen queries by the largest radius.
func (g *Grid) Add(id int, p Vec2) { g.added = append(g.added, gridPoint{p, id}) }

// Len returns the number of points added since Reset.
func (g *Grid) Len() int { return len(g.added) }

// Near returns the ids of the points at most radius from center.
func (g *Grid) Near(center Vec2, radius Num) iter.Seq[int] {
	return func(yield func(int) bool) { g.near(center, radius, yield) }
}

// InBox returns the ids of the points that b contains.
func (g *Grid) InBox(b Box) iter.Seq[int] {
	return func(yield func(int) bool) { g.inBox(b, yield) }
}

// Nearest returns the id of the point closest to center among those at most
// radius away that accept allows; a nil accept allows all. A tie goes to the
// lowest id. It may ask accept about a point more than once.
func (g *Grid) Nearest(center Vec2, radius Num, accept func(id int) bool) (id int, ok bool) {
	g.index()
	// Widening by steps makes the cost follow the answer's distance, not radius.
	for r := min(Epsilon<<g.shift(), radius); r >= 0; r = min(add(r, r), radius) {
		if b := around(center, r); b.Union(g.bounds) == b {
			r = radius // the search already takes in every point
		}
		best := product(r, r)
		g.runs(around(center, r), func(run []gridPoint) bool {
			for _, p := range run {
				d := p.pos.Sub(center)
				dist := d.dot(d)
				better := dist.less(best) || dist == best && (!ok || p.id < id)
				if better && (accept == nil || accept(p.id)) {
					id, ok, best = p.id, true, dist
				}
			}
			return true
		})
		if ok || r == radius {
			break
		}
	}
	return id, ok
}

func (g *Grid) inBox(b Box, yield func(int) bool) {
	g.runs(b, func(run []gridPoint) bool {
		for i := range run {
			if b.Contains(run[i].pos) && !yield(run[i].id) {
				return false
			}
		}
		return true
	})
}

// near gathers ids in batches and yields them afterwards, which spares the CPU
// most of the branches that it cannot predict.
func (g *Grid) near(center Vec2, radius Num, yield func(int) bool) {
	if radius < 0 {
		return
	}
	var found batch
	limit := product(radius, radius)
	finished := g.runs(around(center, radius), func(run []gridPoint) bool {
		for len(run) > batchSize-found.n {
			room := batchSize - found.n
			found.gather(run[:room], center, limit)
			run = run[room:]
			if !found.drain(yield) {
				return false
			}
		}
		found.gather(run, center, limit)
		return true
	})
	if finished {
		found.drain(yield)
	}
}

// around returns the box that holds every int64 point within radius of center.
func around(center Vec2, radius Num) Box {
	floor, ceiling := math.MinInt64+radius, Max-radius
	return Box{
		Vec2{max(center.X, floor) - radius, max(center.Y, floor) - radius},
		Vec2{min(center.X, ceiling) + radius, min(center.Y, ceiling) + radius},
	}
}

const batchSize = 32

// A batch holds ids that wait to be yielded.
type batch struct {
	ids [batchSize]int
	n   int
}

// gather keeps the points whose squared distance from center is at most limit.
// There must be room for them all.
func (b *batch) gather(points []gridPoint, center Vec2, limit wide) {
	n := b.n
	for i := range points {
		p := &points[i]
		dx, dy := gap(p.pos.X, center.X), gap(p.pos.Y, center.Y)
		xHi, xLo := bits.Mul64(dx, dx)
		lo, borrow := bits.Sub64(limit.lo, xLo, 0)
		hi, beyondX := bits.Sub64(uint64(limit.hi), xHi, borrow)
		yHi, yLo := bits.Mul64(dy, dy)
		_, borrow = bits.Sub64(lo, yLo, 0)
		_, beyondY := bits.Sub64(hi, yHi, borrow)
		b.ids[n&(batchSize-1)] = p.id
		n += 1 - int(beyondX|beyondY)
	}
	b.n = n
}

func (b *batch) drain(yield func(int) bool) bool {
	for _, id := range b.ids[:b.n] {
		if !yield(id) {
			return false
		}
	}
	b.n = 0
	return true
}
