package fixed_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

func fill(g *fixed.Grid, cell fixed.Num, points []fixed.Vec2) *fixed.Grid {
	g.Reset(cell)
	for id, p := range points {
		g.Add(id, p)
	}
	return g
}

func TestGridFindsWhatCheckingEveryPointFinds(t *testing.T) {
	s := newSource(t)
	var reused fixed.Grid
	for round := range *samples / 20 {
		spread, cell := s.Range(one, 200*one), s.Range(0, 20*one)
		place, length := func() fixed.Vec2 { return s.near2(spread) }, func() fixed.Num { return s.near(spread) }
		if round%3 == 0 {
			cell, place, length = s.any(), s.any2, s.any
		}
		points := make([]fixed.Vec2, s.IntN(150))
		for i := range points {
			points[i] = place()
		}
		g, fresh := fill(&reused, cell, points), fill(new(fixed.Grid), cell, points)
		require.Equal(t, len(points), g.Len())
		for range 10 {
			center, radius, box := place(), min(length(), fixed.Max-1), fixed.BoxAt(place(), place())
			dist := make([]exact, len(points))
			var near, inBox []int
			for id, p := range points {
				dx, dy := minus(val(p.X), val(center.X)), minus(val(p.Y), val(center.Y))
				dist[id] = plus(times(dx, dx), times(dy, dy))
				if radius >= 0 && dist[id].Cmp(sumOfSquares(radius)) <= 0 {
					near = append(near, id)
				}
				if box.Contains(p) {
					inBox = append(inBox, id)
				}
			}
			require.Equal(t, near, slices.Sorted(g.Near(center, radius)))
			require.Equal(t, inBox, slices.Sorted(g.InBox(box)))
			require.Equal(t, slices.Collect(fresh.Near(center, radius)), slices.Collect(g.Near(center, radius)), "order depends on history")

			odd := slices.DeleteFunc(near, func(id int) bool { return id%2 == 0 })
			id, ok := g.Nearest(center, radius, func(id int) bool { return id%2 == 1 })
			require.Equal(t, len(odd) > 0, ok)
			if ok {
				require.Equal(t, slices.MinFunc(odd, func(a, b int) int { return cmp.Or(dist[a].Cmp(dist[b]), a-b) }), id)
			}
		}
	}
}

func TestZeroGridWorksAndTakesPointsBetweenQueries(t *testing.T) {
	var g fixed.Grid
	assert.Empty(t, slices.Collect(g.Near(v2(0, 0), fixed.Max)))
	g.Add(7, v2(3, 4))
	assert.Equal(t, []int{7}, slices.Collect(g.Near(v2(0, 0), 5*one)))
	g.Add(2, v2(-4, 3))
	id, ok := g.Nearest(v2(0, 0), fixed.Max, nil)
	assert.True(t, ok)
	assert.Equal(t, 2, id, "a tie goes to the lowest id")
}

func TestGridQueriesNestAndStopEarly(t *testing.T) {
	g := fill(new(fixed.Grid), one, make([]fixed.Vec2, 100))
	pairs := 0
	for a := range g.Near(v2(0, 0), 0) {
		for b := range g.Near(v2(0, 0), 0) {
			if b == a {
				break
			}
			pairs++
		}
		for range g.InBox(fixed.Box{}) {
			break
		}
	}
	assert.Equal(t, 100*99/2, pairs)
}

func TestWarmGridAllocatesNothing(t *testing.T) {
	s := newSource(t)
	var g fixed.Grid
	points, spread, found := make([]fixed.Vec2, 500), one, 0
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for i := range points {
			points[i] = s.near2(spread)
		}
		spread *= 1000 // the measured run needs more cells than the warm-up
		for range fill(&g, one, points).Near(points[0], 9*one) {
			found++
		}
		for range g.InBox(s.box(spread)) {
			found++
		}
		g.Nearest(points[0], fixed.Max, func(id int) bool { return id != found })
	}))
	assert.Positive(t, found)
}
