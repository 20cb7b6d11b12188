package fixed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

// A trial is one cast or sweep, with the fields that say what it should find.
type trial struct {
	from, move fixed.Vec3
	reached    field // where from may not go
	obstacle   field
	hit        fixed.Hit3
	ok         bool
}

func (c trial) found(hit fixed.Hit, ok bool) trial {
	return c.found3(fixed.Hit3{Dist: hit.Dist, Point: lift(hit.Point), Normal: lift(hit.Normal), Travel: lift(hit.Travel)}, ok)
}

func (c trial) found3(hit fixed.Hit3, ok bool) trial {
	c.hit, c.ok = hit, ok
	return c
}

func try(from, move fixed.Vec3, obstacle field, radius fixed.Num) trial {
	return trial{from: from, move: move, obstacle: obstacle, reached: obstacle.grown(radius)}
}

// lowest returns the least value of the field over the first dist of the move.
func (c trial) lowest(dist float64) float64 {
	lo, hi := 0.0, dist
	for range 90 {
		if a, b := (2*lo+hi)/3, (lo+2*hi)/3; c.reached(c.after(a)) < c.reached(c.after(b)) {
			hi = b
		} else {
			lo = a
		}
	}
	return c.reached(c.after(lo))
}

func (c trial) after(dist float64) point {
	return at3(c.from).plus(dist/max(at3(c.move).len(), 1e-300), at3(c.move))
}

func (c trial) check(t *testing.T, tolerance float64) {
	if !c.ok {
		require.Zero(t, c.hit)
		require.Greater(t, c.lowest(at3(c.move).len()), -tolerance, "missed: %+v", c)
		return
	}
	dist, normal := c.hit.Dist.Float64(), at3(c.hit.Normal)
	require.InDelta(t, 1, normal.len(), 1e-9, "%+v", c)
	require.InDelta(t, 0, c.after(dist).plus(-1, at3(c.from.Add(c.hit.Travel))).len(), tolerance, "%+v", c)
	require.LessOrEqual(t, dist, at3(c.move).len()+tolerance)
	if depth := -c.reached(at3(c.from)); depth > tolerance {
		require.Zero(t, c.hit.Dist, "%+v", c)
		require.Less(t, c.obstacle(at3(c.hit.Point)), tolerance, "%+v", c)
		require.InDelta(t, 0, c.reached(at3(c.from).plus(depth, normal)), tolerance, "not the way out: %+v", c)
		return
	}
	require.InDelta(t, 0, c.reached(c.after(dist)), tolerance, "not at the surface: %+v", c)
	require.Greater(t, c.lowest(dist), -tolerance, "not the first contact: %+v", c)
	require.InDelta(t, 0, c.obstacle(at3(c.hit.Point)), tolerance, "%+v", c)
	require.InDelta(t, 1, c.reached(c.after(dist).plus(1, normal)), 1e-4+tolerance, "not the normal: %+v", c)
}

