package state_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

// rollBack saves *game, plays a mispredicted step, restores, and returns the saved encoding.
func rollBack[T any](t *testing.T, game *T, step func()) []byte {
	v := of(t, game)
	saved := v.New()
	saved.CopyFrom(v)
	step()
	v.CopyFrom(saved)
	assert.Empty(t, v.Diff(saved))
	assert.Empty(t, v.Aliases())
	return saved.Append(nil)
}

func TestRestoreAfterDeletingFromTheMiddleOfASlice(t *testing.T) {
	a := newArmy(3)
	for i := range a.Units {
		a.Units[i].Path = []point{{X: a.Units[i].Pos.X}}
	}
	remove := func() { a.Units = append(a.Units[:0], a.Units[1:]...) }
	data := rollBack(t, a, remove)

	c := codec[army](t)
	remove()
	require.NoError(t, c.Decode(a, data))
	assert.Equal(t, data, c.Append(nil, a))
}

func TestRestorePartsSlicesThatAMispredictedStepJoined(t *testing.T) {
	type table struct {
		Hand, Deck []int
		A, B       map[int]int
		Board      [2]int
	}
	for name, step := range map[string]func(*table){
		"one slice twice":   func(g *table) { g.Hand = g.Deck },
		"only in capacity":  func(g *table) { g.Hand, g.Deck = g.Deck[:1], g.Deck[1:] },
		"slice of an array": func(g *table) { g.Hand = g.Board[:] },
		"one map twice":     func(g *table) { g.A = g.B },
	} {
		t.Run(name, func(t *testing.T) {
			game := table{[]int{1, 2}, append(make([]int, 0, 8), 3, 4), map[int]int{1: 1}, map[int]int{2: 2}, [2]int{5, 6}}
			rollBack(t, &game, func() { step(&game) })
		})
	}
}

func TestRestoreNeverWritesIntoAMapThatTheGameHeld(t *testing.T) {
	level := map[string][]int{"route": {1, 2}}
	game := map[string][]int{"route": {8, 9}}
	rollBack(t, &game, func() { game = level })
	assert.Equal(t, map[string][]int{"route": {1, 2}}, level)
}

func TestCopyOverAShallowCopySharesNothing(t *testing.T) {
	src := randomWorld(3)
	dst, c := *src, codec[world](t)
	want := c.Append(nil, src)
	c.Copy(&dst, src)
	assert.Empty(t, of(t, &[2]world{dst, *src}).Aliases())
	c.Copy(src, src)
	assert.Equal(t, want, c.Append(nil, src))
	assert.True(t, c.Equal(&dst, src))
	assert.False(t, c.Equal(&dst, randomWorld(4)))
}

func TestTaggedFieldsStayWithTheirPositionOrKey(t *testing.T) {
	type sprite struct {
		HP    int
		Image string `instep:"-"`
	}
	type scene struct {
		List  []sprite
		ByKey map[int]sprite
	}
	dst := scene{[]sprite{{1, "kept"}, {2, "stale"}}[:1], map[int]sprite{1: {1, "kept"}}}
	src := scene{[]sprite{{7, "x"}, {8, "x"}}, map[int]sprite{1: {7, "x"}, 2: {8, "x"}}}
	codec[scene](t).Copy(&dst, &src)
	assert.Equal(t, scene{[]sprite{{7, "kept"}, {8, ""}}, map[int]sprite{1: {7, "kept"}, 2: {8, ""}}}, dst)
}

func TestNilAndEmptyStayDistinct(t *testing.T) {
	c := codec[[]int](t)
	for _, src := range [][]int{nil, {}} {
		for _, dst := range [][]int{nil, {}, {1}} {
			c.Copy(&dst, &src)
			assert.Equal(t, src, dst)
		}
	}
	assert.NotEqual(t, c.Hash(new([]int)), c.Hash(&[]int{}))
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes sync.Pool drop buffers")
	}
	type game struct {
		Name  string
		Units []unit
		Heat  celsius
		Pool  state.Pool[point]
	}
	full := &game{Name: "full", Units: newArmy(40).Units}
	full.Pool.Add(point{})
	ticks := []state.Value{of(t, full), of(t, &game{}), of(t, &game{Units: full.Units[:3]})}
	saved, loaded, live := ticks[0].New(), ticks[0].New(), of(t, new(game))
	c, copied, buf := codec[game](t), new(game), []byte(nil)

	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for _, tick := range ticks {
			saved.CopyFrom(tick)
			sink = saved.Hash()
		}
	}), "saving slices that come and go")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		live.CopyFrom(ticks[0])
		buf = live.Append(buf[:0])
		c.Copy(copied, full)
		if live.Decode(buf) != nil || loaded.Decode(buf) != nil || c.Decode(copied, buf) != nil || !c.Equal(copied, full) {
			t.Fail()
		}
	}))
}

