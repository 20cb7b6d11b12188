package replaytest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/replay/replaytest"
	"github.com/instep-netcode/instep/state"
)

// share panics if its divisor is 0.
type share struct {
	Total   int64
	Divisor int64 `instep:"-"`
}

func (s *share) Step(instep.Frame[bool]) { s.Total += 60 / s.Divisor }

func sharing(divisor int64) func() *share {
	return func() *share { return &share{Divisor: divisor} }
}

func record(t *testing.T) []byte {
	game := sharing(2)()
	value, err := state.Of(game)
	require.NoError(t, err)
	input, err := state.For[bool]()
	require.NoError(t, err)
	var file bytes.Buffer
	w, err := replay.NewWriter(&file, replay.Header{Players: 1, Input: input.Schema()}, 0, value)
	require.NoError(t, err)
	game.Step(instep.Frame[bool]{})
	w.Step(replay.Turn{Seats: []instep.Seat{instep.Joining}, Inputs: [][]byte{{0}}}, value.Hash(), value)
	w.Keyframe(value)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func folder(t *testing.T, files map[string][]byte) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return dir
}

type spy struct {
	testing.TB
	errors []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func assertFailures(t *testing.T, dir string, newGame func() *share, patterns ...string) {
	t.Helper()
	s := &spy{TB: t}
	replaytest.Verify(s, dir, newGame)
	require.Len(t, s.errors, len(patterns))
	for i, pattern := range patterns {
		assert.Regexp(t, pattern, s.errors[i])
	}
}

func TestEveryReplayUnderTheFolderIsRunAndNothingElse(t *testing.T) {
	file := record(t)
	dir := folder(t, map[string][]byte{
		"a.replay": file, "old/b.bin": file, "README.md": []byte("# Replays"), ".gitkeep": nil, "._a.replay": {0, 5, 22, 7},
	})
	assertFailures(t, dir, sharing(2))
	assertFailures(t, dir, sharing(3), `a\.replay: .*tick 0.*Total: 20 vs 30`, `b\.bin: .*Total: 20 vs 30`)
	assertFailures(t, dir, sharing(0), `a\.replay: the game panicked: .*divide by zero`, `b\.bin: the game panicked`)
}

func TestAReplayThatCannotBeRunWholeFailsTheTest(t *testing.T) {
	file := record(t)
	dir := folder(t, map[string][]byte{"a.replay": file[:len(file)-1], "b.REPLAY": nil, "c.replay": []byte("text")})
	assertFailures(t, dir, sharing(2), `incomplete.*instep replay repair`, `b\.REPLAY: .*empty`, `c\.replay: .*not an Instep replay`)
}

func TestAFolderWithoutReplaysFailsTheTest(t *testing.T) {
	assertFailures(t, t.TempDir(), sharing(2), "holds no replay")
	assertFailures(t, filepath.Join(t.TempDir(), "typo"), sharing(2), "reading the folder .*typo")
}
