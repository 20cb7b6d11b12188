package delta_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/hosted/delta"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

type unit struct {
	ID       uint32
	Pos, Vel fixed.Vec2
	Health   int32
}

type squad struct {
	Name    string
	Members []unit
	Under   []squad
}

// blob is a type whose insides the schema does not show.
type blob struct{ bytes []byte }

func (b blob) MarshalBinary() ([]byte, error) { return b.bytes, nil }

func (b *blob) UnmarshalBinary(data []byte) error {
	b.bytes = slices.Clone(data)
	return nil
}

// world has every kind of list, each followed by much that a change must not displace.
type world struct {
	Sparks []uint32
	Log    string
	Units  []unit
	Squads []squad
	ByID   map[uint32]unit
	ByName map[string][]uint16
	Pool   state.Pool[unit]
	Queue  [200]unit
	IDs    []uint32
	Blob   blob
	Marks  []struct{}
	Trees  [2000]fixed.Vec2
}

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) vec(size fixed.Num) fixed.Vec2 {
	return fixed.V2(fixed.Num(d.Int64N(int64(size))), fixed.Num(d.Int64N(int64(size))))
}

func (d dice) unit() unit {
	return unit{d.Uint32N(1 << 20), d.vec(1000 * fixed.One), d.vec(fixed.One / 4), 100}
}

func several[T any](count int, one func() T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = one()
	}
	return list
}

func (d dice) bytes(count int) []byte { return several(count, func() byte { return byte(d.Uint32()) }) }

func (d dice) squad() squad {
	return squad{Name: fmt.Sprint("squad ", d.IntN(1e6)), Members: several(1+d.IntN(8), d.unit)}
}

func (d dice) world() *world {
	w := &world{
		Sparks: several(3, d.Uint32), Log: "it began", Units: several(1000, d.unit), Squads: several(100, d.squad),
		ByID: map[uint32]unit{}, ByName: map[string][]uint16{}, Blob: blob{d.bytes(20_000)}, Marks: make([]struct{}, 3),
	}
	w.Squads[5].Under = several(20, d.squad)
	for i := range 1000 {
		w.ByID[uint32(2*i)] = d.unit()
		w.ByName[fmt.Sprint("name", i)] = []uint16{uint16(i), 7}
		w.Pool.Add(d.unit())
		w.IDs = append(w.IDs, uint32(i))
	}
	copy(w.Queue[:], several(len(w.Queue), d.unit))
	copy(w.Trees[:], several(len(w.Trees), func() fixed.Vec2 { return d.vec(1000 * fixed.One) }))
	return w
}

func move(units []unit) {
	for i := range units {
		units[i].Pos = units[i].Pos.Add(units[i].Vel)
	}
}

// encodings returns a Differ for a state, and its bytes before and after a change.
func encodings[T any](tb testing.TB, value *T, change func()) (d *delta.Differ, base, next []byte) {
	v, err := state.Of(value)
	require.NoError(tb, err)
	base = v.Append(nil)
	change()
	return delta.New(v.Schema()), base, v.Append(nil)
}

// roundTrip checks that a patch works, and returns it.
func roundTrip(tb testing.TB, d *delta.Differ, base, next []byte) []byte {
	tb.Helper()
	patch := d.Diff([]byte("p"), base, next)
	got, err := delta.Apply([]byte("s"), base, patch[1:], instep.MaxState)
	require.NoError(tb, err)
	require.True(tb, patch[0] == 'p' && string(got) == "s"+string(next), "the patch gives another state")
	return patch[1:]
}

func patchSize[T any](tb testing.TB, value *T, change func()) int {
	tb.Helper()
	d, base, next := encodings(tb, value, change)
	return len(roundTrip(tb, d, base, next))
}

