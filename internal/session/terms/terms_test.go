package terms

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/state"
)

func resolve(t *testing.T, m instep.Match, offline bool) instep.Match {
	t.Helper()
	m, err := Resolve(m, instep.MaxSeats, offline)
	require.NoError(t, err)
	return m
}

func TestTheZeroMatchHasTheDocumentedDefaults(t *testing.T) {
	m := resolve(t, instep.Match{}, false)
	assert.NotEqual(t, m.Token, resolve(t, instep.Match{}, false).Token)
	assert.NotNil(t, m.Logger)
	m.Token, m.Logger = "", nil
	assert.Equal(t, instep.Match{
		Players: 2, MaxPlayers: 2, TickRate: 60, Reserve: time.Minute, MaxRepairs: 3, Local: 1, Timeout: 5 * time.Second,
		MaxSpectators: 32, Dilation: pace.Dilation{Target: 2, Gain: 0.05, Max: 0.05}, DesyncHistory: 32 << 20,
	}, m)

	m = resolve(t, instep.Match{Reserve: -1, MaxSpectators: -1, Spectate: true}, false)
	assert.True(t, m.Reserve == 0 && m.MaxSpectators == 0 && m.Local == 0)
}

func TestOfflineEveryPlayerIsLocal(t *testing.T) {
	assert.Equal(t, 4, resolve(t, instep.Match{Players: 4}, true).Local)
	assert.Equal(t, 3, resolve(t, instep.Match{Local: 3}, true).Players)
	for _, m := range []instep.Match{{Players: 2, Local: 1}, {Spectate: true}} {
		_, err := Resolve(m, instep.MaxSeats, true)
		assert.ErrorContains(t, err, "pass a Conn")
	}
}

func TestABadSettingIsNamedWithItsValue(t *testing.T) {
	for want, m := range map[string]instep.Match{
		"Players is 17, and must be from 1 to 16": {Players: 17},
		"MaxPlayers is 2":                         {Players: 3, MaxPlayers: 2},
		"Local is 3":                              {Local: 3},
		"Local is 1, but a spectator":             {Local: 1, Spectate: true},
		"TickRate is -1":                          {TickRate: -1},
		"OnDesync is 9":                           {OnDesync: 9},
		"MaxRepairs is -1":                        {MaxRepairs: -1},
		"ResyncEvery is 5ns":                      {ResyncEvery: 5},
		"Timeout is 5ns":                          {Timeout: 5},
		"MaxLatency is 200ns":                     {MaxLatency: 200},
		"MaxSpectators is 201":                    {MaxSpectators: 201},
		"Dilation.Gain is NaN":                    {Dilation: pace.Dilation{Gain: math.NaN()}},
		"Dilation.Max is 1":                       {Dilation: pace.Dilation{Max: 1}},
		"DesyncHistory is -1":                     {DesyncHistory: -1},
	} {
		_, err := Resolve(m, instep.MaxSeats, false)
		assert.ErrorIs(t, err, instep.ErrConfig, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryTermThatDiffersIsNamedOnceOnBothSides(t *testing.T) {
	var base Terms
	assert.Nil(t, base.Compare(&base))
	for i := range reflect.TypeFor[Terms]().NumField() {
		var other Terms
		switch field := reflect.ValueOf(&other).Elem().Field(i); {
		case field.CanUint():
			field.SetUint(1)
		case field.CanInt():
			field.SetInt(1)
		default:
			field.SetString("1")
		}
		here := base.Compare(&other)
		require.Len(t, here, 1, reflect.TypeFor[Terms]().Field(i).Name)
		assert.Equal(t, []state.Difference{{Path: here[0].Path, A: here[0].B, B: here[0].A}}, other.Compare(&base))
	}
}

func TestALongVersionIsCutButStillCompared(t *testing.T) {
	first, err := state.Of(new(struct{ N int }))
	require.NoError(t, err)
	of := func(end string) *Terms {
		return new(Of(Rollback, &instep.Match{Version: strings.Repeat("v", 5000) + end}, first, first.Schema()))
	}
	assert.Len(t, of("a").Version, shownVersion)
	assert.Len(t, of("a").Compare(of("b")), 1)
}

func TestTheLongestDurationConvertsToTicksWithoutOverflow(t *testing.T) {
	fastest := Terms{TickRate: MaxTickRate}
	assert.EqualValues(t, 360, fastest.Ticks(1500*time.Millisecond))
	assert.InEpsilon(t, time.Duration(math.MaxInt64).Seconds()*MaxTickRate, float64(fastest.Ticks(math.MaxInt64)), 1e-9)
}
