package cpus_test

import (
	"math"
	"math/bits"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/desync/internal/zoo/testdata/games"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

//go:noinline
func multiplyAdd(a, b, c float64) float64 { return a*b + c }

func golden[W, I any, G desync.Game[W, I]](newWorld func() G) func(testing.TB) {
	return func(tb testing.TB) { desync.Golden(tb, newWorld, desync.Config[W, I]{Runs: 1, Ticks: 120}) }
}

// The files were recorded where an int has 64 bits and nothing is fused. Record
// them again on such a build only.
func TestGoldenModeCatchesWhatDependsOnTheCPU(t *testing.T) {
	const nearOne = 1 + 0x1p-30
	for _, e := range []struct {
		name, field, cause string
		bug, twin          func(testing.TB)
		exposed            bool
	}{
		{
			name: "Bank", field: "Gold[", cause: "an int or uint that overflows", exposed: bits.UintSize == 32,
			bug: golden(games.NewBank), twin: golden(func() *games.BankFixed { return (*games.BankFixed)(games.NewBank()) }),
		}, {
			name: "Spring", field: "Stretch[", cause: "likely cause: float arithmetic",
			exposed: multiplyAdd(nearOne, nearOne, -1) == math.FMA(nearOne, nearOne, -1),
			bug:     golden(func() *games.Spring { return new(games.Spring) }), twin: golden(func() *games.SpringFixed { return new(games.SpringFixed) }),
		},
	} {
		e.twin(t)
		got := spy.On(t, t.Name(), e.bug).Failure
		if !e.exposed {
			assert.Empty(t, got)
			continue
		}
		assert.Contains(t, got, "\n    "+e.field)
		assert.Contains(t, got, e.cause)
		t.Logf("caught %s:\n%s", e.name, got)
	}
}

func TestOtherCPUsExposeTheirBugs(t *testing.T) {
	if os.Getenv("INSTEP_CI") == "" {
		t.Skip("compiles for two more CPUs, which can take a minute; set INSTEP_CI=1")
	}
	for _, cpu := range []struct{ arch, emulator, caught string }{
		{"arm", "qemu-arm", "Bank"},
		{"arm64", "qemu-aarch64", "Spring"},
	} {
		t.Run(cpu.arch, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off",
				"-exec", testenv.Tool(t, cpu.emulator), "-run", "^TestGolden", ".")
			cmd.Env = append(os.Environ(), "GOARCH="+cpu.arch, "CGO_ENABLED=0")
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Contains(t, string(out), "caught "+cpu.caught)
			t.Logf("%s", out)
		})
	}
}
