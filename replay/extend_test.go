package replay_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/replay"
)

func TestExtendFollowsAFileThatGrowsByAnyBytes(t *testing.T) {
	r := newRecorder(t, arenaHeader(), 0)
	start := r.file.Len()
	whole := r.run(350).close(t)
	path := filepath.Join(t.TempDir(), "growing.replay")
	out := must(os.Create(path))
	defer out.Close()
	must(out.Write(whole[:start]))
	in := must(os.Open(path))
	defer in.Close()

	p := must(replay.Play(newArena(), in, replay.Config{}))
	for part := range slices.Chunk(whole[start:], 37) {
		must(out.Write(part))
		require.NoError(t, p.Extend())
		for range 3 {
			require.NoError(t, p.Step())
			require.Equal(t, r.hashes[p.Tick()], p.Stats().Hash)
		}
	}
	assert.Equal(t, replay.Stopped, p.Info().Ending)
	require.NoError(t, p.Seek(350))
	assert.Equal(t, r.hashes[350], p.Stats().Hash)
	require.NoError(t, p.Seek(215))
	assert.Equal(t, r.hashes[215], p.Stats().Hash)
}
