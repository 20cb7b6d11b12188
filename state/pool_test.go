package state_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/state"
)

func contents(p *state.Pool[int]) (values []int) {
	for v := range p.Values() {
		values = append(values, *v)
	}
	return values
}

func TestPoolBehavesLikeAMapWithUniqueKeys(t *testing.T) {
	var pool state.Pool[int]
	model, issued := map[state.Handle]int{}, []state.Handle{{}}
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		switch h := issued[max(0, len(issued)-1-r.IntN(20))]; {
		case i%300 == 299:
			pool.Clear()
			clear(model)
		case r.IntN(3) == 0:
			h = pool.Add(i)
			require.NotContains(t, issued, h)
			model[h], issued = i, append(issued, h)
		default:
			_, there := model[h]
			require.Equal(t, there, pool.Remove(h))
			require.Nil(t, pool.Get(h))
			delete(model, h)
		}
		var want []int
		for _, h := range slices.SortedFunc(maps.Keys(model), func(a, b state.Handle) int { return a.Index() - b.Index() }) {
			want = append(want, model[h])
			require.Equal(t, model[h], *pool.Get(h))
		}
		require.Equal(t, want, contents(&pool))
		require.Equal(t, len(model), pool.Len())
	}
}

func TestPoolAllowsChangesWhileIterating(t *testing.T) {
	var pool state.Pool[int]
	handles := []state.Handle{pool.Add(0), pool.Add(1), pool.Add(2), pool.Add(3)}
	var visited []int
	for h, v := range pool.All() {
		visited = append(visited, *v)
		pool.Add(10 + *v)
		if h == handles[2] {
			pool.Remove(h)
			pool.Remove(handles[3])
		}
	}
	assert.Equal(t, []int{0, 1, 2}, visited)
	assert.Equal(t, []int{0, 1, 10, 11, 12}, contents(&pool))
}

func TestARolledBackPoolGivesTheSameHandlesAndOrder(t *testing.T) {
	var straight, rolled state.Pool[int]
	for _, p := range []*state.Pool[int]{&straight, &rolled} {
		first := p.Add(1)
		p.Add(2)
		p.Remove(first)
	}
	rollBack(t, &rolled, func() { rolled.Add(7); rolled.Add(8); rolled.Clear() })
	for i := range 3 {
		assert.Equal(t, straight.Add(i), rolled.Add(i))
	}
	assert.Equal(t, contents(&straight), contents(&rolled))
}

// poolBytes has the encoding of a Pool[int].
type poolBytes struct {
	Slots       []slotBytes
	Free, Count uint32
}

type slotBytes struct {
	Generation, NextFree uint32
	Value                int
}

func decodePool(t *testing.T, form poolBytes) *state.Pool[int] {
	pool := new(state.Pool[int])
	require.NoError(t, of(t, pool).Decode(encode(t, form)))
	return pool
}

func TestASlotWhoseGenerationRunsOutIsRetired(t *testing.T) {
	pool := decodePool(t, poolBytes{Slots: []slotBytes{{Generation: math.MaxUint32 - 1}}, Free: 1})
	last := pool.Add(1)
	assert.Equal(t, "0#4294967295", last.String())
	pool.Remove(last)
	assert.Equal(t, 1, pool.Add(2).Index())
	assert.Nil(t, pool.Get(state.Handle{}))
}

func TestADamagedFreeListLosesNoEntity(t *testing.T) {
	for _, free := range []uint32{1, 2, 3, math.MaxUint32} {
		pool := decodePool(t, poolBytes{Slots: []slotBytes{{1, 1, 5}, {0, 2, 0}}, Free: free, Count: 1})
		pool.Add(6)
		pool.Add(7)
		assert.ElementsMatch(t, []int{5, 6, 7}, contents(pool))
	}
}

func TestDiffLooksThroughAPool(t *testing.T) {
	type orc struct{ HP int }
	type game struct{ Orcs state.Pool[orc] }
	var a, b game
	a.Orcs.Add(orc{9})
	b.Orcs.Add(orc{8})
	b.Orcs.Add(orc{7})
	assert.Equal(t, []string{
		"Orcs: length 1 vs length 2",
		"Orcs[0].HP: 9 vs 8",
		"Orcs[1]: missing vs {generation:1 nextFree:0 value:{HP:7}}",
		"Orcs.count: 1 vs 2",
	}, lines(codec[game](t).Diff(&a, &b)))
}