// changes are edits to a world of 200 KB, each with the most bytes that it may cost. A unit has 40.
var changes = []struct {
	name string
	most int
	make func(*world, dice)
}{
	{"nothing", 1, func(*world, dice) {}},
	{"a number", 8, func(w *world, _ dice) { w.Units[500].Health-- }},
	{"the first slice grows", 16, func(w *world, d dice) { w.Sparks = append(w.Sparks, d.Uint32()) }},
	{"the first slice is dropped", 8, func(w *world, _ dice) { w.Sparks = nil }},
	{"a string grows", 24, func(w *world, _ dice) { w.Log += " and ended" }},
	{"empty elements", 12, func(w *world, _ dice) { w.Marks = append(w.Marks, struct{}{}) }},
	{"a removal from a slice", 16, func(w *world, _ dice) { w.Units = slices.Delete(w.Units, 10, 11) }},
	{"an insert into a slice", 60, func(w *world, d dice) { w.Units = slices.Insert(w.Units, 10, d.unit()) }},
	{"a removal and an insert", 70, func(w *world, d dice) { w.Units = slices.Insert(slices.Delete(w.Units, 10, 11), 900, d.unit()) }},
	{"a gap filled with the last", 60, func(w *world, _ dice) { w.Units[10], w.Units = w.Units[999], w.Units[:999] }},
	{"two long removals", 160, func(w *world, _ dice) { w.Units = slices.Delete(slices.Delete(w.Units, 600, 800), 100, 250) }},
	{"every tenth is removed", 500, func(w *world, _ dice) {
		w.Units = slices.DeleteFunc(w.Units, func(u unit) bool { return u.ID%10 == 0 })
	}},
	{"a shuffle", 5500, func(w *world, d dice) {
		d.Shuffle(len(w.Units), func(i, j int) { w.Units[i], w.Units[j] = w.Units[j], w.Units[i] })
	}},
	{"a nested slice grows", 60, func(w *world, d dice) { s := &w.Squads[5].Under[3]; s.Members = append(s.Members, d.unit()) }},
	{"a removal of a nested slice", 16, func(w *world, _ dice) { w.Squads = slices.Delete(w.Squads, 2, 3) }},
	{"large elements change places", 100, func(w *world, _ dice) { w.Squads[50], w.Squads[70] = w.Squads[70], w.Squads[50] }},
	{"a key is added", 60, func(w *world, d dice) { w.ByID[501] = d.unit() }},
	{"a key is deleted", 16, func(w *world, _ dice) { delete(w.ByID, 500) }},
	{"every other key is deleted", 2200, func(w *world, _ dice) {
		maps.DeleteFunc(w.ByID, func(id uint32, _ unit) bool { return id%4 == 0 })
	}},
	{"keys of any length", 50, func(w *world, _ dice) {
		delete(w.ByName, "name5")
		w.ByName["name50"], w.ByName["new"] = []uint16{1, 2, 3}, nil
	}},
	{"a pool grows", 70, func(w *world, d dice) { w.Pool.Add(d.unit()) }},
	{"a removal from a pool", 40, func(w *world, _ dice) {
		for h := range w.Pool.All() {
			if h.Index() == 300 {
				w.Pool.Remove(h)
			}
		}
	}},
	{"an array shifts", 60, func(w *world, d dice) { w.Queue[copy(w.Queue[:], w.Queue[1:])] = d.unit() }},
	{"removals from small numbers", 40, func(w *world, _ dice) {
		w.IDs = slices.DeleteFunc(w.IDs, func(id uint32) bool { return id%300 == 7 })
	}},
	{"edits to opaque bytes", 70, func(w *world, d dice) {
		w.Blob.bytes = slices.Insert(slices.Delete(slices.Insert(w.Blob.bytes, 100, d.bytes(10)...), 9000, 9500), 15_000, d.bytes(20)...)
	}},
}

func TestAPatchIsAsSmallAsTheChange(t *testing.T) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(5) {
				d := newDice(seed)
				w := d.world()
				assert.LessOrEqual(t, patchSize(t, w, func() { c.make(w, d) }), c.most, "seed %d", seed)
			}
		})
	}
}

func TestChangesTogetherCostNoMoreThanApart(t *testing.T) {
	d := newDice(1)
	w, most := d.world(), 0
	size := patchSize(t, w, func() {
		for _, c := range changes[12:] {
			c.make(w, d)
			most += c.most
		}
	})
	assert.LessOrEqual(t, size, most)
}

