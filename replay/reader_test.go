package replay_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
)

func TestAReaderReturnsWhatWasRecorded(t *testing.T) {
	rec := newRecorder(t, arenaHeader(), 0).run(255)
	file := rec.close(t)
	entries, info, err := readAll(file)
	require.NoError(t, err)

	turns := ofKind(entries, replay.TurnEntry)
	require.Len(t, turns, 255)
	for i, e := range turns {
		require.Equal(t, instep.Tick(i), e.Tick)
		require.Equal(t, rec.turns[i], e.Turn, "tick %d", i)
		if i%10 == 9 || i == 254 {
			require.True(t, e.Hashed, "tick %d", i)
		}
		if e.Hashed {
			require.Equal(t, rec.hashes[e.Tick+1], e.Hash, "tick %d", i)
		}
	}
	assert.Equal(t, []instep.Tick{0, 100, 200}, ticksOf(ofKind(entries, replay.KeyframeEntry)))
	assert.Equal(t, replay.Info{
		Header: info.Header, Next: 255, Ticks: 255, Keyframes: 3, Bytes: int64(len(file)), Ending: replay.Stopped,
	}, info)
	assertSameHeader(t, arenaHeader(), info.Header)
	_, err = replay.Verify(newArena(), bytes.NewReader(file))
	assert.NoError(t, err)
}

func assertSameHeader(t *testing.T, want, got replay.Header) {
	t.Helper()
	assert.Empty(t, want.State.Compare(got.State))
	assert.Empty(t, want.Input.Compare(got.Input))
	got.State, got.Input = want.State, want.Input
	assert.Equal(t, want, got)
}
