package physics_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/physics"
	"github.com/instep-netcode/instep/physics/internal/playground"
	"github.com/instep-netcode/instep/physics/internal/scenes"
	"github.com/instep-netcode/instep/state"
)

var (
	codec, _     = state.For[physics.World]()
	gameCodec, _ = state.For[playground.Game]()
)

func hashOf(w *physics.World) uint64 { return codec.Hash(w) }

func TestNoDesync(t *testing.T) {
	testenv.Slow(t)
	desync.Test(t, playground.New, desync.Config[playground.Game, playground.Input]{Runs: 6, NetworkRuns: 1, Ticks: 400})
}

// play runs the playground on random inputs.
func play(g *playground.Game, seed uint64, ticks int, each func()) {
	random, inputs := fixed.NewRand(seed), make([]playground.Input, 2)
	sim := instep.NewSim(g, instep.Match{Seed: seed})
	for range ticks {
		if random.Chance(fixed.One / 8) {
			inputs[random.IntN(2)] = playground.Input{Run: int8(random.IntN(256)), Jump: random.Bool(), Drop: random.IntN(8) == 0, Act: uint8(random.IntN(256))}
		}
		sim.Step(inputs, nil)
		each()
	}
}

// A change to these digests on one CPU is a bug. On all, it is a new solver, which needs a new
// physics.Version, with the old one kept for the worlds that name it.
func TestGoldenWorldsHaveTheSameBitsOnEveryCPU(t *testing.T) {
	var digests []string
	for seed := range uint64(4) {
		g, digest := playground.New(), fnv.New64a()
		play(g, seed, 900, func() { digest.Write(binary.LittleEndian.AppendUint64(nil, gameCodec.Hash(g))) })
		digests = append(digests, fmt.Sprintf("%016x", digest.Sum64()))
	}
	for _, things := range [][]scenes.Thing{scenes.Pyramids(1), scenes.Pile(12, 8)} {
		w, _ := settled(things, false, 2)
		digests = append(digests, fmt.Sprintf("%016x", hashOf(w)))
	}
	assert.Equal(t, []string{"b424f5f91c308ba4", "3622270cd94b09cb", "00fc4befd650e03b", "6392367d1d3d1719", "32d85a19604dba78", "e54ac5c78207e7fa"}, digests)
}

func TestAZeroWorldTakesOverAtAnyTickThroughSleepAndWaking(t *testing.T) {
	things := append(scenes.Pile(6, 4), scenes.Thing{Pos: v(0, 200), Half: v(1, 1)})
	for i := range things {
		things[i].Disc = false // Discs would still roll when the last box lands.
	}
	straight, ids := settled(things, false, 0)
	relayed, _ := settled(things, false, 0)
	var awake []bool
	for tick := range 600 {
		data := codec.Append(nil, relayed)
		relayed = new(physics.World)
		require.NoError(t, codec.Decode(relayed, data))
		// Looking changes nothing.
		relayed.Draw(tally{}, fixed.Box{})
		relayed.RayCast(v(0, 9), v(0, -9), physics.Filter{})
		straight.Step(dt)
		relayed.Step(dt)
		require.Equal(t, hashOf(straight), hashOf(relayed), "tick %d", tick)
		awake = append(awake, straight.Awake(ids[5]))
	}
	assert.Equal(t, []bool{true, false, true}, slices.Compact(awake)[:3])
}

func TestACopyOfTheStructSharesNoScratch(t *testing.T) {
	original, _ := settled(scenes.Pile(6, 4), false, 1)
	clone := *original
	codec.Copy(&clone, original)
	for _, w := range []*physics.World{original, &clone} {
		for range 60 {
			w.Step(dt)
		}
	}
	assert.Equal(t, hashOf(original), hashOf(&clone))
}

func TestEveryBeginHasOneEnd(t *testing.T) {
	g, open, begun := playground.New(), map[[2]physics.ShapeID]bool{}, 0
	watch := func() {
		for _, e := range g.World.Events() {
			pair := [2]physics.ShapeID{e.A.Shape, e.B.Shape}
			if swapped := ([2]physics.ShapeID{e.B.Shape, e.A.Shape}); open[swapped] {
				pair = swapped
			}
			require.Equal(t, e.Kind != physics.Begin, open[pair], "%+v", e)
			open[pair] = e.Kind != physics.End
			begun++
		}
	}
	play(g, 9, 3000, watch)
	for id := range g.World.Bodies() {
		g.World.Remove(id)
	}
	g.World.Step(dt)
	watch()
	assert.Greater(t, begun, 1000)
	for pair, touching := range open {
		assert.False(t, touching, pair)
	}
}

func TestALevelIsNotInTheStateButMustMatch(t *testing.T) {
	checkered := func(size int) *physics.Level {
		l, err := physics.NewLevel(must(physics.Tiles(size, size, fixed.One, func(x, y int) physics.Tile { return physics.Tile((x + y) % 2) })))
		require.NoError(t, err)
		return l
	}
	var small, large, joiner physics.World
	small.SetLevel(checkered(2))
	large.SetLevel(checkered(60))
	assert.Len(t, codec.Append(nil, &large), len(codec.Append(nil, &small)))

	ball := large.Add(physics.BodyDef{Kind: physics.Dynamic, Pos: v(0.5, 61), Vel: v(0, -3)}, disc(0.3))
	joiner.SetLevel(checkered(2))
	require.NoError(t, codec.Decode(&joiner, codec.Append(nil, &large)))
	joiner.Step(dt)
	assert.ErrorIs(t, joiner.Err(), physics.ErrLevel)
	joiner.SetLevel(checkered(60))
	require.NoError(t, joiner.Err())
	for range 60 {
		large.Step(dt)
		joiner.Step(dt)
	}
	assert.Equal(t, hashOf(&large), hashOf(&joiner))
	assert.InDelta(t, 60.3, joiner.Pos(ball).Y.Float64(), 0.01)
}

