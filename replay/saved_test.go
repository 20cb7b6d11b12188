package replay_test

import (
	"bytes"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type dungeon struct {
	Floor uint8
	Gold  []int32
}

// firstSave returns what testdata/format2.save holds.
func firstSave(t testing.TB) *replay.SavedGame {
	value, err := state.Of(&dungeon{Floor: 3, Gold: []int32{120, -5}})
	require.NoError(t, err)
	input, err := state.For[uint8]()
	require.NoError(t, err)
	return &replay.SavedGame{
		Header: replay.Header{
			Format: 2, Version: "1.0", Mode: "lockstep", TickRate: 30, Players: 2, MaxPlayers: 3, Seed: 0x0123456789abcdef,
			State: value.Schema(), Input: input.Schema(), Meta: map[string]string{"map": "crypt"},
		},
		Tick:  4321,
		Seats: []replay.SavedSeat{{Tenure: replay.TenureHeld, Badge: [16]byte{1, 15: 2}}, {Tenure: replay.TenureKept, Badge: [16]byte{3}}, {}},
		State: value.Append(nil),
	}
}

func saveFile(t testing.TB, g *replay.SavedGame) []byte {
	var file bytes.Buffer
	require.NoError(t, g.Write(&file))
	return file.Bytes()
}

func TestTheFirstSavedGameStillLoads(t *testing.T) {
	file, err := os.ReadFile("testdata/format2.save")
	require.NoError(t, err)
	got, err := replay.ReadSavedGame(bytes.NewReader(file))
	require.NoError(t, err)
	want := firstSave(t)
	assert.Equal(t, want.Tick, got.Tick)
	assert.Equal(t, want.Seats, got.Seats)
	assert.Equal(t, saveFile(t, want), saveFile(t, got))

	var game dungeon
	value, err := state.Of(&game)
	require.NoError(t, err)
	require.NoError(t, got.Decode(value))
	assert.Equal(t, dungeon{Floor: 3, Gold: []int32{120, -5}}, game)
}

func TestASavedGameReadsAsAReplayOfNoTicks(t *testing.T) {
	want := firstSave(t)
	r, err := replay.NewReader(bytes.NewReader(saveFile(t, want)))
	require.NoError(t, err)
	e, err := r.Next()
	require.NoError(t, err)
	assert.Equal(t, replay.Entry{Kind: replay.KeyframeEntry, Tick: want.Tick, State: want.State}, *e)
	_, err = r.Next()
	assert.Equal(t, io.EOF, err)
	assert.Equal(t, want.Seats, r.Info().Seats)

	_, _, err = replay.Repair(io.Discard, bytes.NewReader(saveFile(t, want)))
	assert.ErrorContains(t, err, "this is a saved game")
}

func TestNoCutOrChangedSavedGameIsTaken(t *testing.T) {
	file := saveFile(t, firstSave(t))
	for i := 1; i < len(file); i++ {
		_, err := replay.ReadSavedGame(bytes.NewReader(file[:i]))
		require.ErrorIs(t, err, replay.ErrIncomplete, "cut at %d", i)
		changed := slices.Clone(file)
		changed[i] ^= 0x10
		_, err = replay.ReadSavedGame(bytes.NewReader(changed))
		require.Error(t, err, "changed at %d", i)
	}
}

func TestWhatBefallsASavedGameOnItsWayIsNamed(t *testing.T) {
	file := saveFile(t, firstSave(t))
	recording, err := os.ReadFile("testdata/format1.replay")
	require.NoError(t, err)
	for want, changed := range map[string][]byte{
		"this is a replay, not a saved game": recording,
		"a second file starts here":          slices.Concat(file, file),
		"bytes follow the end mark":          slices.Concat(file, []byte("\n")),
		"saved as text":                      slices.Concat([]byte("\xef\xbb\xbf"), file),
		"unpack it first":                    []byte("\x1f\x8b\x08\x00 and so on and on"),
		"no saved game was written":          nil,
	} {
		_, err := replay.ReadSavedGame(bytes.NewReader(changed))
		assert.ErrorContains(t, err, want)
	}
}

func TestASavedGameOverALimitIsNotWritten(t *testing.T) {
	g := firstSave(t)
	g.State = make([]byte, instep.MaxState+1)
	assert.ErrorIs(t, g.Write(io.Discard), instep.ErrStateTooLarge)
	g = firstSave(t)
	g.Seats = g.Seats[:2]
	assert.ErrorContains(t, g.Write(io.Discard), "it has 2 seats, but its header has 3")
}