func TestCastsAndSweepsFindTheFirstContact(t *testing.T) {
	for name, draw := range map[string]func(s *source, size fixed.Num) trial{
		"Ray.CastBox": func(s *source, size fixed.Num) trial {
			r, b := fixed.Ray{Origin: s.near2(2 * size), Dir: s.near2(4 * size)}, s.box(size)
			return try(lift(r.Origin), lift(r.Dir), boxField(tall(b)), 0).found(r.CastBox(b, r.Dir.Len()))
		},
		"Ray.CastCircle": func(s *source, size fixed.Num) trial {
			r, c := fixed.Ray{Origin: s.near2(size), Dir: s.near2(4 * size)}, s.circle(size)
			return try(lift(r.Origin), lift(r.Dir), ballField(lift(c.Center), c.Radius), 0).found(r.CastCircle(c, r.Dir.Len()))
		},
		"Ray.CastSegment": func(s *source, size fixed.Num) trial {
			r, seg := fixed.Ray{Origin: s.near2(size), Dir: s.near2(4 * size)}, s.segment(size)
			hit, ok := r.CastSegment(seg, r.Dir.Len())
			crosses := r.Dir.Cross(seg.A.Sub(r.Origin)).Mul(r.Dir.Cross(seg.B.Sub(r.Origin))) < -one &&
				seg.B.Sub(seg.A).Cross(r.Origin.Sub(seg.A)).Mul(seg.B.Sub(seg.A).Cross(r.Origin.Add(r.Dir).Sub(seg.A))) < -one
			require.True(t, ok || !crosses, "%v slipped through %v", r, seg)
			return try(lift(r.Origin), lift(r.Dir), segmentField(seg), 0).found(hit, ok)
		},
		"Box.Sweep": func(s *source, size fixed.Num) trial {
			b, move, o := s.box(size).Add(s.near2(size)), s.near2(4*size), s.box(size)
			return trial{from: lift(b.Min), move: lift(move), reached: sum(flat(b), tall(o)), obstacle: boxField(tall(o))}.found(b.Sweep(move, o))
		},
		"Circle.Sweep": func(s *source, size fixed.Num) trial {
			c, move, o := s.circle(size), s.near2(4*size), s.circle(size)
			return try(lift(c.Center), lift(move), ballField(lift(o.Center), o.Radius), c.Radius).found(c.Sweep(move, o))
		},
		"Circle.SweepBox": func(s *source, size fixed.Num) trial {
			c, move, b := s.circle(size), s.near2(4*size), s.box(size)
			return try(lift(c.Center), lift(move), boxField(tall(b)), c.Radius).found(c.SweepBox(move, b))
		},
		"Circle.SweepSegment": func(s *source, size fixed.Num) trial {
			c, move, seg := s.circle(size), s.near2(4*size), s.segment(size)
			return try(lift(c.Center), lift(move), segmentField(seg), c.Radius).found(c.SweepSegment(move, seg))
		},
		"Ray3.CastBox": func(s *source, size fixed.Num) trial {
			r, b := fixed.Ray3{Origin: s.near3(size), Dir: s.near3(4 * size)}, s.box3(size)
			return try(r.Origin, r.Dir, boxField(b), 0).found3(r.CastBox(b, r.Dir.Len()))
		},
		"Ray3.CastSphere": func(s *source, size fixed.Num) trial {
			r, o := fixed.Ray3{Origin: s.near3(size), Dir: s.near3(4 * size)}, s.sphere(size)
			o.Radius *= 2
			return try(r.Origin, r.Dir, ballField(o.Center, o.Radius), 0).found3(r.CastSphere(o, r.Dir.Len()))
		},
		"Box3.Sweep": func(s *source, size fixed.Num) trial {
			b, move, o := s.box3(size).Add(s.near3(size)), s.near3(4*size), s.box3(size)
			return trial{from: b.Min, move: move, reached: sum(b, o), obstacle: boxField(o)}.found3(b.Sweep(move, o))
		},
		"Sphere.Sweep": func(s *source, size fixed.Num) trial {
			c, move, o := s.sphere(size), s.near3(4*size), s.sphere(size)
			return try(c.Center, move, ballField(o.Center, o.Radius), c.Radius).found3(c.Sweep(move, o))
		},
		"Sphere.SweepBox": func(s *source, size fixed.Num) trial {
			c, move, b := s.sphere(size), s.near3(4*size), s.box3(size)
			return try(c.Center, move, boxField(b), c.Radius).found3(c.SweepBox(move, b))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, hits := newSource(t), 0
			for i := range *samples {
				size := []fixed.Num{2 * one, 5 * one, 1000 * one, 1 << 26 * one}[i%4]
				c := draw(s, size)
				c.check(t, 1e-8+size.Float64()*1e-9)
				if c.hit.Dist > 0 {
					hits++
				}
			}
			require.Greater(t, hits, *samples/50, "too few hits to show anything")
		})
	}
}

func TestRaysCannotSlipBetweenTiles(t *testing.T) {
	tile := fixed.Box{Min: v2(2, 0), Max: v2(3, 1)}
	hit, ok := fixed.Ray{Dir: v2(1, 0)}.CastBox(tile, fixed.Max)
	assert.True(t, ok)
	assert.Equal(t, fixed.Hit{Dist: 2 * one, Point: v2(2, 0), Normal: v2(-1, 0), Travel: v2(2, 0)}, hit)
	_, ok = fixed.Ray{Dir: v2(2, 1)}.CastBox(tile, fixed.Max)
	assert.True(t, ok, "through a corner")

	s := newSource(t)
	for range *samples {
		joint := s.near2(100 * one)
		r := fixed.Ray{Origin: joint.Add(fixed.V2(-s.Range(5*one, 1e6*one), s.near(one)))}
		r.Dir = joint.Sub(r.Origin).Normalize()
		_, upper := r.CastSegment(fixed.Segment{A: joint, B: joint.Add(fixed.V2(s.near(one), 9*one))}, fixed.Max)
		_, lower := r.CastSegment(fixed.Segment{A: joint.Add(fixed.V2(s.near(one), -9*one)), B: joint}, fixed.Max)
		require.True(t, upper || lower, "%v at %v", r, joint)
	}
}

func TestShapesSlideAlongAndLeaveWhatTheyTouch(t *testing.T) {
	floor := fixed.Box{Min: v2(-5, -1), Max: v2(5, 0)}
	for _, x := range []float64{0, -7} { // on the floor, and on the tile before it
		crate, ball := fixed.BoxAt(v2(x, 1), v2(1, 1)), fixed.Circle{Center: v2(x, 1), Radius: one}
		for move, want := range map[fixed.Vec2]bool{v2(9, 0): false, v2(1, 1): false, v2(0, 0): false, v2(9, -1): true} {
			_, box := crate.Sweep(move, floor)
			_, round := ball.SweepBox(move, floor)
			_, line := ball.SweepSegment(move, fixed.Segment{A: v2(-5, 0), B: v2(5, 0)})
			assert.Equal(t, [3]bool{want, want, want}, [3]bool{box, round, line}, "from %v by %v", x, move)
		}
	}
}

