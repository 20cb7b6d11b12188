package replay_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/replay"
)

// eventful returns a short recording with every kind of block and record.
func eventful(t testing.TB) (*recorder, []byte) {
	rec := newRecorder(t, arenaHeader(), 0).run(105)
	rec.Note(instep.Paused{Tick: 105, By: 1})
	rec.Note(instep.Unpaused{Tick: 105})
	rec.Note(instep.Desynced{Tick: 103})
	rec.game.EndAt = 124
	rec.jump(110).run(15).Keyframe(rec.state())
	return rec, rec.close(t)
}

func flipped(file []byte, at, bit int) []byte {
	file = slices.Clone(file)
	file[at] ^= 1 << bit
	return file
}

func repair(t testing.TB, file []byte) ([]byte, []replay.Loss, error) {
	t.Helper()
	var out bytes.Buffer
	info, losses, err := replay.Repair(&out, bytes.NewReader(file))
	if err != nil {
		require.Zero(t, out.Len())
		return nil, nil, err
	}
	verified, err := replay.Verify(newArena(), bytes.NewReader(out.Bytes()))
	require.NoError(t, err)
	verified.Header = info.Header
	require.Equal(t, verified, info)
	return out.Bytes(), losses, nil
}

func TestAFileCutAtAnyByteOpensToItsLastWholeBlockAndSaysSo(t *testing.T) {
	_, file := eventful(t)
	whole, _, err := readAll(file)
	require.NoError(t, err)
	most := 0
	for size := 1; size < len(file); size++ {
		cut := file[:size]
		entries, info, err := readAll(cut)
		require.ErrorIs(t, err, replay.ErrIncomplete, "size %d", size)
		require.Equal(t, replay.Incomplete, info.Ending)
		if len(entries) == most && size%16 != 0 {
			continue
		}
		require.GreaterOrEqual(t, len(entries), most)
		most = len(entries)

		_, err = replay.Verify(newArena(), bytes.NewReader(cut))
		require.ErrorIs(t, err, replay.ErrIncomplete)
		p, playErr := replay.Play(newArena(), bytes.NewReader(cut), replay.Config{})
		repaired, losses, repairErr := repair(t, cut)
		if most == 0 {
			require.ErrorIs(t, playErr, replay.ErrIncomplete)
			require.ErrorIs(t, repairErr, replay.ErrIncomplete)
			continue
		}
		require.Equal(t, whole[:most], entries)
		require.NoError(t, errors.Join(playErr, repairErr))
		require.Equal(t, replay.Incomplete, p.Info().Ending)
		require.NoError(t, p.Seek(1000))
		require.Equal(t, info.Next, p.Tick())

		again, repairedInfo, _ := readAll(repaired)
		require.Equal(t, entries, again)
		require.Equal(t, replay.Repaired, repairedInfo.Ending)
		require.Len(t, losses, 1)
		require.Equal(t, int64(size), losses[0].Offset+losses[0].Bytes)
	}
	assert.Len(t, whole, most)
}

func TestAFlippedBitAtAnyByteIsReportedAndNeverMisread(t *testing.T) {
	testenv.Slow(t)
	_, file := eventful(t)
	whole, _, err := readAll(file)
	require.NoError(t, err)
	for at := range file {
		want := replay.ErrDamaged
		if at < len("\x89Instep") {
			want = replay.ErrForeign
		}
		for bit := range 8 {
			_, err := replay.Play(newArena(), bytes.NewReader(flipped(file, at, bit)), replay.Config{})
			require.ErrorIs(t, err, want, "byte %d, bit %d", at, bit)
		}
		entries, _, err := readAll(flipped(file, at, at%8))
		require.ErrorIs(t, err, want, "byte %d", at)
		if len(entries) > 0 {
			require.Equal(t, whole[:len(entries)], entries, "byte %d", at)
		}
	}
}

func TestRepairGoesOnAtTheNextKeyframeAfterAnyDamagedByte(t *testing.T) {
	testenv.Slow(t)
	rec := newRecorder(t, arenaHeader(), 0)
	start := rec.file.Len()
	file := rec.run(320).close(t)
	for at := start - 20; at < len(file); at += 7 {
		repaired, losses, err := repair(t, flipped(file, at, at%8))
		require.NoError(t, err, "byte %d", at)
		require.Len(t, losses, 1)
		loss := losses[0]
		require.ErrorIs(t, loss.Cause, replay.ErrDamaged)
		require.True(t, loss.Offset <= int64(at) && int64(at) < loss.Offset+loss.Bytes, "byte %d: %+v", at, loss)

		entries, info, _ := readAll(repaired)
		for _, e := range ofKind(entries, replay.TurnEntry) {
			require.Equal(t, rec.turns[e.Tick], e.Turn)
		}
		if loss.From < 300 {
			require.Equal(t, loss.From/100*100+100, loss.To)
			require.Equal(t, int64(320-(loss.To-loss.From)), info.Ticks)
			require.Equal(t, replay.Stopped, info.Ending)
		}
	}
}

