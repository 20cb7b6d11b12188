package replay_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// mine is a game as it was released.
type mine struct {
	Ticks, Gold int32
	Dust        uint8
}

type dig struct{ Depth int8 }

func (m *mine) Step(f instep.Frame[dig]) {
	m.Ticks++
	m.Dust += 3
	m.Gold += int32(f.Inputs[0].Depth)
}

// deeperDig has a field that must not start at zero.
type deeperDig struct {
	Picks uint8
	Depth int16
}

func (d *deeperDig) Upgrade(state.Old) error {
	d.Picks = 1
	return nil
}

// cleanMine has lost a field, and gained one.
type cleanMine struct {
	Gold    int64
	Visits  int32
	Ticks   int32
	bonusAt instep.Tick `instep:"-"`
}

func (m *cleanMine) Step(f instep.Frame[deeperDig]) {
	m.Ticks++
	m.Visits++
	m.Gold += int64(f.Inputs[0].Depth) * int64(f.Inputs[0].Picks)
	if f.Tick == m.bonusAt {
		m.Gold += 1000
	}
}

// grownMine has only gained.
type grownMine struct {
	Visits      int32
	Dust        uint8
	Gold, Ticks int64
	bonusAt     instep.Tick `instep:"-"`
}

func (m *grownMine) Step(f instep.Frame[deeperDig]) {
	clean := cleanMine{m.Gold, m.Visits, int32(m.Ticks), m.bonusAt}
	clean.Step(f)
	m.Gold, m.Visits, m.Ticks, m.Dust = clean.Gold, clean.Visits, int64(clean.Ticks), m.Dust+3
}

// oldMine has a hash every 10 ticks, and keyframes at 100, 200 and 250.
func oldMine(t *testing.T, everyHash bool) *bytes.Reader {
	return bytes.NewReader(recordGame(t, new(mine), replay.Header{EveryHash: everyHash}, 250, func(tick int) dig { return dig{int8(tick%3 - 1)} }))
}

func TestAnOldReplayVerifiesPlaysAndSeeksInThePatchedGame(t *testing.T) {
	grown, clean := &grownMine{bonusAt: -1}, &cleanMine{bonusAt: -1}
	for _, game := range []instep.Game[deeperDig]{grown, clean} {
		info, err := replay.Verify(game, oldMine(t, false))
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(info.Changes), "state.Visits: int32 vs missing")

		p := must(replay.Play(game, oldMine(t, false), replay.Config{}))
		require.NoError(t, p.Seek(250))
		require.NoError(t, p.Seek(131))
	}
	assert.Equal(t, &grownMine{Visits: 31, Dust: 131 * 3 % 256, Gold: -1, Ticks: 131, bonusAt: -1}, grown)
	assert.Equal(t, &cleanMine{Visits: 31, Gold: -1, Ticks: 131, bonusAt: -1}, clean)
}

func TestAPatchedGameIsToldWhereItDiffersAsCloselyAsTheFileAllows(t *testing.T) {
	fields := []state.Difference{{Path: "Gold", A: "999", B: "-1"}}
	for _, c := range []struct {
		game       instep.Game[deeperDig]
		everyHash  bool
		from, tick instep.Tick
	}{
		{&grownMine{bonusAt: 134}, true, 134, 134},
		{&grownMine{bonusAt: 134}, false, 130, 139},
		{&cleanMine{bonusAt: 134}, true, 100, 199},
	} {
		want := &replay.DivergedError{From: c.from, Tick: c.tick, Fields: fields, FieldsTick: 199}
		_, err := replay.Verify(c.game, oldMine(t, c.everyHash))
		assert.Equal(t, want, err)

		for _, policy := range []instep.DesyncPolicy{instep.StopOnDesync, instep.ContinueOnDesync, instep.RepairOnDesync} {
			p := must(replay.Play(c.game, oldMine(t, c.everyHash), replay.Config{OnDesync: policy}))
			var told []instep.Desynced
			err = nil
			for second := int64(0); second < 200 && err == nil; second++ {
				err = p.Update(time.Unix(second, 0))
				for e := range p.Events() {
					if desynced, ok := e.(instep.Desynced); ok {
						told = append(told, desynced)
					}
				}
			}
			assert.Equal(t, []instep.Desynced{{Tick: c.tick, Fields: fields, FieldsTick: 199, Approximate: true}}, told)
			if policy == instep.StopOnDesync {
				assert.Equal(t, want, err)
				continue
			}
			require.NoError(t, err)
			assert.EqualValues(t, 250, p.Tick())
			value := must(state.Of(c.game))
			text := must(value.Schema().AppendJSON(nil, value.Append(nil)))
			assert.Contains(t, string(text), map[instep.DesyncPolicy]string{instep.ContinueOnDesync: `"Gold":999`, instep.RepairOnDesync: `"Gold":-1`}[policy])
		}
	}
}

// fuelledArena is arena with one more field.
type fuelledArena struct {
	Ticks  int64
	Fuel   fixed.Num
	Ships  [3]ship
	Noise  uint64
	Orders []uint16
	EndAt  int64
}

func (a *fuelledArena) Step(f instep.Frame[orders]) {
	old := arena{Ticks: a.Ticks, Ships: a.Ships, Noise: a.Noise, Orders: a.Orders, EndAt: a.EndAt}
	old.Step(f)
	*a = fuelledArena{old.Ticks, a.Fuel + f.DT, old.Ships, old.Noise, old.Orders, old.EndAt}
}

func TestAReplayOfTheFirstReleaseVerifiesAfterAFieldIsAdded(t *testing.T) {
	info, err := replay.Verify(new(fuelledArena), bytes.NewReader(must(os.ReadFile("testdata/format1.replay"))))
	require.NoError(t, err)
	assert.Equal(t, "[state.Fuel: fixed.Num vs missing]", fmt.Sprint(info.Changes))
}
