package state_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/testkit/cputime"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

// listMap is what a Map must behave like.
type listMap struct {
	keys   []uint16
	values map[uint16]int64
}

func (l *listMap) set(key uint16, value int64) {
	if _, there := l.values[key]; !there {
		l.keys = append(l.keys, key)
	}
	l.values[key] = value
}

func (l *listMap) delete(key uint16) bool {
	_, there := l.values[key]
	delete(l.values, key)
	l.keys = slices.DeleteFunc(l.keys, func(k uint16) bool { return k == key })
	return there
}

func TestAMapKeepsItsOrderThroughChangesRollbacksAndJoins(t *testing.T) {
	for seed := range uint64(20) {
		r, m, model := rand.New(rand.NewPCG(seed, 0)), new(state.Map[uint16, int64]), listMap{values: map[uint16]int64{}}
		live := of(t, m)
		saved := live.New()
		for step := range 3000 {
			key := uint16(r.IntN(1 + int(seed*seed)))
			switch choice := r.IntN(1000); {
			case choice < 500:
				m.Set(key, int64(step))
				model.set(key, int64(step))
			case choice < 960:
				require.Equal(t, model.delete(key), m.Delete(key), "seed %d", seed)
			case choice < 980:
				saved.CopyFrom(live)
				m.Clear()
				m.Set(key, -1)
				live.CopyFrom(saved)
			case choice < 999:
				require.NoError(t, live.Decode(live.Append(nil)))
			default:
				m.Clear()
				model = listMap{values: map[uint16]int64{}}
			}
			value, there := m.Get(key)
			want, wantThere := model.values[key]
			if value != want || there != wantThere || m.Len() != len(model.keys) || !slices.Equal(model.keys, slices.Collect(m.Keys())) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, slices.Collect(m.Keys()), model.keys)
			}
		}
	}
}

func TestAMapEncodesAsItsLiveEntries(t *testing.T) {
	for seed := range uint64(100) {
		v := newSample(t, reflect.TypeFor[[3]ledger](), seed, 0)
		data := v.Append(nil)
		require.Equal(t, referenceAppend(nil, v.reflected), data, "seed %d", seed)
		readEveryWay(t, reparse(t, v.Schema()), data)

		other := newSample(t, reflect.TypeFor[[3]ledger](), seed, 1)
		require.NotEmpty(t, v.Diff(other.Value))
		require.NoError(t, other.Decode(data))
		require.Equal(t, v.Hash(), other.Hash())
	}
}

func TestALargeMapWithGapsHashesAsItsEncoding(t *testing.T) {
	m := new(state.Map[int32, int32])
	for i := range int32(50_000) {
		m.Set(i, -i)
	}
	for i := range int32(100) {
		m.Delete(i * i)
	}
	m.Delete(49_999)
	assert.Equal(t, xxh3.Hash(of(t, m).Append(nil)), of(t, m).Hash())
}

func TestALoopOverAMapMaySetAndDelete(t *testing.T) {
	var m state.Map[int, bool]
	for i := range 100 {
		m.Set(i, true)
	}
	var seen, want []int
	for key := range m.Keys() {
		seen = append(seen, key)
		m.Delete(key)
		m.Delete(key + 1)
		m.Set(1000+key, false) // which closes the gaps now and then
	}
	for i := 0; i < 100; i += 2 {
		want = append(want, i)
	}
	assert.Equal(t, want, seen)
	assert.Equal(t, make([]bool, 50), slices.Collect(m.Values()))

	for key := range m.Keys() {
		seen = []int{key}
		m.Clear()
		m.Set(5, true)
		m.Set(6, true)
	}
	assert.Equal(t, []int{1000}, seen)
}

func TestAMapOfNothingAndATypeDefinedFromAMapAreState(t *testing.T) {
	type scores state.Map[string, int8]
	type game struct {
		Unit   state.Map[struct{}, struct{}]
		Scores scores
	}
	var src, dst game
	src.Unit.Set(struct{}{}, struct{}{})
	(*state.Map[string, int8])(&src.Scores).Set("a", 4)
	require.NoError(t, codec[game](t).Decode(&dst, encode(t, src)))
	assert.Equal(t, 1, dst.Unit.Len())
	assert.Equal(t, int8(4), *(*state.Map[string, int8])(&dst.Scores).Ref("a"))
}

func TestAWarmMapAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes sync.Pool drop buffers")
	}
	m, names := new(state.Map[string, int]), make([]string, 500)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	live := of(t, m)
	saved := live.New()
	churn := func() {
		for i, name := range names {
			m.Set(name, i)
			m.Delete(names[(i+100)%len(names)])
		}
		saved.CopyFrom(live)
		live.CopyFrom(saved)
		sink = saved.Hash()
	}
	churn()
	churn()
	assert.Zero(t, testing.AllocsPerRun(10, churn))
}

func benchCPU(b *testing.B, name string, step func()) {
	b.Run(name, func(b *testing.B) {
		step()
		cputime.Loop(b, step)
	})
}

// BenchmarkKeys times what a session does on each tick: it saves the state and
// hashes the copy. With churn, 100 of the 100,000 entries are replaced first.
func BenchmarkKeys(b *testing.B) {
	const keys = 100_000
	var (
		pool    state.Pool[int64]
		handles []state.Handle
		ordered state.Map[int64, int64]
	)
	for i := range int64(keys) {
		handles = append(handles, pool.Add(i))
		ordered.Set(i, i)
	}
	r := rand.New(rand.NewPCG(1, 2))
	tick := func(name string, pointer any, churn int, replace func(i int64)) {
		game := of(b, pointer)
		saved := game.New()
		benchCPU(b, name, func() {
			for range churn {
				replace(r.Int64N(keys))
			}
			saved.CopyFrom(game)
			sink = saved.Hash()
		})
	}
	tick("pool", &pool, 0, nil)
	tick("Map", &ordered, 0, nil)
	tick("churn/pool", &pool, 100, func(i int64) {
		pool.Remove(handles[i])
		handles[i] = pool.Add(i)
	})
	tick("churn/Map", &ordered, 100, func(i int64) {
		ordered.Delete(i)
		ordered.Set(i, i)
	})
}

// BenchmarkScouts times 10,000 entities of floats, each behind a pointer and holding another in an interface.
func BenchmarkScouts(b *testing.B) {
	c := new(camp)
	for i := range 10_000 {
		c.Scouts = append(c.Scouts, &scout{Pos: vec{float64(i), 1}, Weapon: &bow{3}})
	}
	game := of(b, c)
	saved := game.New()
	benchCPU(b, "save", func() { saved.CopyFrom(game) })
	benchCPU(b, "restore", func() { game.CopyFrom(saved) })
	benchCPU(b, "hash", func() { sink = saved.Hash() })
}