func TestAWorldOfALaterSolverStandsStillAndSaysSo(t *testing.T) {
	w, _ := settled(scenes.Pile(2, 2), false, 0)
	data := codec.Append(nil, w)
	// The version follows Gravity, Substeps and NoSleep.
	data[16+4+1]++
	require.NoError(t, codec.Decode(w, data))
	w.Step(dt)
	assert.ErrorContains(t, w.Err(), "solver version 2, and this program has version 1")
	assert.Equal(t, data, codec.Append(nil, w))
}

// damage overwrites parts of an encoded game, and plays on if it still decodes. It reports
// whether the world found itself sound.
func damage(g *playground.Game, data []byte, seed uint64) bool {
	random, data := fixed.NewRand(seed), slices.Clone(data)
	for range 1 << random.IntN(5) {
		at := random.IntN(len(data) - 8)
		extreme := []uint64{1 << 63, 1<<63 - 1, ^uint64(0), 0, random.Uint64()}[random.IntN(5)]
		if random.Bool() {
			binary.LittleEndian.PutUint64(data[at:], extreme)
		} else {
			data[at] ^= 1 << random.IntN(8)
		}
	}
	if gameCodec.Decode(g, data) != nil {
		return false
	}
	sound := g.World.Add(physics.BodyDef{}) != physics.BodyID{}
	g.World.Draw(tally{}, fixed.Box{})
	play(g, seed, 12, func() {})
	for id := range g.World.Bodies() {
		for range g.World.Touches(id) {
			g.World.Remove(id)
		}
	}
	return sound
}

func busyGame() (*playground.Game, []byte) {
	g := playground.New()
	play(g, 5, 400, func() {})
	return g, gameCodec.Append(nil, g)
}

func TestDamagedBytesCauseNoPanic(t *testing.T) {
	g, data := busyGame()
	sound := 0
	for seed := range uint64(1500) {
		require.NotPanics(t, func() {
			if damage(g, data, seed) {
				sound++
			}
		}, "seed %d", seed)
	}
	assert.Greater(t, sound, 500)
	assert.Less(t, sound, 1500)
}

func FuzzDamage(f *testing.F) {
	g, data := busyGame()
	f.Add(uint64(0))
	f.Fuzz(func(_ *testing.T, seed uint64) { damage(g, data, seed) })
}

func TestExtremeArgumentsCauseNoPanicAndStayInTheWorld(t *testing.T) {
	for seed := range uint64(150) {
		random := fixed.NewRand(seed)
		num := func() fixed.Num {
			return []fixed.Num{0, fixed.Epsilon, fixed.One, -fixed.One, n(0.004), n(4000), n(-2e5), fixed.Max, fixed.Min, fixed.Min - fixed.Epsilon}[random.IntN(10)]
		}
		vec := func() fixed.Vec2 { return fixed.V2(num(), num()) }
		size := func() fixed.Num { return []fixed.Num{physics.MinSize, fixed.One, physics.MaxSize}[random.IntN(3)] }
		shape := func() physics.Shape {
			s := []physics.Shape{physics.Circle(size()), physics.Box(size(), size()), physics.Capsule(vec(), vec(), size())}[random.IntN(3)]
			s.Density, s.Friction, s.Bounce, s.Conveyor = num(), num(), num(), num()
			return s.Turned(num())
		}
		w := physics.World{Gravity: vec(), Substeps: int32(random.IntN(9) - 1)}
		var last physics.BodyID
		require.NotPanics(t, func() {
			for range 8 {
				id := w.Add(physics.BodyDef{
					Kind: physics.Kind(random.IntN(4)), Pos: vec(), Angle: num(), Vel: vec(), Spin: num(), Damping: num(), GravityScale: num(), Bullet: random.Bool(),
				}, shape())
				w.Join(physics.JointDef{
					Kind: physics.JointKind(random.IntN(7)), A: last, B: id, Anchor: vec(), Axis: vec(),
					Limit: physics.Limit{Min: num(), Max: num()}, Spring: physics.Spring{Hertz: num(), Damping: num()}, Motor: physics.Motor{Speed: num(), MaxForce: num()},
				})
				w.ApplyForceAt(id, vec(), vec())
				w.ApplyImpulseAt(last, vec(), vec())
				m := w.AddMover(vec(), shape())
				m.Vel, m.Up, m.StepHeight, m.Snap, m.MaxSlope, m.Grounded = vec(), vec(), num(), num(), num(), true
				w.Move(&m, num())
				w.ShapeCast(shape().At(vec()), vec(), physics.Filter{})
				w.Step(num())
				w.Step(dt)
				last = id
			}
		}, "seed %d", seed)
		for id := range w.Bodies() {
			assert.Less(t, w.Pos(id).Len(), 2*physics.MaxCoordinate, "seed %d", seed)
			assert.LessOrEqual(t, w.Vel(id).Len(), physics.MaxSpeed+fixed.One, "seed %d", seed)
		}
	}
}
