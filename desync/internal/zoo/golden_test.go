package zoo_test

import (
	"math"
	"math/bits"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/internal/testenv"
)

//go:noinline
func multiplyAdd(a, b, c float64) float64 { return a*b + c }

// The files were recorded where an int has 64 bits and nothing is fused. Record
// them again on such a build only.
func TestGoldenModeCatchesWhatDependsOnTheCPU(t *testing.T) {
	const nearOne = 1 + 0x1p-30
	exposed := map[string]bool{
		"Bank":   bits.UintSize == 32,
		"Spring": multiplyAdd(nearOne, nearOne, -1) == math.FMA(nearOne, nearOne, -1),
	}
	cause := map[string]string{"Bank": "an int or uint that overflows", "Spring": "likely cause: float arithmetic"}
	for _, e := range zoo() {
		if e.golden == "" {
			continue
		}
		e.twin.golden(t)
		got := spy.On(t, t.Name(), e.bug.golden).Failure
		if !exposed[e.bug.name] {
			assert.Empty(t, got)
			continue
		}
		assert.Contains(t, got, "\n    "+e.golden)
		assert.Contains(t, got, cause[e.bug.name])
		t.Logf("caught %s:\n%s", e.bug.name, got)
	}
}

func TestOtherCPUsExposeTheirBugs(t *testing.T) {
	if os.Getenv("INSTEP_CI") == "" {
		t.Skip("compiles for two more CPUs, which can take minutes; set INSTEP_CI=1")
	}
	for _, cpu := range []struct{ arch, emulator, caught string }{
		{"arm", "qemu-arm", "Bank"},
		{"arm64", "qemu-aarch64", "Spring"},
	} {
		t.Run(cpu.arch, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off",
				"-exec", testenv.Tool(t, cpu.emulator), "-run", "^TestGolden", ".")
			cmd.Env = append(os.Environ(), "GOARCH="+cpu.arch, "CGO_ENABLED=0", "GOFLAGS=")
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Contains(t, string(out), "caught "+cpu.caught)
			t.Logf("%s", out)
		})
	}
}
