//go:build !js

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// floatGame has a field for each way in which a product meets a sum. Its
// program plays a match and prints each field on a line.
func floatGame() map[string]string {
	return map[string]string{
		"vec/vec.go": `package vec

type Vec struct{ X, Y float64 }

func (a Vec) Add(b Vec) Vec       { return Vec{a.X + b.X, a.Y + b.Y} }
func (a Vec) Scale(k float64) Vec { return Vec{a.X * k, a.Y * k} }
func (a Vec) Dot(b Vec) float64   { return a.X*b.X + a.Y*b.Y }

func Lerp[T float32 | float64](a, b, t T) T { return a + (b-a)*t }
`,
		"rules/rules.go": `package rules

import (
	"math"

	"github.com/instep-netcode/instep"
	"mygame/vec"
)

type World struct {
	Orbit struct {
		Pos, Vel     vec.Vec
		Heat, Ripple float64
		Eased        float32
	} ` + "`instep:\"float\"`" + `
}

func (w *World) Step(f instep.Frame[int8]) {
	o := &w.Orbit
	r := math.Sqrt(o.Pos.Dot(o.Pos))
	o.Vel = o.Vel.Add(o.Pos.Scale(-0.01 / (r * r * r)))
	o.Pos = o.Pos.Add(o.Vel.Scale(0.01))

	push := float64(f.Inputs[0]) / 7
	o.Heat *= -1.001
	o.Heat += push
	o.Eased = vec.Lerp(o.Eased, float32(push), 2.001)
	o.Ripple -= o.Ripple / 2
}
`,
		"main.go": `package main

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"mygame/rules"
)

func main() {
	var w rules.World
	o := &w.Orbit
	o.Pos.X, o.Vel.Y, o.Ripple = 1, 0.9, 1
	sim := instep.NewSim(&w, instep.Match{Seed: 1})
	for tick := range 3000 {
		sim.Step([]int8{int8(tick * tick)}, nil)
	}
	fmt.Printf("%x\n%x\n%x\n%x\n", o.Pos, o.Heat, o.Eased, o.Ripple)
}
`,
	}
}

func TestAFloatGameAgreesOnEveryCPUOnceFixed(t *testing.T) {
	if os.Getenv("INSTEP_CI") == "" || runtime.GOARCH != "amd64" {
		t.Skip("compiles on amd64 for three more CPUs, which can take a minute; set INSTEP_CI=1")
	}
	dir := vetModule(t, floatGame())
	goCommand := func(env []string, args ...string) []string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "CGO_ENABLED=0"), env...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	testenv.Tool(t, "node")
	wasmRunner := filepath.Join(goCommand(nil, "env", "GOROOT")[0], "lib", "wasm", "go_js_wasm_exec")
	play := func(runner string, env ...string) []string { return goCommand(env, "run", "-exec", runner, ".") }
	onAMD64 := func() []string { return goCommand([]string{"GOAMD64=v1"}, "run", ".") }
	onARM64 := func() []string { return play(testenv.Tool(t, "qemu-aarch64"), "GOARCH=arm64") }

	want, fused := onAMD64(), onARM64()
	require.Len(t, want, 4)
	for field := range want {
		assert.NotEqual(t, want[field], fused[field], "field %d before the fix", field)
	}

	got := invoke(t, "", "vet", "-C", dir, "--fix")
	require.Equal(t, statusOK, got.status, got.stdout+got.stderr)
	assert.Equal(t, want, onAMD64(), "the fix changes nothing where nothing was fused")
	assert.Equal(t, want, onARM64())
	assert.Equal(t, want, play(testenv.Tool(t, "qemu-arm"), "GOARCH=arm"))
	assert.Equal(t, want, play(wasmRunner, "GOOS=js", "GOARCH=wasm"))
}

func TestVetFixReachesIntoThePackagesThatStepCalls(t *testing.T) {
	testenv.Slow(t)
	dir := vetModule(t, floatGame())
	got := invoke(t, "", "vet", "-C", dir, "--fix", "./rules")
	require.Equal(t, statusOK, got.status, got.stdout+got.stderr)
	assert.Contains(t, fileText(t, dir, "vec/vec.go"), "return float64(a.X*b.X) + float64(a.Y*b.Y)")
}

func TestVetSwitchesCategoriesOff(t *testing.T) {
	dir := fakeFixed(t, map[string]string{"game/game.go": numHeader + "var a fixed.Num = 3\n\nvar b = a * a\n"})
	assert.Regexp(t, `^[^\n]*nummul[^\n]*\n$`, invoke(t, "", "vet", "-C", dir, "--off", "barenum").stdout)
	assert.Equal(t, outcome{statusOK, "", ""}, invoke(t, "", "vet", "-C", dir, "--off", " BareNum, nummul,"))
	assert.Equal(t, 2, strings.Count(invoke(t, "", "vet", "-C", dir).stdout, "\n"))

	got := invoke(t, "", "vet", "-C", dir, "--off", "floats")
	assert.Equal(t, statusUsage, got.status)
	assert.Contains(t, got.stderr, `"floats" is no category; there are maporder, float, fma,`)
}
