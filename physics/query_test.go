package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

func kindsOf(events []physics.Event) (kinds []physics.EventKind) {
	for _, e := range events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func TestALandingGivesBeginAndImpactAndARemovalEnd(t *testing.T) {
	r := newRig(t)
	ground := box(3, 0.5).At(v(0, -0.5))
	ground.Tag = 5
	r.level(ground)
	ball := r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(1, 2.3), Tag: 9}, dense(disc(0.5), 4))
	r.run(2)
	require.Equal(t, []physics.EventKind{physics.Begin, physics.Impact}, kindsOf(r.log))
	impact, ok := r.log[1].From(ball)
	require.True(t, ok)
	assert.Equal(t, physics.Part{Body: ball, Shape: r.firstShape(ball), BodyTag: 9}, impact.A)
	assert.Equal(t, physics.Part{Shape: impact.B.Shape, ShapeTag: 5}, impact.B)
	assert.Equal(t, ground.Material, r.Material(impact.B.Shape))
	assert.Equal(t, v(0, -1), impact.Normal)
	assert.Less(t, impact.Point.Dist(v(1, 0)).Float64(), 0.06)
	assert.InDelta(t, 6, impact.Speed.Float64(), 0.2)
	assert.InEpsilon(t, 6*math.Pi, impact.Impulse.Float64(), 0.06)

	touches := slices.Collect(r.Touches(ball))
	require.Len(t, touches, 1)
	assert.Equal(t, physics.Touch{Own: impact.A, Other: impact.B, Point: v(1, 0), Normal: v(0, 1)}, touches[0])

	r.Remove(ball)
	r.tick()
	require.Equal(t, []physics.EventKind{physics.End}, kindsOf(r.Events()))
	end, _ := r.Events()[0].From(ball)
	assert.Equal(t, impact.A, end.A)
	r.tick()
	assert.Empty(t, r.Events())
}

func TestASensorReportsAndDoesNotStop(t *testing.T) {
	r := newRig(t)
	gate := r.static(0, 0, sensor(box(3, 0.5)))
	ball, lift := r.dynamic(-1, 2, disc(0.5)), r.kinematic(1, -2, v(0, 2), box(0.5, 0.5))
	r.run(2)
	assert.InDelta(t, -20, r.vy(ball), 1e-3)
	require.Equal(t, []physics.EventKind{physics.Begin, physics.Begin, physics.End, physics.End}, kindsOf(r.log))
	for i, e := range r.log {
		assert.True(t, e.Sensor)
		assert.Equal(t, []physics.BodyID{gate, []physics.BodyID{ball, lift}[i%2]}, []physics.BodyID{e.A.Body, e.B.Body})
	}
}

