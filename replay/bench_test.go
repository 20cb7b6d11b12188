package replay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// standard is the game of the standard workload: 64 bytes, into which Step mixes the inputs.
type standard struct{ Words [8]uint64 }

func (s *standard) Step(f instep.Frame[uint16]) {
	for p, in := range f.Inputs {
		word := &s.Words[(int(f.Tick)+p)%len(s.Words)]
		*word = (*word ^ *word>>29 ^ uint64(in) + 1) * 0x9e3779b97f4a7c15
	}
}

const ticksPerHour = 60 * 60 * 60

// standardMatch has two players, whose inputs change on one tick in ten.
type standardMatch struct {
	*replay.Writer
	game   state.Value
	sim    *instep.Sim[uint16]
	rand   fixed.Rand
	inputs []uint16
	turn   replay.Turn
}

func newStandardMatch(w io.Writer, everyHash bool) *standardMatch {
	game := &standard{}
	m := &standardMatch{
		game: must(state.Of(game)), sim: instep.NewSim(game, instep.Match{}), inputs: make([]uint16, 2),
		turn: replay.Turn{Seats: []instep.Seat{instep.Playing, instep.Playing}, Inputs: [][]byte{{0, 0}, {0, 0}}},
	}
	h := replay.Header{Players: 2, Input: must(state.For[uint16]()).Schema(), EveryHash: everyHash}
	m.Writer = must(replay.NewWriter(w, h, 0, m.game))
	return m
}

func (m *standardMatch) press() {
	for p := range m.inputs {
		if m.rand.IntN(10) == 0 {
			m.inputs[p] = uint16(m.rand.Uint64())
			binary.LittleEndian.PutUint16(m.turn.Inputs[p], m.inputs[p])
		}
	}
}

func (m *standardMatch) run(ticks int) {
	for range ticks {
		m.press()
		m.sim.Step(m.inputs, m.turn.Seats)
		m.Step(m.turn, m.game.Hash(), m.game)
	}
}

func recordHours(hours int, everyHash bool) []byte {
	var file bytes.Buffer
	m := newStandardMatch(&file, everyHash)
	m.run(hours * ticksPerHour)
	err := m.Close()
	return must(file.Bytes(), err)
}

var standardHours = map[int]func() []byte{
	1:  sync.OnceValue(func() []byte { return recordHours(1, false) }),
	10: sync.OnceValue(func() []byte { return recordHours(10, false) }),
}

func TestAnHourOfTwoPlayersTakesUnder250KB(t *testing.T) {
	assert.Less(t, len(standardHours[1]()), 250_000)
}

func TestRecordingAllocatesNothingOnceWarm(t *testing.T) {
	m := newStandardMatch(io.Discard, false)
	m.run(6000)
	assert.Zero(t, testing.AllocsPerRun(10, func() { m.run(600) }))
}

func TestALongerReplayTakesNoMoreAllocations(t *testing.T) {
	allocations := func(minutes int) float64 {
		var file bytes.Buffer
		m := newStandardMatch(&file, false)
		m.run(minutes * 3600)
		require.NoError(t, m.Close())
		return testing.AllocsPerRun(3, func() {
			must(replay.Verify(&standard{}, bytes.NewReader(file.Bytes())))
			p := must(replay.Play(&standard{}, bytes.NewReader(file.Bytes()), replay.Config{}))
			require.NoError(t, p.Seek(p.Info().Next/2))
		})
	}
	assert.InDelta(t, allocations(10), allocations(100), 10)
}

// BenchmarkWriterStep times the writer alone, with its blocks and keyframes.
func BenchmarkWriterStep(b *testing.B) {
	for _, changing := range []bool{false, true} {
		b.Run(fmt.Sprintf("changing=%t", changing), func(b *testing.B) {
			m := newStandardMatch(io.Discard, false)
			b.ReportAllocs()
			for b.Loop() {
				if changing {
					m.press()
				}
				m.Step(m.turn, 1, m.game)
			}
		})
	}
}

