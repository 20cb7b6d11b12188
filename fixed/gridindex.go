package fixed

import (
	"math/bits"
	"slices"
)

// runs yields the points of the cells that b touches, each once. The cells of a
// row lie together in sorted, so a row is one run, or two if it wraps.
func (g *Grid) runs(b Box, yield func([]gridPoint) bool) (finished bool) {
	g.index()
	b.Min = Vec2{max(b.Min.X, g.bounds.Min.X), max(b.Min.Y, g.bounds.Min.Y)}
	b.Max = Vec2{min(b.Max.X, g.bounds.Max.X), min(b.Max.Y, g.bounds.Max.Y)}
	if len(g.sorted) == 0 || b.Min.X > b.Max.X || b.Min.Y > b.Max.Y {
		return true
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
			return false
		}
	}
	return true
}

// index brings the index up to date.
func (g *Grid) index() {
	if len(g.sorted) != len(g.added) {
		g.sort()
	}
}

// sort orders the points by cell, by counting.
func (g *Grid) sort() {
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
