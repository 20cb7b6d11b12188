package record_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/record"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/replay"
)

// lastTick is the tick in which a total ends.
const lastTick = 100

// total is a game that adds up its inputs.
type total struct{ Sum int }

func (g *total) Step(f instep.Frame[uint8]) {
	g.Sum += int(f.Inputs[0])
	if f.Tick == lastTick {
		f.End()
	}
}

// disk holds a replay, and fails every write once it is full.
type disk struct {
	data    bytes.Buffer
	full    bool
	refused int
}

var errFull = errors.New("the disk is full")

func (d *disk) Write(p []byte) (int, error) {
	if d.full {
		d.refused++
		return 0, errFull
	}
	return d.data.Write(p)
}

// match is a game of one seat, and its recorder.
type match struct {
	record.Recorder
	world  total
	game   sim.Game
	save   sim.Save
	tick   instep.Tick
	events eventq.Queue
}

func newMatch(t *testing.T, out io.Writer) *match {
	t.Helper()
	m := new(match)
	game, err := sim.Bind(&m.world, nil, &instep.Match{TickRate: 60, MaxPlayers: 1})
	require.NoError(t, err)
	game.Reseed(1)
	m.game, m.save, m.Recorder = game, game.NewSave(), record.New(out, &m.events)
	return m
}

func (m *match) begin() {
	m.save.Capture()
	m.Begin(replay.Header{Players: 1, Seed: 1, State: m.save.Schema(), Input: m.game.InputSchema(), EveryHash: true}, m.tick, m.save)
}

func (m *match) play(ticks int) {
	for range ticks {
		row := sim.Row(nil).Add(sim.SeatStatus(m.tick > 0, true), []byte{byte(m.tick + 1)})
		m.game.Step(m.tick, row)
		m.save.Capture()
		m.Step(row, m.save.Hash(), m.save)
		m.tick++
	}
}

func (m *match) told() []instep.Event { return slices.Collect(m.events.Drain) }

func (d *disk) verify(t *testing.T, want total) replay.Info {
	t.Helper()
	var got total
	info, err := replay.Verify(&got, &d.data)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	return info
}

func TestARecordedMatchVerifies(t *testing.T) {
	for _, ending := range []replay.Ending{replay.Stopped, replay.Finished} {
		var out disk
		m := newMatch(t, &out)
		m.begin()
		m.play(lastTick)
		if ending == replay.Finished {
			m.play(1)
			m.End()
		}
		require.NoError(t, m.Close())
		info := out.verify(t, m.world)
		assert.Equal(t, ending, info.Ending)
		assert.Equal(t, m.tick, info.Next)
		assert.Empty(t, m.told())
	}
}

func TestNothingIsRecordedBeforeBeginOrAfterClose(t *testing.T) {
	var out disk
	m := newMatch(t, &out)
	m.play(3)
	m.Note(instep.Paused{Tick: 3})
	m.Flush(m.save)
	m.End()
	require.Zero(t, out.data.Len())

	m.begin()
	m.play(2)
	require.NoError(t, m.Close())
	atClose, size := m.world, out.data.Len()
	m.begin()
	m.play(2)
	require.NoError(t, m.Close())
	assert.Equal(t, size, out.data.Len())

	info := out.verify(t, atClose)
	assert.EqualValues(t, 3, info.First)
	assert.Equal(t, replay.Stopped, info.Ending)
}

func TestASecondBeginGoesOnFromAnotherState(t *testing.T) {
	var out disk
	m := newMatch(t, &out)
	m.begin()
	m.play(5)
	m.world.Sum, m.tick = 1000, 50
	m.begin()
	m.play(5)
	require.NoError(t, m.Close())

	info := out.verify(t, m.world)
	assert.Equal(t, 1, info.Resyncs)
	assert.EqualValues(t, 10, info.Ticks)
}

func TestWhatIsFlushedOutlivesACrash(t *testing.T) {
	var out disk
	m := newMatch(t, &out)
	m.begin()
	m.play(5)
	m.Note(instep.Paused{Tick: 5})
	m.Flush(m.save)

	reader, err := replay.NewReader(&out.data)
	require.NoError(t, err)
	var notes []instep.Event
	var last []byte
	for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
		switch entry.Kind {
		case replay.NoteEntry:
			notes = append(notes, entry.Event)
		case replay.KeyframeEntry:
			last = slices.Clone(entry.State)
		}
	}
	assert.EqualValues(t, 5, reader.Info().Ticks)
	assert.Equal(t, []instep.Event{instep.Paused{Tick: 5}}, notes)
	assert.Equal(t, m.save.Append(nil), last)
}

func TestAFailingDiskIsToldOfOnceAndThenLeftAlone(t *testing.T) {
	for name, fullFromTheStart := range map[string]bool{"at the start": true, "in mid-match": false} {
		t.Run(name, func(t *testing.T) {
			out := disk{full: fullFromTheStart}
			m := newMatch(t, &out)
			for range 3 {
				m.begin()
				m.play(5)
				out.full = true
				m.Flush(m.save)
			}
			require.ErrorIs(t, m.Close(), errFull)
			assert.Equal(t, 1, out.refused)

			events := m.told()
			require.Len(t, events, 1)
			require.IsType(t, instep.RecordFailed{}, events[0])
			assert.ErrorIs(t, events[0].(instep.RecordFailed).Err, errFull)
		})
	}
}

func TestARecorderWithNowhereToWriteIsSilent(t *testing.T) {
	m := newMatch(t, nil)
	m.begin()
	m.play(2)
	m.Flush(m.save)
	require.NoError(t, m.Close())
	assert.Empty(t, m.told())
}