func TestRepairCopiesAWholeFileAsItIs(t *testing.T) {
	_, file := eventful(t)
	repaired, losses, err := repair(t, file)
	require.NoError(t, err)
	assert.Empty(t, losses)
	assert.Equal(t, file, repaired)
}

func TestBlocksThatAreMissingDoubledOrFromAnotherMatchAreDamage(t *testing.T) {
	writes := func(seed uint64) (blocks [][]byte) {
		h := arenaHeader()
		h.Seed = seed
		rec := newRecorder(t, h, 0)
		for range 4 {
			blocks = append(blocks, slices.Clone(rec.file.Next(rec.file.Len())))
			rec.run(20)
		}
		return blocks
	}
	ours, theirs := writes(1), writes(2)
	for name, parts := range map[string][][]byte{
		"missing": {ours[0], ours[1], ours[3]},
		"doubled": {ours[0], ours[1], ours[1]},
		"foreign": {ours[0], ours[1], theirs[2]},
		"zeros":   {ours[0], ours[1], make([]byte, 4096)},
	} {
		_, info, err := readAll(slices.Concat(parts...))
		assert.ErrorIs(t, err, replay.ErrDamaged, name)
		assert.Equal(t, instep.Tick(20), info.Next, name)
	}
}

func TestASecondMatchInTheSameFileIsNotPassedOver(t *testing.T) {
	_, file := eventful(t)
	_, _, err := readAll(slices.Concat(file, file))
	require.ErrorIs(t, err, replay.ErrDamaged)
	assert.ErrorContains(t, err, "give each match its own file")

	repaired, losses, err := repair(t, slices.Concat(file, file))
	require.NoError(t, err)
	assert.Equal(t, file, repaired)
	require.Len(t, losses, 1)
	assert.Equal(t, [2]int64{int64(len(file)), int64(len(file))}, [2]int64{losses[0].Offset, losses[0].Bytes})
}

func TestEachWrongKindOfFileHasItsOwnError(t *testing.T) {
	_, file := eventful(t)
	for _, c := range []struct {
		file []byte
		is   error
		says string
	}{
		{nil, replay.ErrEmpty, "empty"},
		{[]byte("hi"), replay.ErrForeign, "not an Instep replay"},
		{[]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"), replay.ErrForeign, "not an Instep replay"},
		{[]byte("\x1f\x8b\x08\x00"), replay.ErrForeign, "unpack"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), replay.ErrForeign, "git lfs pull"},
		{bytes.ToValidUTF8(file, []byte("\ufffd")), replay.ErrForeign, "saved as text"},
		{must(sampleReport(t, 1).MarshalBinary()), replay.ErrForeign, "is a desync report, not a replay"},
		{append(preamble('R', 3), file[14:]...), replay.ErrNewerFormat, "format 3, and this build reads up to 2; upgrade"},
	} {
		_, err := replay.NewReader(bytes.NewReader(c.file))
		assert.ErrorIs(t, err, c.is, c.says)
		assert.ErrorContains(t, err, c.says)
	}
	_, err := replay.ReadReport(bytes.NewReader(file))
	assert.ErrorContains(t, err, "is a replay, not a desync report")
}

func TestAFailingReadIsNotTakenForTheEnd(t *testing.T) {
	_, file := eventful(t)
	_, err := replay.Verify(newArena(), iotest.OneByteReader(iotest.DataErrReader(bytes.NewReader(file))))
	require.NoError(t, err)
	failure := errors.New("the disk is gone")
	for _, size := range []int{0, 5, 100, len(file) - 3, len(file)} {
		_, err := replay.Verify(newArena(), io.MultiReader(bytes.NewReader(file[:size]), iotest.ErrReader(failure)))
		assert.ErrorIs(t, err, failure, size)
		assert.NotErrorIs(t, err, replay.ErrIncomplete, size)
	}
}

func TestAReportCutOrFlippedAtAnyByteIsRefused(t *testing.T) {
	file := must(sampleReport(t, 10).MarshalBinary())
	for at := len("\x89Instep"); at < len(file); at++ {
		_, err := replay.ReadReport(bytes.NewReader(file[:at]))
		require.ErrorIs(t, err, replay.ErrIncomplete, at)
		_, err = replay.ReadReport(bytes.NewReader(flipped(file, at, at%8)))
		require.ErrorIs(t, err, replay.ErrDamaged, at)
	}
}
