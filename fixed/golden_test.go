package fixed_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

var (
	full   = flag.Bool("full", os.Getenv("INSTEP_CI") != "", "check the golden digests of all million inputs")
	update = flag.Bool("update", false, "rewrite the golden digests, which breaks every replay")
)

// Each function has two digests, so that a run without -full can stop at the first.
const shortRun, fullRun = 50_000, 1_000_000

func TestGoldenNumbers(t *testing.T) { golden(t, "numbers") }
func TestGoldenVectors(t *testing.T) { golden(t, "vectors") }
func TestGoldenShapes(t *testing.T)  { golden(t, "shapes") }
func TestGoldenRand(t *testing.T)    { golden(t, "rand") }
func TestGoldenGrid(t *testing.T)    { golden(t, "grid") }
func TestGoldenText(t *testing.T)    { golden(t, "text") }

// input holds the arguments of one round of calls.
type input struct {
	x, y, z, reach fixed.Num
	a, b           fixed.Vec2
	u, v           fixed.Vec3
	q, r           fixed.Quat
	box, wall      fixed.Box
	box3, wall3    fixed.Box3
	circle, disc   fixed.Circle
	sphere, ball   fixed.Sphere
	segment        fixed.Segment
	ray            fixed.Ray
	ray3           fixed.Ray3
	rand           fixed.Rand
	grid           fixed.Grid
	text           string
}

var families = map[string]struct {
	calls calls
	draw  func(in *input, s *source, round int)
}{
	"numbers": {numberCalls, drawNumbers},
	"rand":    {randCalls, drawNumbers},
	"shapes":  {shapeCalls, drawShapes},
	"vectors": {vectorCalls, func(in *input, s *source, round int) {
		drawNumbers(in, s, round)
		in.u, in.v, in.q, in.r = s.any3(), s.any3(), s.anyQuat(), s.lastQuat
		s.lastQuat = in.q
		in.a, in.b = in.u.XY(), in.v.XY()
	}},
	"grid": {gridCalls, func(in *input, s *source, round int) {
		if round%1000 == 0 {
			in.grid.Reset(s.Range(one, 8*one))
			for id := range s.IntN(100) {
				in.grid.Add(id, s.near2(30*one))
			}
		}
		in.a, in.x = s.near2(30*one), s.Range(0, 6*one)
		in.box = fixed.Box{Min: in.a, Max: in.a}.Grow(in.x)
	}},
	"text": {textCalls, func(in *input, s *source, _ int) {
		in.x = s.any()
		in.text = strconv.FormatInt(int64(s.any()), 10) + "e-" + strconv.Itoa(s.IntN(20))
	}},
}

func drawNumbers(in *input, s *source, _ int) { in.x, in.y, in.z = s.any(), s.any(), s.any() }

// drawShapes draws a crowded scene, and in every eighth round one from the
// whole range, with boxes inside out and negative radii.
func drawShapes(in *input, s *source, round int) {
	var p [6]fixed.Vec3
	in.reach = 9 * one
	for i := range p {
		if round%8 == 0 {
			p[i], in.reach = s.any3(), s.any()
		} else {
			p[i] = fixed.V3(crowded(s), crowded(s), crowded(s))
		}
	}
	in.x, in.u, in.v = p[0].Z, p[0], p[1]
	in.box3, in.wall3 = fixed.Box3{Min: p[2], Max: p[3]}, fixed.Box3{Min: p[4], Max: p[5]}
	in.sphere, in.ball = fixed.Sphere{Center: p[2], Radius: p[3].Z / 2}, fixed.Sphere{Center: p[4], Radius: p[5].Z / 2}
	if round%8 != 0 {
		in.box3, in.wall3 = fixed.Box3At(p[2], p[3].Mul(fixed.Half)), fixed.Box3At(p[4], p[5].Mul(fixed.Half))
		in.sphere.Radius, in.ball.Radius = fixed.Abs(in.sphere.Radius), fixed.Abs(in.ball.Radius)
	}
	in.a, in.b = in.u.XY(), in.v.XY()
	in.box = fixed.Box{Min: in.box3.Min.XY(), Max: in.box3.Max.XY()}
	in.wall = fixed.Box{Min: in.wall3.Min.XY(), Max: in.wall3.Max.XY()}
	in.circle = fixed.Circle{Center: p[2].XY(), Radius: in.sphere.Radius}
	in.disc = fixed.Circle{Center: p[4].XY(), Radius: in.ball.Radius}
	in.segment = fixed.Segment{A: p[4].XY(), B: p[5].XY()}
	in.ray, in.ray3 = fixed.Ray{Origin: in.a, Dir: in.b}, fixed.Ray3{Origin: in.u, Dir: in.v}
}

// crowded returns a number within ±4, whole half of the time.
func crowded(s *source) fixed.Num {
	x := fixed.Num(s.Uint64())
	return x >> 29 &^ ((one - 1) * (x & 1))
}