func TestTravelNeverEndsInAnOverlap(t *testing.T) {
	s := newSource(t)
	for range 10 * *samples {
		const size = 3 * one
		move, ball, other, crate, wall := s.near3(4*size), s.sphere(size), s.sphere(size), s.box3(size).Add(s.near3(size)), s.box3(size)
		after := func(hit fixed.Hit3) fixed.Sphere {
			return fixed.Sphere{Center: ball.Center.Add(hit.Travel), Radius: ball.Radius}
		}
		hit, _ := crate.Sweep(move, wall)
		require.Equal(t, crate.Overlaps(wall), crate.Add(hit.Travel).Overlaps(wall))
		hit, _ = ball.Sweep(move, other)
		require.Equal(t, ball.Overlaps(other), after(hit).Overlaps(other))
		hit, _ = ball.SweepBox(move, wall)
		require.Equal(t, ball.OverlapsBox(wall), after(hit).OverlapsBox(wall))

		c, seg := s.circle(size), s.segment(size)
		flatHit, _ := c.SweepSegment(move.XY(), seg)
		_, before := c.PushOutSegment(seg)
		c.Center = c.Center.Add(flatHit.Travel)
		_, still := c.PushOutSegment(seg)
		require.Equal(t, before, still)
	}
}

func TestRayThatStartsOnASegmentHitsAtOnce(t *testing.T) {
	for s, normal := range map[fixed.Segment]fixed.Vec2{
		{A: v2(-1, 0), B: v2(1, 0)}: v2(0, -1),
		{A: v2(0, 1), B: v2(0, -1)}: v2(1, 0),
		{}:                          v2(1, 0),
	} {
		hit, ok := fixed.Ray{Dir: v2(0, 1)}.CastSegment(s, 0)
		assert.True(t, ok)
		assert.Equal(t, fixed.Hit{Normal: normal}, hit)
	}
}

func TestFastBulletsHitSmallFarTargets(t *testing.T) {
	bullet, target := fixed.Circle{Radius: one / 1024}, fixed.Circle{Center: v2(6e7, 8e7), Radius: one / 1024}
	hit, ok := bullet.Sweep(v2(12e7, 16e7), target)
	require.True(t, ok)
	assert.Equal(t, 1e8*one-one/512, hit.Dist)
	target.Center.X += one / 256
	_, ok = bullet.Sweep(v2(12e7, 16e7), target)
	assert.False(t, ok)
}

func TestReachIsInclusiveWhateverTheLengthOfDir(t *testing.T) {
	b, ball := fixed.Box3At(v3(0, 0, 10), v3(1, 1, 1)), fixed.Sphere{Center: v3(0, 0, 10), Radius: one}
	for _, length := range []fixed.Num{1, one, fixed.Max} {
		r := fixed.Ray3{Dir: fixed.V3(0, 0, length)}
		for reach, want := range map[fixed.Num]bool{9 * one: true, 9*one - 1: false, -one: false, fixed.Max: true} {
			box, boxOK := r.CastBox(b, reach)
			round, roundOK := r.CastSphere(ball, reach)
			assert.Equal(t, [2]bool{want, want}, [2]bool{boxOK, roundOK})
			assert.Equal(t, box, round)
		}
	}
}

func TestMirroredCastsGiveMirroredHits(t *testing.T) {
	s := newSource(t)
	mirror := func(v fixed.Vec2) fixed.Vec2 { return fixed.V2(-v.X, v.Y) }
	for range *samples {
		draw := func() fixed.Vec2 { return fixed.V2(s.Range(-5*one, 5*one), s.Range(-5*one, 5*one)) }
		from, move, a, b, r := draw(), draw().Mul(3*one), draw(), draw(), s.Num()
		cast := func(from, move, a, b fixed.Vec2) (hits [5]fixed.Hit) {
			c, seg := fixed.Circle{Center: from, Radius: r}, fixed.Segment{A: a, B: b}
			hits[0], _ = c.Sweep(move, fixed.Circle{Center: a, Radius: one})
			hits[1], _ = c.SweepBox(move, fixed.BoxAt(a, b))
			hits[2], _ = c.SweepSegment(move, seg)
			hits[3], _ = c.Bounds().Sweep(move, fixed.BoxAt(a, b))
			hits[4], _ = fixed.Ray{Origin: from, Dir: move}.CastSegment(seg, fixed.Max)
			return hits
		}
		want := cast(from, move, a, b)
		for i, hit := range want {
			want[i].Point, want[i].Normal, want[i].Travel = mirror(hit.Point), mirror(hit.Normal), mirror(hit.Travel)
		}
		require.Equal(t, want, cast(mirror(from), mirror(move), mirror(a), mirror(b)))
	}
}
