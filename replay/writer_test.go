package replay_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

var errDiskFull = errors.New("no space left on device")

// disk takes room bytes, and then fails with err.
type disk struct {
	bytes.Buffer
	room     int
	err      error
	failures int
}

func (d *disk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	if n < len(p) {
		d.failures++
		return n, d.err
	}
	return n, nil
}

func TestAKilledRecorderIsAtMostTwoSecondsBehindEvenThroughABuffer(t *testing.T) {
	var file bytes.Buffer
	m := newStandardMatch(bufio.NewWriter(&file), false)
	for tick := range instep.Tick(800) {
		info, err := replay.Verify(&standard{}, bytes.NewReader(file.Bytes()))
		require.ErrorIs(t, err, replay.ErrIncomplete)
		require.Less(t, tick-info.Next, instep.Tick(120))
		m.run(1)
	}
}

func TestAPauseOrFlushWritesEverythingSoFar(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0)
	for _, write := range []func(){rec.Flush, func() { rec.Note(instep.Paused{}) }} {
		rec.run(3)
		write()
		entries, info, _ := readAll(rec.file.Bytes())
		require.Equal(t, rec.sim.Tick(), info.Next)
		assert.True(t, ofKind(entries, replay.TurnEntry)[info.Next-1].Hashed)
	}
}

func TestAFailingWriterStopsTheRecordingAndKeepsWhatWasWritten(t *testing.T) {
	for _, c := range []struct{ returns, reported error }{{errDiskFull, errDiskFull}, {nil, io.ErrShortWrite}} {
		d := &disk{room: 1000, err: c.returns}
		m := newStandardMatch(d, false)
		m.run(2000)
		m.Resync(5, m.game)
		m.Note(instep.Paused{})
		m.Flush()
		assert.ErrorIs(t, m.Err(), c.reported)
		assert.ErrorIs(t, m.Close(), c.reported)
		assert.Equal(t, 1, d.failures)

		info, err := replay.Verify(&standard{}, d)
		require.ErrorIs(t, err, replay.ErrIncomplete)
		assert.GreaterOrEqual(t, info.Ticks, int64(600))
	}
	_, err := replay.NewWriter(&disk{err: errDiskFull}, arenaHeader(), 0, must(state.Of(newArena())))
	assert.ErrorIs(t, err, errDiskFull)
}

func TestNothingIsWrittenAfterClose(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(3)
	size := len(rec.close(t))
	assert.Len(t, rec.run(200).jump(4).close(t), size)
}

func TestAHeaderOutOfBoundsIsRefused(t *testing.T) {
	for says, spoil := range map[string]func(*replay.Header){
		"tick rate is 1001":       func(h *replay.Header) { h.TickRate = 1001 },
		"tick rate is -1":         func(h *replay.Header) { h.TickRate = -1 },
		"seats is 257":            func(h *replay.Header) { h.MaxPlayers = 257 },
		"4 players do not fit":    func(h *replay.Header) { h.Players = 4 },
		"lacks the schema":        func(h *replay.Header) { h.Input = nil },
		"version and metadata is": func(h *replay.Header) { h.Meta["map"] = strings.Repeat("x", 1<<20) },
	} {
		h := arenaHeader()
		spoil(&h)
		_, err := replay.NewWriter(io.Discard, h, 0, must(state.Of(newArena())))
		assert.ErrorContains(t, err, says)
		_, err = (&replay.Report{Header: h}).MarshalBinary()
		assert.ErrorContains(t, err, says)
	}
	_, err := replay.NewWriter(io.Discard, arenaHeader(), -1, must(state.Of(newArena())))
	assert.ErrorContains(t, err, "negative")
}

func TestABadTurnFailsTheRecordingAndLosesNoEarlierOne(t *testing.T) {
	held := []instep.Seat{instep.Joining, instep.Playing, instep.Empty}
	for says, turn := range map[string]replay.Turn{
		"has 0 seats":          {},
		"unknown status 7":     {Seats: []instep.Seat{instep.Leaving, 7, 0}, Inputs: make([][]byte, 3)},
		"larger than MaxInput": {Seats: held, Inputs: [][]byte{{1}, make([]byte, instep.MaxInput+1), nil}},
	} {
		rec := newRecorder(t, arenaHeader(), 0).run(7)
		rec.Step(turn, 0, rec.state())
		assert.ErrorContains(t, rec.Close(), says)
		info, err := replay.Verify(newArena(), &rec.file)
		require.ErrorIs(t, err, replay.ErrIncomplete, says)
		assert.Equal(t, int64(7), info.Ticks, says)
	}
}