// The casts of package fixed are exact, and written another way.
func TestCastsAgreeWithThoseOfFixed(t *testing.T) {
	random := fixed.NewRand(3)
	somewhere := func(reach float64) fixed.Vec2 {
		return fixed.V2(random.Range(n(-reach), n(reach)), random.Range(n(-reach), n(reach)))
	}
	var w physics.World
	var sweeps []func(fixed.Circle, fixed.Vec2) (fixed.Hit, bool)
	var level []physics.Shape
	for i := range 90 {
		at, size := somewhere(40), fixed.V2(random.Range(n(0.1), n(2)), random.Range(n(0.1), n(2)))
		shape := []physics.Shape{physics.Box(size.X, size.Y), physics.Circle(size.X), physics.Segment(fixed.Vec2{}, size)}[i%3]
		sweeps = append(sweeps, []func(fixed.Circle, fixed.Vec2) (fixed.Hit, bool){
			func(c fixed.Circle, move fixed.Vec2) (fixed.Hit, bool) {
				return c.SweepBox(move, fixed.BoxAt(at, size))
			},
			func(c fixed.Circle, move fixed.Vec2) (fixed.Hit, bool) {
				return c.Sweep(move, fixed.Circle{Center: at, Radius: size.X})
			},
			func(c fixed.Circle, move fixed.Vec2) (fixed.Hit, bool) {
				return c.SweepSegment(move, fixed.Segment{A: at, B: at.Add(size)})
			},
		}[i%3])
		shape.Tag = int64(i)
		if i%4 == 3 {
			level = append(level, shape.At(at))
		} else {
			w.Add(physics.BodyDef{Kind: physics.Kind(i % 4), Pos: at, Angle: n(1)}, shape.Turned(n(-1)))
		}
	}
	l, err := physics.NewLevel(level...)
	require.NoError(t, err)
	w.SetLevel(l)

	total := 0
	for i := range 1000 {
		probe, move := fixed.Circle{Center: somewhere(40)}, somewhere([]float64{10, 80, 5000}[i%3])
		hits := w.RayCastAll(nil, probe.Center, move, physics.Filter{})
		first, ok := w.RayCast(probe.Center, move, physics.Filter{})
		inside := w.OverlapPoint(nil, probe.Center, physics.Filter{})
		if i%2 == 1 {
			probe.Radius = n(0.7)
			shape := disc(0.7).At(probe.Center)
			hits, inside = w.ShapeCastAll(nil, shape, move, physics.Filter{}), w.Overlap(nil, shape, physics.Filter{})
			first, ok = w.ShapeCast(shape, move, physics.Filter{})
		}
		require.Equal(t, len(hits) > 0, ok)
		if ok {
			require.Equal(t, hits[0], first)
		}
		require.True(t, slices.IsSortedFunc(hits, func(a, b physics.Hit) int { return fixed.Sign(a.Dist - b.Dist).Int() }))
		for tag, sweep := range sweeps {
			want, ok := sweep(probe, move)
			at := slices.IndexFunc(hits, func(h physics.Hit) bool { return h.ShapeTag == int64(tag) })
			require.Equal(t, ok, at >= 0, "cast %d at shape %d", i, tag)
			require.Equal(t, ok && want.Dist == 0, slices.ContainsFunc(inside, func(p physics.Part) bool { return p.ShapeTag == int64(tag) }))
			if ok && want.Dist > 0 {
				total++
				require.InDelta(t, want.Dist.Float64(), hits[at].Dist.Float64(), 0.002, "cast %d at shape %d", i, tag)
				require.InDelta(t, want.Dist.Div(move.Len()).Float64(), hits[at].Fraction.Float64(), 0.002)
				require.Less(t, want.Point.Dist(hits[at].Point).Float64(), 0.003, "cast %d at shape %d", i, tag)
				require.Less(t, want.Normal.Dist(hits[at].Normal).Float64(), 0.01, "cast %d at shape %d", i, tag)
			}
		}
	}
	assert.Greater(t, total, 500)
}

func TestATurnedBoxIsCastCornerFirst(t *testing.T) {
	r := newRig(t)
	r.floor(5)
	hit, ok := r.ShapeCast(box(1, 1).Turned(fixed.Pi/4).At(v(2, 5)), v(0, -10), physics.Filter{})
	require.True(t, ok)
	assert.InDelta(t, 5-math.Sqrt2, hit.Dist.Float64(), 1e-4)
	assert.Less(t, hit.Point.Dist(v(2, 0)).Float64(), 1e-4)
}