func TestHashStreamsLongRunsWithoutChangingTheResult(t *testing.T) {
	type terrain struct {
		Tick    uint8
		Heights []uint32
		Layers  map[int][]byte
		Fog     [20_000]byte
		Name    string
	}
	long := slices.Repeat([]byte{1, 2, 3}, 9000)
	v := of(t, &terrain{1, slices.Repeat([]uint32{7, 8, 9}, 3000), map[int][]byte{1: long, 2: long}, [20_000]byte(long), "end"})
	for range 2 {
		assert.Equal(t, xxh3.Hash(v.Append(nil)), v.Hash())
	}
	many := newArmy(20_000)
	assert.Equal(t, xxh3.Hash(many.appendByHand(nil)), of(t, many).Hash())
}

func TestLongSlicesAndStringsInsideElementsEncodeAsTheyDecode(t *testing.T) {
	type row struct {
		Text  string
		Bytes []byte
	}
	var rows, decoded []row
	for n := range 300 {
		rows = append(rows, row{string(make([]byte, n)), slices.Repeat([]byte{byte(n)}, n)})
	}
	require.NoError(t, codec[[]row](t).Decode(&decoded, encode(t, rows)))
	assert.Equal(t, rows, decoded)
}

func TestACycleOfSlicesPanicsWithItsCause(t *testing.T) {
	loop := tree{Kids: make([]tree, 1)}
	loop.Kids[0] = loop
	v := of(t, &loop)
	const message = "state: []state_test.tree nests over 1,000 deep or contains itself; link its parts by index or state.Handle"
	assert.PanicsWithValue(t, message, func() { v.Hash() })
	assert.PanicsWithValue(t, message, func() { v.New().CopyFrom(v) })
	assert.Panics(t, func() { v.CopyFrom(v.New()) })
	assert.NotEmpty(t, v.Aliases())
}

func TestValuesOfDifferentTypesDoNotMix(t *testing.T) {
	assert.PanicsWithValue(t, "state: a value of type int32 cannot be used with one of type int64", func() { of(t, new(int32)).CopyFrom(of(t, new(int64))) })
}

func TestASavedValueCanBecomeAGame(t *testing.T) {
	src := of(t, &[2][]int{{1}, {2}})
	saved := src.New()
	saved.CopyFrom(src)
	game := saved.Interface().(*[2][]int)
	game[0] = game[1]
	saved.CopyFrom(src)
	assert.Equal(t, [2][]int{{1}, {2}}, *game)
}

func TestAliasesNamesBothPaths(t *testing.T) {
	type level struct{ Routes map[string][]int }
	type walker struct {
		Stats   [2]int
		Scratch [2]int `instep:"-"`
		Route   []int
	}
	type game struct {
		Hand, Deck []int
		A, B       map[int]int
		Board      [4]int
		Row        []int
		Walkers    []walker
		Level      *level  `instep:"-"`
		Selected   *walker `instep:"-"`
		Self       *game   `instep:"-"`
		Nothing    any     `instep:"-"`
	}
	g := &game{Deck: make([]int, 4), A: map[int]int{}, Walkers: make([]walker, 2), Level: &level{map[string][]int{"east": {1, 2}}}}
	g.Selected, g.Self, g.Walkers[0].Route = &g.Walkers[0], g, []int{1}
	v := of(t, g)
	assert.Empty(t, v.Aliases())

	g.Hand, g.Deck = g.Deck[:2], g.Deck[2:]
	g.B, g.Row, g.Walkers[1].Route = g.A, g.Board[2:], g.Level.Routes["east"][1:]
	assert.Equal(t, [][2]string{{"A", "B"}, {"Hand", "Deck"}, {"Row", "Board"}, {"Walkers[1].Route", `Level.Routes["east"]`}}, v.Aliases())

	shared := slices.Repeat([][]int{{1}}, 500)
	assert.Len(t, of(t, &shared).Aliases(), state.MaxDifferences)
}