// slowest times operations over and over, and reports the one whose best time is
// worst. Taking the best leaves out the scheduler's pauses.
type slowest []time.Duration

func (s slowest) time(i int, operation func()) {
	start := time.Now()
	operation()
	if took := time.Since(start); s[i] == 0 || took < s[i] {
		s[i] = took
	}
}

func (s slowest) report(b *testing.B) {
	b.ReportMetric(slices.Max(s).Seconds()*1e6, "slowest-µs")
}

// BenchmarkKeyframe records 1 MB of state from one keyframe to the next, and
// reports the slowest Step.
func BenchmarkKeyframe(b *testing.B) {
	world := make([]struct{ X, Y fixed.Num }, 1<<16)
	rand := fixed.NewRand(1)
	for i := range world {
		world[i].X, world[i].Y = rand.Range(0, 1000*fixed.One), fixed.Int(rand.IntN(1000))
	}
	value := must(state.Of(&world))
	w := must(replay.NewWriter(io.Discard, replay.Header{Players: 1, Input: value.Schema()}, 0, value))
	turn, steps := replay.Turn{Seats: make([]instep.Seat, 1), Inputs: make([][]byte, 1)}, make(slowest, 80*60)
	for b.Loop() {
		for i := range steps {
			steps.time(i, func() { w.Step(turn, 0, value) })
		}
	}
	steps.report(b)
}

func BenchmarkRecordAnHour(b *testing.B) {
	for _, everyHash := range []bool{false, true} {
		b.Run(fmt.Sprintf("everyHash=%t", everyHash), func(b *testing.B) {
			var file []byte
			for b.Loop() {
				file = recordHours(1, everyHash)
			}
			b.ReportMetric(float64(len(file)), "bytes/hour")
		})
	}
}

func byHours(b *testing.B, run func(b *testing.B, file []byte, ticks int)) {
	for _, hours := range []int{1, 10} {
		b.Run(fmt.Sprintf("hours=%d", hours), func(b *testing.B) {
			b.ReportAllocs()
			run(b, standardHours[hours](), hours*ticksPerHour)
		})
	}
}

func reportTickRate(b *testing.B, ticks int) {
	b.ReportMetric(float64(b.N)*float64(ticks)/b.Elapsed().Seconds()/1e6, "Mticks/s")
}

func BenchmarkVerify(b *testing.B) {
	byHours(b, func(b *testing.B, file []byte, ticks int) {
		for b.Loop() {
			must(replay.Verify(&standard{}, bytes.NewReader(file)))
		}
		reportTickRate(b, ticks)
	})
}

func BenchmarkStream(b *testing.B) {
	byHours(b, func(b *testing.B, file []byte, ticks int) {
		for b.Loop() {
			r, err := replay.NewReader(bytes.NewReader(file))
			for err == nil {
				_, err = r.Next()
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
		reportTickRate(b, ticks)
	})
}

func BenchmarkOpen(b *testing.B) {
	byHours(b, func(b *testing.B, file []byte, _ int) {
		for b.Loop() {
			must(replay.Play(&standard{}, bytes.NewReader(file), replay.Config{}))
		}
	})
}

// BenchmarkSeek goes backwards to each tick of the worst kind, the farthest from
// a keyframe, and reports the slowest.
func BenchmarkSeek(b *testing.B) {
	byHours(b, func(b *testing.B, file []byte, ticks int) {
		p := must(replay.Play(&standard{}, bytes.NewReader(file), replay.Config{}))
		seeks := make(slowest, ticks/600)
		for b.Loop() {
			for i := range seeks {
				seeks.time(i, func() { must(0, p.Seek(instep.Tick(ticks-600*i))) })
				for range p.Events() {
					continue
				}
			}
		}
		seeks.report(b)
	})
}
