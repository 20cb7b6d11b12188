package state_test

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/state"
)

func refusals(t *testing.T, pointer any) map[string]string {
	t.Helper()
	_, err := state.Of(pointer)
	refused, ok := errors.AsType[*state.TypeError](err)
	require.True(t, ok, "got %v", err)
	reasons := map[string]string{}
	for _, f := range refused.Fields {
		reasons[f.Path] = f.Reason
	}
	return reasons
}

func TestEveryFieldThatCannotBeStateIsNamedWithItsWayOut(t *testing.T) {
	type Ship struct{ Speed float64 }
	type World struct {
		Ships   [2]Ship
		Spare   []Ship
		Wrecks  state.Pool[Ship]
		ByAngle map[float32]int
		Phase   complex128
		Target  *Ship
		Address uintptr
		Brain   any
		OnHit   func()
		Queue   chan int
		Lock    sync.Mutex
		Typo    int `instep:"skip"`
		Seen    map[time.Time]bool
		Keyed   map[struct {
			Hint int `instep:"-"`
		}]bool
		Sparse []struct {
			ID    uint8
			Cache [4096]byte `instep:"-"`
		}
		Fine  *Ship `instep:"-"`
		Other int   `json:"-"`
		_     float64
	}
	want := map[string]string{
		"Ships[].Speed": "fixed.Num", "Spare[].Speed": "fixed.Num", "Wrecks[].Speed": "fixed.Num", "ByAngle[key]": "fixed.Num",
		"Phase": "fixed.Vec2", "Target": "state.Pool handle", "Address": "an index", "Brain": "MarshalBinary",
		"OnHit": `instep:"-"`, "Queue": "use a slice", "Lock": "must not be copied", "Typo": "unknown tag",
		"Seen[key]": "plain key", "Keyed[key].Hint": "map's value", "Sparse[]": "behind a pointer",
	}
	got := refusals(t, new(World))
	assert.Len(t, got, len(want))
	for path, hint := range want {
		assert.Contains(t, got["World."+path], hint, path)
	}
}

func TestOfNeedsAPointerToAValue(t *testing.T) {
	for _, bad := range []any{nil, unit{}, (*unit)(nil)} {
		_, err := state.Of(bad)
		assert.ErrorContains(t, err, "pass a pointer")
	}
}

type eight[T any] struct{ A, B, C, D, E, F, G, H T }

func TestTypesBeyondTheSchemaLimitsAreRefused(t *testing.T) {
	nest := func(times int, wrap func(reflect.Type) reflect.Type) any {
		typ := reflect.TypeFor[uint8]()
		for range times {
			typ = wrap(typ)
		}
		return reflect.New(typ).Interface()
	}
	reparse(t, of(t, nest(63, reflect.SliceOf)).Schema())
	assert.Contains(t, fmt.Sprint(refusals(t, nest(64, reflect.SliceOf))), "over 64 types deep")

	assert.Contains(t, refusals(t, new(eight[[]eight[[]eight[[]eight[[]eight[[]eight[bool]]]]]]))["value"], "too many fields")
	assert.Contains(t, refusals(t, reflect.New(reflect.SliceOf(reflect.ArrayOf(1<<30+1, reflect.TypeFor[byte]()))).Interface())["value[]"], "over 1 GiB")
}

type position struct{ x, y int16 }

func TestUnexportedAndEmbeddedFieldsAreState(t *testing.T) {
	type actor struct {
		position
		_     int32
		name  string
		items map[string][]int8
	}
	src := actor{position: position{1, -1}, name: "a", items: map[string][]int8{"k": {5}}}
	c := codec[actor](t)
	data := c.Append(nil, &src)
	assert.Equal(t, []byte{1, 0, 0xff, 0xff, 1, 'a', 2, 1, 'k', 2, 5}, data)

	var copied, decoded actor
	c.Copy(&copied, &src)
	require.NoError(t, c.Decode(&decoded, data))
	assert.Equal(t, src, copied)
	assert.Equal(t, src, decoded)
}

func TestPromotedMarshallingMethodsDoNotHideOtherFields(t *testing.T) {
	type oven struct {
		celsius
		Open bool
	}
	assert.Equal(t, "struct{celsius marshaled; Open bool}", codec[oven](t).Schema().String())

	type kiln struct {
		celsius
		Rate float32
	}
	assert.Contains(t, refusals(t, new(kiln))["kiln.Rate"], "give that field a name")
}

func TestAFailingMarshalMethodPanicsWithItsError(t *testing.T) {
	c := codec[[]celsius](t)
	func() {
		defer func() { assert.ErrorIs(t, recover().(error), errTooCold) }()
		c.Hash(&[]celsius{{-300}})
	}()
	assert.Len(t, c.Append(nil, &[]celsius{{20}}), 10, "and the codec still works")
}

// word has MarshalBinary but not AppendBinary.
type word struct{ text *string }

func (w word) MarshalBinary() ([]byte, error) { return []byte(*w.text), nil }

func (w *word) UnmarshalBinary(data []byte) error {
	w.text = new(string(data))
	return nil
}

func TestATypeThatMarshalsItselfIsCopiedThroughItsMethods(t *testing.T) {
	type note struct {
		Word word
		When time.Time
	}
	src, dst := note{word{new("hello")}, time.Unix(5, 6).UTC()}, note{}
	codec[note](t).Copy(&dst, &src)
	assert.Equal(t, src, dst)
	assert.NotSame(t, src.Word.text, dst.Word.text)
}
