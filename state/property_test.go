package state_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}

var (
	keyTypes = typesOf(false, int8(0), int16(0), int32(0), int64(0), 0, uint8(0), uint16(0), uint32(0), uint64(0), uint(0),
		fixed.Num(0), "", struct{}{}, [2]int8{}, cell{})
	leafTypes = append(typesOf(celsius{}, tree{}, float32(0), 0.5, [5]float32{}, chain{}, slot{}, [3]byte{}, [21]byte{}, [41]byte{}, [70]byte{}), keyTypes...)
)

func randomType(r *rand.Rand, depth int) reflect.Type {
	switch choice := r.IntN(10); {
	case depth == 4 || choice < depth*2:
		return leafTypes[r.IntN(len(leafTypes))]
	case r.IntN(8) == 0:
		return reflect.PointerTo(randomType(r, depth+1))
	case choice == 9:
		return reflect.MapOf(keyTypes[r.IntN(len(keyTypes))], randomType(r, depth+1))
	case choice == 8:
		return reflect.ArrayOf(r.IntN(4), randomType(r, depth+1))
	case choice >= 6:
		return reflect.SliceOf(randomType(r, depth+1))
	}
	fields := make([]reflect.StructField, r.IntN(7))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: randomType(r, depth+1), Tag: `instep:"float,owned"`}
		if r.IntN(8) == 0 {
			fields[i].Tag, fields[i].Type = `instep:"-"`, typesOf(new(int), 0.5, int8(0))[r.IntN(3)]
		}
	}
	return reflect.StructOf(fields)
}

// sample is a random value, seen both ways.
type sample struct {
	state.Value
	reflected reflect.Value
}

func newSample(t *testing.T, typ reflect.Type, seed, stream uint64) sample {
	pointer := reflect.New(typ)
	randomize(rand.New(rand.NewPCG(seed, stream)), pointer.Elem(), 0)
	return sample{of(t, pointer.Interface()), pointer.Elem()}
}

func forRandomTypes(t *testing.T, property func(t *testing.T, sample func(stream uint64) sample)) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			root := reflect.StructField{Name: "Root", Type: randomType(rand.New(rand.NewPCG(seed, 0)), 0), Tag: `instep:"float,owned"`}
			typ := reflect.StructOf([]reflect.StructField{root})
			property(t, func(stream uint64) sample { return newSample(t, typ, seed, stream) })
		})
	}
}

func TestEncodingAndHashMatchTheReference(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		v := sample(1)
		want := referenceAppend([]byte("kept"), v.reflected)
		require.Equal(t, want, v.Append([]byte("kept")))
		require.Equal(t, want, v.Append(append(make([]byte, 0, len(want)), "kept"...)))
		require.Equal(t, xxh3.Hash(want[4:]), v.Hash())
	})
}

func TestCopyAndDecodeMatchTheReference(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		want, copied, decoded := sample(0), sample(0), sample(0)
		saved, loaded := want.New(), want.New()
		for stream := range uint64(4) {
			src := sample(stream + 1)
			data := src.Append(nil)
			referenceCopy(want.reflected, src.reflected)
			copied.CopyFrom(src.Value)
			saved.CopyFrom(src.Value)
			require.NoError(t, decoded.Decode(data))
			require.NoError(t, loaded.Decode(data))

			// No copy may notice a write through the original's slices.
			src.CopyFrom(sample(99).Value)
			require.Equal(t, want.reflected.Interface(), copied.reflected.Interface())
			require.Equal(t, want.reflected.Interface(), decoded.reflected.Interface())
			require.Equal(t, data, saved.Append(nil))
			require.Equal(t, data, loaded.Append(nil))
			require.Empty(t, copied.Aliases())
		}
	})
}

// tangle makes slices, maps, pointers and interfaces of the same type share memory, at random.
func tangle(r *rand.Rand, v reflect.Value, seen map[reflect.Type]reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range stateFields(v) {
			tangle(r, f, seen)
		}
	case reflect.Array, reflect.Slice:
		for _, elem := range v.Seq2() {
			tangle(r, elem, seen)
		}
	}
	if !slices.Contains([]reflect.Kind{reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface}, v.Kind()) {
		return
	}
	if other, ok := seen[v.Type()]; ok && r.IntN(2) == 0 {
		v.Set(other)
		if v.Kind() == reflect.Slice {
			v.Set(v.Slice(r.IntN(v.Len()+1), v.Len()))
		}
	}
	seen[v.Type()] = v
}

func TestRestoreUntanglesAnySharedMemory(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		game, r := sample(0), rand.New(rand.NewPCG(1, 2))
		for stream := range uint64(4) {
			src := sample(stream + 1)
			tangle(r, game.reflected, map[reflect.Type]reflect.Value{})
			game.CopyFrom(src.Value)
			require.Empty(t, game.Diff(src.Value))
			require.Empty(t, game.Aliases())
		}
	})
}

func TestAParsedSchemaReadsValuesAsTheOriginalDoes(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		a, b := sample(1), sample(2)
		schema := reparse(t, a.Schema())
		require.Equal(t, a.Schema().String(), schema.String())
		require.Empty(t, schema.Compare(a.Schema()))

		diff, err := schema.Diff(a.Append(nil), b.Append(nil))
		require.NoError(t, err)
		require.Equal(t, a.Diff(b.Value), diff)
		require.Equal(t, a.Hash() == b.Hash(), len(diff) == 0)
		readEveryWay(t, schema, a.Append(nil))
	})
}

// readEveryWay checks what holds for any schema and any of its values.
func readEveryWay(t *testing.T, schema *state.Schema, data []byte) {
	text, err := schema.AppendJSON(nil, data)
	require.NoError(t, err)
	require.True(t, json.Valid(text), "%s", text)

	leaves, err := schema.Leaves(data)
	require.NoError(t, err)
	for path, text := range leaves {
		require.False(t, strings.ContainsFunc(path+text, unicode.IsControl), "%q: %q", path, text)
	}

	row, err := schema.AppendRow(nil, data)
	require.NoError(t, err)
	if columns, err := schema.Columns(); err == nil {
		require.Len(t, row, len(columns))
	}
}

func TestDamagedDataIsRefusedOrIsExactlyAnotherValue(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		v, r := sample(1), rand.New(rand.NewPCG(3, 4))
		good := v.Append(nil)
		require.Error(t, v.Decode(append(slices.Clone(good), 0)))
		for range min(len(good), 20) {
			require.Error(t, v.Decode(good[:r.IntN(len(good))]))
			want, bad := v.Append(nil), slices.Clone(good)
			bad[r.IntN(len(bad))] ^= 1 << r.IntN(8)
			if v.Decode(bad) == nil {
				want = bad
			}
			require.Equal(t, want, v.Append(nil))
		}
	})
}

func TestGoroutinesShareACodecAndASource(t *testing.T) {
	src := randomWorld(1)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			c, err := state.For[world]()
			assert.NoError(t, err)
			var copied, decoded world
			for range 20 {
				c.Copy(&copied, src)
				assert.NoError(t, c.Decode(&decoded, c.Append(nil, &copied)))
				assert.Equal(t, c.Hash(src), c.Hash(&decoded))
			}
		})
	}
	group.Wait()
}