func golden(t *testing.T, name string) {
	t.Parallel()
	family := families[name]
	names := slices.Sorted(maps.Keys(family.calls))
	digests, funcs := make([]digest, len(names)), make([]func(*digest, *input), len(names))
	for i, name := range names {
		funcs[i] = family.calls[name]
	}
	lines := slices.Clone(names)
	s := &source{}
	// An emulator runs one function many times much faster than many functions once.
	batch := make([]input, 250)
	if name == "rand" || name == "grid" { // their calls share what they change
		batch = batch[:1]
	}
	for round := 0; round < fullRun; {
		for i := range batch {
			family.draw(&batch[i], s, round)
			round++
		}
		for i, f := range funcs {
			for j := range batch {
				f(&digests[i], &batch[j])
			}
		}
		if round == shortRun || round == fullRun {
			for i := range lines {
				lines[i] += fmt.Sprintf(" %016x", digests[i])
			}
			if !*full && !*update {
				t.Logf("checking %d inputs; -full checks %d", shortRun, fullRun)
				break
			}
		}
	}

	path := filepath.Join("testdata", name+".golden")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, line := range lines {
		assert.True(t, strings.Contains("\n"+string(file), "\n"+line), "results changed: %s", line)
	}
}

func TestEveryFunctionHasADigest(t *testing.T) {
	// These compute nothing of their own, or only wrap a function that has one.
	covered := strings.Fields(`V2 V3 Vec3.XY Vec3.XZ Vec2.Float64 Vec3.Float64 NewRand Grid.Reset Grid.Add Grid.Len
		MustParse FromDecimal Num.Decimal Num.Format Num.Scan Num.AppendText Num.MarshalText Num.MarshalJSON
		Num.UnmarshalText Num.UnmarshalJSON Vec2.String Vec3.String Quat.String`)
	// These are too slow for a million inputs, or belong with those that are, and have a golden test of their own.
	covered = append(covered, "Box.Slide", "Circle.Slide", "Slide.Clip", "Slide.Facing", "Countdown", "Ticks")
	for _, family := range families {
		covered = slices.AppendSeq(covered, maps.Keys(family.calls))
	}
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var exported []string
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.IsExported() {
				name := f.Name.Name
				if f.Recv != nil {
					name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
				}
				exported = append(exported, name)
			}
		}
	}
	assert.ElementsMatch(t, exported, covered)
}

func TestNothingButTextAllocates(t *testing.T) {
	for name, family := range families {
		if name == "text" {
			continue
		}
		s, in, d := newSource(t), new(input), new(digest)
		for round := range 20 {
			family.draw(in, s, round)
			for name, call := range family.calls {
				require.Zero(t, testing.AllocsPerRun(3, func() { call(d, in) }), name)
			}
		}
	}
}

// A digest changes with any bit of any number fed to it, and with their order.
type digest uint64

func (d *digest) num(x fixed.Num) {
	h := (*d ^ digest(x) + 1) * 0x9e3779b97f4a7c15
	*d = h ^ h>>32
}

func (d *digest) bool(b bool) {
	d.num(0)
	if b {
		d.num(1)
	}
}

func (d *digest) vec2(v fixed.Vec2) { d.num(v.X); d.num(v.Y) }
func (d *digest) vec3(v fixed.Vec3) { d.vec2(v.XY()); d.num(v.Z) }
func (d *digest) quat(q fixed.Quat) { d.vec3(fixed.V3(q.X, q.Y, q.Z)); d.num(q.W) }
func (d *digest) box2(b fixed.Box)  { d.vec2(b.Min); d.vec2(b.Max) }
func (d *digest) box3(b fixed.Box3) { d.vec3(b.Min); d.vec3(b.Max) }

func (d *digest) axisAngle(v fixed.Vec3, x fixed.Num) { d.vec3(v); d.num(x) }
func (d *digest) maybe2(v fixed.Vec2, ok bool)        { d.vec2(v); d.bool(ok) }
func (d *digest) maybe3(v fixed.Vec3, ok bool)        { d.vec3(v); d.bool(ok) }
func (d *digest) maybeBox2(b fixed.Box, ok bool)      { d.box2(b); d.bool(ok) }
func (d *digest) maybeBox3(b fixed.Box3, ok bool)     { d.box3(b); d.bool(ok) }
func (d *digest) hit2(h fixed.Hit, ok bool) {
	d.num(h.Dist)
	d.vec2(h.Point)
	d.vec2(h.Travel)
	d.maybe2(h.Normal, ok)
}
func (d *digest) hit3(h fixed.Hit3, ok bool) {
	d.num(h.Dist)
	d.vec3(h.Point)
	d.vec3(h.Travel)
	d.maybe3(h.Normal, ok)
}
