package desync

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/replay"
)

func goldenFailure(t *testing.T, newWorld func() *probe[buttons], update bool, configs ...buttonsConfig) string {
	before := flags
	defer func() { flags = before }()
	flags.update = update
	return spy.On(t, "TestGame", func(tb testing.TB) { Golden(tb, newWorld, configs...) }).Failure
}

func TestPinnedMatchesCatchEveryKindOfChange(t *testing.T) {
	inNewFolder(t)
	assert.Regexp(t, "no golden matches yet\nto record them: go test .* -desync.update$", goldenFailure(t, probeOf(countsA), false))
	require.Empty(t, goldenFailure(t, probeOf(countsA), true))
	require.Empty(t, goldenFailure(t, probeOf(countsA), false))

	at100 := func(change func(*probe[buttons], instep.Frame[buttons])) func() *probe[buttons] {
		return probeOf(func(w *probe[buttons], f instep.Frame[buttons]) {
			countsA(w, f)
			if f.Tick == 100 {
				change(w, f)
			}
		})
	}
	for want, newWorld := range map[string]func() *probe[buttons]{
		`at tick 100\n.*\n    N: `:           at100(func(w *probe[buttons], _ instep.Frame[buttons]) { w.N++ }),
		`at tick 100\n.*\n    Frame.End`:     at100(func(_ *probe[buttons], f instep.Frame[buttons]) { f.End() }),
		`panics in .*\n    panic: no`:        at100(func(*probe[buttons], instep.Frame[buttons]) { panic("no") }),
		`before tick 0.*\n.*\n    N: 3 vs 0`: func() *probe[buttons] { return &probe[buttons]{N: 3, rules: countsA} },
	} {
		got := goldenFailure(t, newWorld, false)
		assert.Regexp(t, want, got)
		assert.Contains(t, got, "the game's rules have changed")
	}

	require.NoError(t, os.WriteFile(savedFiles(t)[1], []byte("version https://git-lfs.github.com/spec/v1"), 0o666))
	assert.Contains(t, goldenFailure(t, probeOf(countsA), false), replay.ErrForeign.Error())
}

func TestUpdateReplacesPinnedMatchesUnlessTheGameIsBroken(t *testing.T) {
	inNewFolder(t)
	require.Empty(t, goldenFailure(t, probeOf(countsA), true, buttonsConfig{Runs: 3}))
	assert.Contains(t, goldenFailure(t, probeOf(leaksB), true), "nothing was recorded")
	assert.Len(t, savedFiles(t), 3)
	require.Empty(t, goldenFailure(t, probeOf(countsA), false))

	require.Empty(t, goldenFailure(t, probeOf(countsA), true, buttonsConfig{Runs: 1}))
	assert.Len(t, savedFiles(t), 1)
}

func TestAPlatformFromAFileCannotDriveTheTerminal(t *testing.T) {
	assert.Equal(t, `linux\x1b[2J/arm go1`, platformText(replay.Platform{OS: "linux\x1b[2J", Arch: "arm", Go: "go1\n"}))
}