func TestElementsAreFollowedWhileTheyAllChange(t *testing.T) {
	for name, edit := range map[string]func([]unit, dice) []unit{
		"the first is spent":  func(u []unit, _ dice) []unit { return u[1:] },
		"one is put in front": func(u []unit, d dice) []unit { return slices.Insert(u, 0, d.unit()) },
		"a queue turns over":  func(u []unit, d dice) []unit { return append(u[30:], several(30, d.unit)...) },
		"some die": func(u []unit, _ dice) []unit {
			return slices.DeleteFunc(u, func(u unit) bool { return u.ID%20 == 0 })
		},
		"gaps are filled with the last": func(u []unit, d dice) []unit {
			for range 10 {
				u[d.IntN(len(u))], u = u[len(u)-1], u[:len(u)-1]
			}
			return u
		},
	} {
		for seed := range uint64(10) {
			d := newDice(seed)
			units := several(1000, d.unit)
			moving := patchSize(t, &units, func() { move(units) })
			assert.LessOrEqual(t, moving, 1000*13, "seed %d", seed)
			assert.LessOrEqual(t, patchSize(t, &units, func() { move(units); units = edit(units, d) }), moving*11/10, "%s, seed %d", name, seed)
		}
	}
}

func TestAStateFromNothingCostsLittleMoreThanItsBytes(t *testing.T) {
	d, _, next := encodings(t, newDice(1).world(), func() {})
	assert.LessOrEqual(t, len(roundTrip(t, d, nil, next)), len(next))
	assert.Less(t, len(roundTrip(t, d, nil, make([]byte, 1<<20))), 12, "zeros")
	assert.Less(t, len(roundTrip(t, d, next, nil)), 5)
}

func TestListsNestedAsDeepAsAStateMayBe(t *testing.T) {
	d := newDice(1)
	root := d.squad()
	last := &root
	for range 990 {
		last.Under = []squad{d.squad()}
		last = &last.Under[0]
	}
	assert.Less(t, patchSize(t, &root, func() { last.Members[0].Health-- }), 10)
	patchSize(t, &root, func() { root.Under = root.Under[0].Under })
}

func TestAnyBytesHaveAPatch(t *testing.T) {
	differ, sound, _ := encodings(t, newDice(0).world(), func() {})
	for seed := range uint64(150) {
		d := newDice(seed)
		damaged := func() []byte {
			data := slices.Clone(sound[:len(sound)-d.IntN(2)*d.IntN(len(sound))])
			for range d.IntN(20) {
				at := d.IntN(len(data))
				data = slices.Replace(data, at, min(at+d.IntN(3), len(data)-1), d.bytes(d.IntN(3))...)
			}
			return data
		}
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { roundTrip(t, differ, damaged(), damaged()) })
	}
}

func TestApplyRefusesWhatNoDiffWrote(t *testing.T) {
	base := []byte("0123456789")
	for name, patch := range map[string][]byte{
		"no length":                {},
		"a negative length":        {21},
		"too short a base":         {2},
		"half an edit":             {0, 1},
		"a copy beyond the result": {1, 10, 0},
		"a write that is cut":      {0, 0, 3 << 2, 'a'},
		"zeros beyond the result":  {0, 0, 11<<2 | 1},
		"a copy before the base":   {0, 0, 1<<2 | 3},
		"a copy after the base":    {0, 0, 1<<2 | 2},
		"a move that overflows":    {0, 10, 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1},
	} {
		got, err := delta.Apply([]byte("kept"), base, patch, 100)
		assert.ErrorIs(t, err, delta.ErrMalformed, name)
		assert.Equal(t, "kept", string(got), name)
	}
	got, err := delta.Apply(nil, base, []byte{2, 10, 1<<2 | 1}, 10)
	assert.ErrorIs(t, err, delta.ErrTooLarge)
	assert.Zero(t, cap(got))
}

func TestTheFormatIsAsDocumented(t *testing.T) {
	got, err := delta.Apply(nil, []byte("0123456789"), []byte{4, 2, 1 << 2, 'x', 0, 2<<2 | 1, 1, 2<<2 | 2, 2, 9<<2 | 3}, 12)
	require.NoError(t, err)
	assert.Equal(t, "01x\x00\x005891234", string(got))
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	d := newDice(1)
	w := d.world()
	differ, base, next := encodings(t, w, func() {
		for _, c := range changes[12:] {
			c.make(w, d)
		}
	})
	var patch, result []byte
	both := func() {
		patch = differ.Diff(patch[:0], base, next)
		result, _ = delta.Apply(result[:0], base, patch, instep.MaxState)
	}
	both()
	assert.Zero(t, testing.AllocsPerRun(5, both))
	assert.Equal(t, next, result)
}
