package fixed

import (
	"iter"
	"math/bits"
	"slices"
)

// Grid finds the points near a place. Each tick, Reset it, Add every point and
// then query. The world needs no bounds, memory follows the number of points,
// and once warm a Grid allocates nothing.
//
// The order of results depends only on the cell size and the calls to Add since
// Reset, so it is the same on every peer and after a rollback. A Grid that is
// refilled each tick is a cache: tag its field `instep:"-"`.
//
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
	return func(yield func(int) bool) {
		g.near(center, radius, func(p *gridPoint) bool { return yield(p.id) })
	}
}

// InBox returns the ids of the points that b contains.
func (g *Grid) InBox(b Box) iter.Seq[int] {
	return func(yield func(int) bool) { g.inBox(b, yield) }
}

// Nearest returns the id of the point closest to center among those at most
// radius away that accept allows; a nil accept allows all. A tie goes to the
// lowest id. It may ask accept about a point more than once.
func (g *Grid) Nearest(center Vec2, radius Num, accept func(id int) bool) (id int, ok bool) {
	var best wide
	// Widening by steps makes the cost follow the answer's distance, not radius.
	for r := min(Epsilon<<g.shift(), radius); ; r = min(add(r, r), radius) {
		g.near(center, r, func(p *gridPoint) bool {
			d := p.pos.Sub(center)
			dist := d.dot(d)
			if (!ok || dist.less(best) || dist == best && p.id < id) && (accept == nil || accept(p.id)) {
				id, ok, best = p.id, true, dist
			}
			return true
		})
		if ok || r == radius {
			return id, ok
		}
	}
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

func (g *Grid) near(center Vec2, radius Num, yield func(*gridPoint) bool) {
	if radius < 0 {
		return
	}
	b := Box{center, center}.Grow(radius)
	if b.Min.X == Min || b.Min.Y == Min {
		b.Min = Vec2{Min - 1, Min - 1} // saturation would hide points below Min
	}
	g.runs(b, func(run []gridPoint) bool {
		for len(run) > 0 {
			batch := run[:min(len(run), 64)]
			for hits := inRange(batch, center, radius); hits != 0; hits &= hits - 1 {
				if !yield(&batch[bits.TrailingZeros64(hits)]) {
					return false
				}
			}
			run = run[len(batch):]
		}
		return true
	})
}

// inRange sets a bit for each of up to 64 points that is at most radius from
// center. It has no branch on the answer, which would be a coin toss.
func inRange(points []gridPoint, center Vec2, radius Num) (hits uint64) {
	limitHi, limitLo := bits.Mul64(uint64(radius), uint64(radius))
	for i := len(points) - 1; i >= 0; i-- {
		dx, dy := min(gap(points[i].pos.X, center.X), 1<<63), min(gap(points[i].pos.Y, center.Y), 1<<63)
		xHi, xLo := bits.Mul64(dx, dx)
		yHi, yLo := bits.Mul64(dy, dy)
		lo, carry := bits.Add64(xLo, yLo, 0)
		hi, _ := bits.Add64(xHi, yHi, carry)
		_, outside := bits.Sub64(limitLo, lo, 0)
		_, outside = bits.Sub64(limitHi, hi, outside)
		hits = hits<<1 | outside ^ 1
	}
	return hits
}

// runs yields the points of the cells that b touches, each once. The cells of a
// row lie together in sorted, so a row is one run, or two if it wraps.
func (g *Grid) runs(b Box, yield func([]gridPoint) bool) {
	if len(g.sorted) != len(g.added) {
		g.index()
	}
	b.Min = Vec2{max(b.Min.X, g.bounds.Min.X), max(b.Min.Y, g.bounds.Min.Y)}
	b.Max = Vec2{min(b.Max.X, g.bounds.Max.X), min(b.Max.Y, g.bounds.Max.Y)}
	if len(g.sorted) == 0 || b.Min.X > b.Max.X || b.Min.Y > b.Max.Y {
		return
	}
	width, height := uint64(1)<<g.colBits, uint64(1)<<g.rowBits
	left, top := g.cell(b.Min)
	right, bottom := g.cell(b.Max)
	first := left & (width - 1)
	end := first + min(right-left, width-1) + 1
	for row := range min(bottom-top, height-1) + 1 {
		starts := g.starts[(top+row)&(height-1)*width:]
		if !yield(g.sorted[starts[first]:starts[min(end, width)]]) ||
			end > width && !yield(g.sorted[starts[0]:starts[end-width]]) {
			return
		}
	}
}

// index sorts the points by cell, by counting.
func (g *Grid) index() {
	bounds := Box{g.added[0].pos, g.added[0].pos}
	for _, p := range g.added {
		bounds = bounds.Union(Box{p.pos, p.pos})
	}
	g.bounds = bounds
	cols, rows := g.cell(bounds.Max)
	g.colBits, g.rowBits = bits.Len64(cols), bits.Len64(rows)
	tableBits := bits.Len(uint(len(g.added))) + 2
	for g.colBits+g.rowBits > tableBits {
		if g.colBits > g.rowBits {
			g.colBits--
		} else {
			g.rowBits--
		}
	}

	// Room for the largest table, so that points that spread out allocate nothing.
	starts := slices.Grow(g.starts[:0], 1<<tableBits+1)[:1<<(g.colBits+g.rowBits)+1]
	sorted := slices.Grow(g.sorted[:0], len(g.added))[:len(g.added)]
	clear(starts)
	colMask, rowMask := uint64(1)<<g.colBits-1, uint64(1)<<g.rowBits-1
	slot := func(p Vec2) *int32 {
		col, row := g.cell(p)
		return &starts[row&rowMask*(colMask+1)+col&colMask]
	}
	for _, p := range g.added {
		*slot(p.pos)++
	}
	var sum int32
	for i, n := range starts {
		sum += n
		starts[i] = sum
	}
	for _, p := range slices.Backward(g.added) {
		start := slot(p.pos)
		*start--
		sorted[*start] = p
	}
	g.starts, g.sorted = starts, sorted
}

// cell returns the column and row, before wrapping, of a point within bounds.
func (g *Grid) cell(p Vec2) (col, row uint64) {
	return uint64(p.X-g.bounds.Min.X) >> g.shift(), uint64(p.Y-g.bounds.Min.Y) >> g.shift()
}

// shift is log2 of the cell size in steps.
func (g *Grid) shift() int { return (g.cellBits + fracBits) & 63 }
