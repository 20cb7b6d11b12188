package state_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func conversion[Old, New any](t *testing.T) (*state.Conversion, error) {
	return state.NewConversion(reparse(t, codec[Old](t).Schema()), codec[New](t).Schema())
}

func convert[New, Old any](t *testing.T, old Old) (converted *New, err error) {
	c, err := conversion[Old, New](t)
	if err != nil {
		return nil, err
	}
	converted = new(New)
	return converted, c.Decode(of(t, converted), encode(t, old))
}

func TestAnOlderLayoutConvertsByFieldName(t *testing.T) {
	type oldOrc struct {
		Gone string
		HP   int8
		Kids []oldOrc
	}
	type oldWorld struct {
		Gold  uint32
		Orcs  state.Pool[oldOrc]
		Marks []struct{}
		Ranks map[int8]uint8
		Boss  *oldOrc `instep:"owned"`
	}
	type newOrc struct {
		Kids []newOrc
		Bag  state.Map[int8, bool]
		HP   int32
	}
	type newWorld struct {
		Boss  *newOrc `instep:"owned"`
		Born  [2]time.Time
		Ranks map[int16]uint
		Marks []struct{ On bool }
		Orcs  state.Pool[newOrc]
		Gold  int64
	}
	old := oldWorld{Gold: 1 << 31, Marks: make([]struct{}, 2), Ranks: map[int8]uint8{-1: 200, 1: 2}, Boss: &oldOrc{HP: 5}}
	old.Orcs.Remove(old.Orcs.Add(oldOrc{}))
	handle := old.Orcs.Add(oldOrc{"x", -3, []oldOrc{{HP: 4}}})

	want := newWorld{Gold: 1 << 31, Marks: make([]struct{ On bool }, 2), Ranks: map[int16]uint{-1: 200, 1: 2}, Boss: &newOrc{HP: 5}}
	want.Orcs.Remove(want.Orcs.Add(newOrc{}))
	want.Orcs.Add(newOrc{HP: -3, Kids: []newOrc{{HP: 4}}})
	got, err := convert[newWorld](t, old)
	require.NoError(t, err)
	assert.Empty(t, codec[newWorld](t).Diff(&want, got))
	assert.EqualValues(t, -3, got.Orcs.Get(handle).HP)

	c, _ := conversion[oldWorld, newWorld](t)
	assert.False(t, c.Reversible())
	want.Marks[0].On, want.Boss.HP = true, 600
	want.Boss.Bag.Set(1, true)
	diff, err := c.Diff(encode(t, want), encode(t, old))
	require.NoError(t, err)
	assert.Equal(t, []string{"Boss.HP: 600 vs 5"}, lines(diff))
}

func TestAnyOtherChangeIsAnErrorThatNamesTheField(t *testing.T) {
	type old struct {
		Units []struct{ A, B, C, D int32 }
		E     uint8
		Grid  [2]bool
		Word  bool
	}
	type current struct {
		Units []struct {
			A int16
			B uint64
			C fixed.Num
			D string
		}
		E     int8
		Grid  [3]bool
		Added word
	}
	_, err := conversion[old, current](t)
	for _, want := range []string{
		"Units[].A was int32 and is now int16", "Units[].B was int32 and is now uint64", "Units[].C was int32 and is now fixed.Num",
		"Units[].D was int32 and is now string", "E was uint8 and is now int8", "Grid had length 2 and now has 3", "Added is new, and its zero value",
	} {
		assert.ErrorContains(t, err, want)
	}

	_, err = convert[map[struct{ X int8 }]bool](t, map[struct{ X, Y int8 }]bool{{1, 1}: true, {1, 2}: true})
	assert.ErrorContains(t, err, "keys are repeated")
}