func TestTurnsOfAnyShapeComeBack(t *testing.T) {
	for _, c := range []struct{ seats, rate, ticks, input, changeIn int }{
		{1, 1, 300, 3, 2}, {5, 1000, 4100, 20, 900}, {16, 60, 300, 20, 10}, {256, 30, 40, 9, 3}, {256, 60, 2, instep.MaxInput, 1},
	} {
		rand := fixed.NewRand(uint64(c.seats))
		h := arenaHeader()
		h.TickRate, h.Players, h.MaxPlayers = c.rate, 1, c.seats
		rec := newRecorder(t, h, 0)
		turns := randomTurns(&rand, c.seats, c.ticks, c.input, c.changeIn)
		for _, turn := range turns {
			rec.Step(turn, 0, rec.state())
		}
		entries, _, err := readAll(rec.close(t))
		require.NoError(t, err, "%+v", c)
		entries = ofKind(entries, replay.TurnEntry)
		require.Len(t, entries, len(turns))
		for i, e := range entries {
			require.True(t, assert.ObjectsAreEqual(turns[i].Seats, e.Turn.Seats) && assert.ObjectsAreEqual(turns[i].Lag, e.Turn.Lag), "%+v, tick %d", c, i)
			for seat, input := range turns[i].Inputs {
				require.True(t, assert.ObjectsAreEqual(input, e.Turn.Inputs[seat]), "%+v, tick %d, seat %d", c, i, seat)
			}
		}
	}
}

// randomTurns changes each seat in one of changeIn ticks. Inputs have up to
// longest bytes, or exactly that many if it is MaxInput.
func randomTurns(rand *fixed.Rand, seats, ticks, longest, changeIn int) []replay.Turn {
	turns := make([]replay.Turn, ticks)
	for i := range turns {
		turn := replay.Turn{Seats: make([]instep.Seat, seats), Inputs: make([][]byte, seats)}
		if i > 0 {
			copy(turn.Seats, turns[i-1].Seats)
			copy(turn.Inputs, turns[i-1].Inputs)
		}
		for seat, input := range turn.Inputs {
			switch {
			case rand.IntN(changeIn) > 0:
			case len(input) > 0 && rand.Bool():
				turn.Inputs[seat] = bytes.Clone(input)
				turn.Inputs[seat][rand.IntN(len(input))]++
			case longest == instep.MaxInput:
				turn.Seats[seat], turn.Inputs[seat] = instep.Playing, bytes.Repeat([]byte{byte(rand.Uint64())}, longest)
			default:
				turn.Seats[seat], turn.Inputs[seat] = instep.Seat(rand.IntN(4)), nil
				if turn.Seats[seat].Held() {
					turn.Inputs[seat] = bytes.Repeat([]byte{byte(rand.Uint64())}, rand.IntN(longest+1))
				}
				turn.Lag = make([]fixed.Num, seats)
				turn.Lag[seat] = fixed.Num(rand.Uint64() | 1)
			}
		}
		turns[i] = turn
	}
	return turns
}

func TestLargeStatesGetFewerKeyframes(t *testing.T) {
	world := make([]uint64, 25_000)
	rand := fixed.NewRand(1)
	for i := range world {
		world[i] = rand.Uint64()
	}
	value := must(state.Of(&world))
	var file bytes.Buffer
	w := must(replay.NewWriter(&file, replay.Header{TickRate: 1, Players: 1, Input: value.Schema()}, 3, value))
	for range 100 {
		w.Step(replay.Turn{Seats: make([]instep.Seat, 1), Inputs: make([][]byte, 1)}, 0, value)
	}
	w.Keyframe(value)
	w.Keyframe(value)
	require.NoError(t, w.Close())
	entries, _, err := readAll(file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, []instep.Tick{3, 40, 80, 103}, ticksOf(ofKind(entries, replay.KeyframeEntry)))
}

func TestALargeKeyframeIsOfItsOwnTickWhateverComesWhileItIsCompressed(t *testing.T) {
	for name, interrupt := range map[string]func(*replay.Writer, state.Value){
		"nothing":  func(*replay.Writer, state.Value) {},
		"a flush":  func(w *replay.Writer, _ state.Value) { w.Flush() },
		"a note":   func(w *replay.Writer, _ state.Value) { w.Note(instep.Paused{}) },
		"another":  (*replay.Writer).Keyframe,
		"a resync": func(w *replay.Writer, s state.Value) { w.Resync(102, s) },
		"the end":  func(w *replay.Writer, _ state.Value) { require.NoError(t, w.Close()) },
	} {
		game := &ledger{}
		value, sim := must(state.Of(game)), instep.NewSim(game, instep.Match{})
		var file bytes.Buffer
		w := must(replay.NewWriter(&file, replay.Header{TickRate: 10, Players: 1, Input: ordersCodec.Schema()}, 0, value))
		turn := replay.Turn{Seats: make([]instep.Seat, 1), Inputs: make([][]byte, 1)}
		for sim.Tick() < 125 {
			sim.Step(make([]orders, 1), turn.Seats)
			w.Step(turn, value.Hash(), value)
			if sim.Tick() == 102 {
				_, info, _ := readAll(file.Bytes())
				require.Equal(t, [2]int64{100, 1}, [2]int64{info.Ticks, int64(info.Keyframes)}, name)
				interrupt(w, value)
			}
		}
		require.NoError(t, w.Close())
		info, err := replay.Verify(&ledger{}, &file)
		require.NoError(t, err, name)
		assert.GreaterOrEqual(t, info.Keyframes, 2, name)
		assert.Less(t, info.Bytes, int64(50_000), name)
	}
}

// ledger is large, and changes near its end.
type ledger struct{ Pages [200_000]uint8 }

func (l *ledger) Step(f instep.Frame[orders]) { l.Pages[len(l.Pages)-1-int(f.Tick)]++ }