func TestFiltersAndSidesChooseWhatARayHits(t *testing.T) {
	r := newRig(t)
	high := box(1, 0.1)
	high.Layer = 2
	shooter, trigger := r.dynamic(0, 0, disc(0.5)), r.static(0, 1, sensor(box(1, 0.1)))
	platform, chain := r.static(0, 2, oneWay(box(1, 0.1))), r.static(0, 3, must(physics.Chain(points(-1, 0, 0, 0, 1, 0)...)))
	ceiling, roof := r.static(0, 4, box(1, 0.1)), r.static(0, 5, high)
	met := func(from, move fixed.Vec2, f physics.Filter) (ids []physics.BodyID) {
		for _, h := range r.RayCastAll(nil, from, move, f) {
			ids = append(ids, h.Body)
		}
		return slices.Compact(ids)
	}
	assert.Equal(t, []physics.BodyID{shooter, ceiling, roof}, met(v(0, 0), v(0, 9), physics.Filter{}))
	assert.Equal(t, []physics.BodyID{trigger, ceiling}, met(v(0, 0), v(0, 9), physics.Filter{Mask: 1, Ignore: shooter, Sensors: true}))
	assert.Equal(t, []physics.BodyID{roof, ceiling, chain, platform, shooter}, met(v(0, 9), v(0, -9), physics.Filter{}))
	assert.Empty(t, met(v(0, 5.1), v(0, 1), physics.Filter{}), "it leaves a surface")
}

// Any grid gives closed loops, so a ray from the open meets the first cell that is filled.
func TestTilesOutlineAnyGrid(t *testing.T) {
	random := fixed.NewRand(4)
	const size = 12
	for range 20 {
		var grid [size][size]physics.Tile
		var cells []physics.Shape
		for y := range grid {
			for x := range grid[y] {
				corners := points(0, 0, 1, 0, 1, 1, 0, 1)
				switch tile := physics.Tile(random.IntN(16)); {
				case tile >= physics.SlopeLowerLeft && tile <= physics.SlopeUpperLeft:
					opposite := int(tile-physics.SlopeLowerLeft+2) % 4
					grid[y][x], corners = tile, slices.Delete(corners, opposite, opposite+1)
				case tile < physics.SlopeLowerLeft:
					grid[y][x] = physics.Solid
				default:
					continue
				}
				cells = append(cells, must(physics.Polygon(corners...)).At(v(float64(x), float64(y))))
			}
		}
		var outlined, filled physics.World
		outlined.Add(physics.BodyDef{}, must(physics.Tiles(size, size, fixed.One, func(x, y int) physics.Tile { return grid[y][x] })))
		filled.Add(physics.BodyDef{}, cells...)
		for range 100 {
			from, move := fixed.V2(random.Range(0, n(size)), random.Range(0, n(size))), random.UnitVec2().Mul(n(20))
			want, wanted := filled.RayCast(from, move, physics.Filter{})
			got, ok := outlined.RayCast(from, move, physics.Filter{})
			if !wanted || want.Dist > 0 {
				require.Equal(t, wanted, ok)
				require.InDelta(t, want.Dist.Float64(), got.Dist.Float64(), 0.01)
			}
		}
	}
}

type tally map[physics.Style]int

func (t tally) Polygon(_ []fixed.Vec2, style physics.Style) { t[style]++ }
func (t tally) Line(_, _ fixed.Vec2, style physics.Style)   { t[style]++ }

func TestDrawShowsWhatIsInView(t *testing.T) {
	r := newRig(t)
	r.floor(5)
	r.dynamic(-3, 0.5, box(0.5, 0.5))
	r.add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(0, 0.75), NoSleep: true, FixedRotation: true}, capsule(0.5, 0.25))
	r.kinematic(3, 3, fixed.Vec2{}, box(1, 0.1), sensor(box(1, 1)), oneWay(physics.Segment(v(-1, 2), v(1, 2))))
	r.run(1)
	all, near := tally{}, tally{}
	r.Draw(all, fixed.Box{})
	r.Draw(near, fixed.BoxAt(v(-3, 1), v(0.5, 0.5)))
	assert.Equal(t, tally{
		physics.StyleStatic: 1, physics.StyleAsleep: 1, physics.StyleAwake: 1, physics.StyleKinematic: 1,
		physics.StyleSensor: 1, physics.StyleOneWay: 1, physics.StyleContact: 1,
	}, all)
	assert.Equal(t, tally{physics.StyleAsleep: 1}, near)
}