func TestAnInterfaceConvertsByTheNamesOfItsTypes(t *testing.T) {
	type before any
	type after any
	state.Register[before](&bow{}, fist{})
	state.Register[after](axe{}, &bow{})
	got, err := convert[[]after](t, []before{&bow{2}, nil})
	require.NoError(t, err)
	assert.Equal(t, []after{&bow{2}, nil}, *got)

	_, err = convert[[]after](t, []before{nil, fist{}})
	assert.ErrorContains(t, err, "at [1]: it holds a fist, which is no longer registered")

	c, _ := conversion[[]before, []after](t)
	diff, err := c.Diff(encode(t, []after{axe{1}}), encode(t, []before{&bow{2}}))
	require.NoError(t, err)
	assert.Equal(t, []string{"[0]: axe({Edge:1}) vs bow(&{Arrows:2})"}, lines(diff))
}

// fleet once called its Coins Gold, and its ships had no Fuel.
type fleet struct {
	Coins int64
	Ships []struct{ HP, Fuel int8 }
}

var errBankrupt = errors.New("bankrupt")

func (f *fleet) Upgrade(old state.Old) error {
	if !old.Has("Ships[].Fuel") && old.Has("Ships[].HP") {
		for i := range f.Ships {
			f.Ships[i].Fuel = 100
		}
	}
	var was struct{ Gold int32 }
	if err := old.Decode(&was); err != nil {
		return err
	}
	f.Coins = int64(was.Gold)
	if f.Coins < 0 {
		return errBankrupt
	}
	return nil
}

func TestUpgradeFillsAddedFieldsFromTheOldValue(t *testing.T) {
	type old struct {
		Gold  int16
		Ships []struct{ HP int8 }
	}
	got, err := convert[fleet](t, old{7, []struct{ HP int8 }{{3}}})
	require.NoError(t, err)
	assert.Equal(t, &fleet{7, []struct{ HP, Fuel int8 }{{3, 100}}}, got)

	got, err = convert[fleet](t, old{-1, []struct{ HP int8 }{{3}}})
	assert.ErrorIs(t, err, errBankrupt)
	assert.Equal(t, new(fleet), got, "an error changes nothing")

	got, err = convert[fleet](t, fleet{Coins: 9})
	require.NoError(t, err)
	assert.EqualValues(t, 9, got.Coins, "the same layout is not upgraded")
}

func TestAValueRevertsWhileTheOldLayoutCanHoldIt(t *testing.T) {
	type old struct{ A, B int8 }
	type current struct {
		B     int64
		Added string
		A     int8
	}
	c, err := conversion[old, current](t)
	require.NoError(t, err)
	reverted, err := c.Revert(encode(t, current{-5, "x", 1}))
	require.NoError(t, err)
	assert.Equal(t, encode(t, old{1, -5}), reverted)
	_, err = c.Revert(encode(t, current{B: 128}))
	assert.ErrorContains(t, err, "at B: 128 does not fit")
	assert.ErrorContains(t, c.Decode(of(t, new(current)), []byte{1}), "ends too soon")
	assert.ErrorContains(t, c.Decode(of(t, new(old)), []byte{1, 2}), "does not have the layout")
}

func TestAConversionBetweenEqualLayoutsKeepsEveryValue(t *testing.T) {
	forRandomTypes(t, func(t *testing.T, sample func(uint64) sample) {
		a, b := sample(1), sample(2)
		c, err := state.NewConversion(reparse(t, a.Schema()), a.Schema())
		require.NoError(t, err)
		reverted, err := c.Revert(a.Append(nil))
		require.NoError(t, err)
		require.Equal(t, string(a.Append(nil)), string(reverted))
		diff, err := c.Diff(a.Append(nil), b.Append(nil))
		require.NoError(t, err)
		require.Equal(t, a.Diff(b.Value), diff)
	})
}

func TestUpgradeSurvivesAnOldTypeThatLeadsBackToItself(t *testing.T) {
	const record, pointer, recursion, silent = 18, 22, 19, 1
	old, err := state.ParseSchema([]byte{2, record, 1, silent, 1, 'a', pointer, record, 1, silent, 1, 'b', recursion, 0})
	require.NoError(t, err)
	c, err := state.NewConversion(old, codec[fleet](t).Schema())
	require.NoError(t, err)
	assert.NoError(t, c.Decode(of(t, new(fleet)), []byte{0}))
}
