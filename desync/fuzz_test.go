package desync

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

func TestAMutatedMoveChangesOneSeatUntilItsNextMove(t *testing.T) {
	tester := testers(t, probeOf(func(*probe[uint64], instep.Frame[uint64]) {}),
		[]Config[probe[uint64], uint64]{{Generate: (*fixed.Rand).Uint64}}, 1)[0]
	spell := func(moves ...byte) *script[uint64] {
		s, r := new(script[uint64]), fixed.NewRand(1)
		tester.draftFrom(s, moves, &r)
		return s
	}
	a := spell(0, 0, 1, 0, 1, 0, 2, 0, 0, 0, 3, 0, 1, 0xf0, 0, 0, 9)
	b := spell(0, 0, 7, 0, 1, 0, 2, 0, 0, 0, 3, 0, 1, 0xf0, 0, 0)
	require.Equal(t, 5, a.ticks())
	for at := range a.inputs {
		assert.Equal(t, at == 0 || at == 2, a.inputs[at] != b.inputs[at], "tick %d, seat %d", at/2, at%2)
	}
	assert.Equal(t, instep.Leaving, row(a.seats, 2, 3)[1])
	assert.Equal(t, 1, spell().ticks())
	assert.Equal(t, defaultTicks, spell(make([]byte, 1<<16)...).ticks())
}

const leakyEnv = "INSTEP_FUZZ_LEAKY"

// FuzzLeaky is meant to fail, in the process that the test below starts.
func FuzzLeaky(f *testing.F) {
	if os.Getenv(leakyEnv) == "" {
		f.Skip("runs under TestFuzzFailsOnABugAndSavesIt")
	}
	Fuzz(f, probeOf(leaksB))
}

func TestFuzzFailsOnABugAndSavesIt(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("starts a process")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	folder := t.TempDir()
	for _, want := range []string{"saved as testdata/desync/FuzzLeaky/", "found by running testdata/desync/FuzzLeaky/"} {
		cmd := exec.CommandContext(t.Context(), self, "-test.run=^FuzzLeaky$")
		cmd.Dir, cmd.Env = folder, append(os.Environ(), leakyEnv+"=1")
		out, err := cmd.CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "Step changes hidden")
		assert.Contains(t, string(out), want)
	}
}
