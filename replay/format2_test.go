package replay_test

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// pond has every kind that needs format 2. The files in testdata depend on its rules.
type pond struct {
	Depth float64 `instep:"float"`
	Murk  float32 `instep:"float"`
	Fish  []*fish `instep:"owned"`
	Casts state.Map[int8, uint16]
}

type (
	fish struct{ Ate bait }
	bait any
	worm struct{ Length int8 }
	fly  struct{ Name string }
	cast struct{ Bait bait }
)

func init() { state.Register[bait](worm{}, &fly{}) }

func (p *pond) Step(f instep.Frame[cast]) {
	p.Depth += 0.1
	p.Murk = float32(math.NaN())
	p.Casts.Set(int8(-f.Tick%7), uint16(f.Tick))
	p.Casts.Delete(int8(-f.Tick % 5))
	switch b := f.Inputs[0].Bait.(type) {
	case worm:
		p.Fish = append(p.Fish, &fish{b}, nil)
	case *fly:
		p.Fish = append(p.Fish, &fish{&fly{b.Name}})
	}
}

// recordGame records one player, with a keyframe at the end as a session leaves one.
func recordGame[I any](t testing.TB, game instep.Game[I], h replay.Header, ticks int, input func(tick int) I) []byte {
	t.Helper()
	var file bytes.Buffer
	value, codec := must(state.Of(game)), must(state.For[I]())
	h.TickRate, h.Players, h.Seed, h.Input = 10, 1, 7, codec.Schema()
	w, sim := must(replay.NewWriter(&file, h, 0, value)), instep.NewSim(game, instep.Match{Seed: h.Seed, TickRate: h.TickRate})
	for tick := range ticks {
		inputs, seats := []I{input(tick)}, []instep.Seat{instep.Playing}
		turn := replay.Turn{Seats: seats, Inputs: [][]byte{codec.Append(nil, &inputs[0])}}
		sim.Step(inputs, seats)
		w.Step(turn, value.Hash(), value)
	}
	w.Keyframe(value)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func recordPond(t testing.TB, p *pond) []byte {
	return recordGame(t, p, replay.Header{}, 25, func(tick int) cast {
		return []cast{{}, {worm{int8(tick)}}, {}, {&fly{"may"}}}[tick%4]
	})
}

func TestAFormat2ReplayStillOpens(t *testing.T) {
	want, got := new(pond), new(pond)
	recordPond(t, want)
	info, err := replay.Verify(got, bytes.NewReader(must(os.ReadFile("testdata/format2.replay"))))
	require.NoError(t, err)
	assert.Equal(t, 2, info.Format)
	assert.EqualValues(t, 25, info.Ticks)
	assert.Empty(t, must(state.For[pond]()).Diff(want, got))
}

func TestAFormat2ReportStillOpens(t *testing.T) {
	report := must(replay.ReadReport(bytes.NewReader(must(os.ReadFile("testdata/format2.desync")))))
	assert.Equal(t, 2, report.Header.Format)
	assert.Equal(t,
		[]state.Difference{{Path: "Fish[0].Ate.(worm).Length", A: "1", B: "2"}},
		must(report.Header.State.Diff(report.Sides[0].State, report.Sides[1].State)))
}

func TestOnlyAFileThatNeedsFormat2GetsIt(t *testing.T) {
	assert.Equal(t, preamble('R', 1), recordGame(t, newArena(), replay.Header{Format: 2}, 1, func(int) orders { return orders{} })[:14])
	file := recordPond(t, new(pond))
	assert.Equal(t, preamble('R', 2), file[:14])

	_, err := replay.NewReader(bytes.NewReader(append(preamble('R', 1), file[14:]...)))
	assert.ErrorContains(t, err, "need format 2")
}
