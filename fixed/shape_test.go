package fixed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

// The tests of shapes compare with signed distances in floats: negative inside,
// positive outside, and no code in common with the package.

type point [3]float64

func at3(v fixed.Vec3) point       { return point{v.X.Float64(), v.Y.Float64(), v.Z.Float64()} }
func lift(v fixed.Vec2) fixed.Vec3 { return fixed.V3(v.X, v.Y, 0) }

func (p point) plus(k float64, q point) point {
	return point{p[0] + k*q[0], p[1] + k*q[1], p[2] + k*q[2]}
}
func (p point) dot(q point) float64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }
func (p point) len() float64        { return math.Sqrt(p.dot(p)) }

// A field is the signed distance to a convex shape.
type field func(point) float64

func (f field) grown(r fixed.Num) field { return func(p point) float64 { return f(p) - r.Float64() } }

func ballField(center fixed.Vec3, r fixed.Num) field {
	return field(func(p point) float64 { return p.plus(-1, at3(center)).len() }).grown(r)
}

func boxField(b fixed.Box3) field {
	lo, hi := at3(b.Min), at3(b.Max)
	return func(p point) float64 {
		var outside point
		deepest := math.Inf(-1)
		for i := range p {
			d := max(lo[i]-p[i], p[i]-hi[i])
			outside[i], deepest = max(d, 0), max(deepest, d)
		}
		return outside.len() + min(deepest, 0)
	}
}

func segmentField(s fixed.Segment) field {
	a, along := at3(lift(s.A)), at3(lift(s.B.Sub(s.A)))
	return func(p point) float64 {
		p = p.plus(-1, a)
		return p.plus(-min(max(p.dot(along)/max(along.dot(along), 1e-300), 0), 1), along).len()
	}
}

func tall(b fixed.Box) fixed.Box3 {
	return fixed.Box3{Min: fixed.V3(b.Min.X, b.Min.Y, -1e9*one), Max: fixed.V3(b.Max.X, b.Max.Y, 1e9*one)}
}

// sum returns the places where the Min corner of b makes it meet o.
func sum(b, o fixed.Box3) field { return boxField(fixed.Box3{Min: o.Min.Sub(b.Size()), Max: o.Max}) }

func flat(b fixed.Box) fixed.Box3 { return fixed.Box3{Min: lift(b.Min), Max: lift(b.Max)} }

func TestPushOutIsTheShortestWayOutAndLeavesNoOverlap(t *testing.T) {
	s := newSource(t)
	overlaps := map[string]int{}
	check := func(name string, f field, from, push fixed.Vec3, ok, before, after bool) {
		depth := -f(at3(from))
		require.Equal(t, before, ok, name)
		require.False(t, after, "%s: still overlaps", name)
		require.InDelta(t, max(depth, 0), at3(push).len(), 2e-9, name)
		require.GreaterOrEqual(t, f(at3(from.Add(push))), -1e-12, name)
		if ok {
			overlaps[name]++
		}
	}
	for range *samples {
		const size = 3 * one
		b, c, seg, b3, s3 := s.box(size), s.circle(size), s.segment(size), s.box3(size), s.sphere(size)
		ob, oc, ob3, os3 := s.box(size), s.circle(size), s.box3(size), s.sphere(size)
		moved := func(v fixed.Vec2) fixed.Circle { return fixed.Circle{Center: c.Center.Add(v), Radius: c.Radius} }
		moved3 := func(v fixed.Vec3) fixed.Sphere { return fixed.Sphere{Center: s3.Center.Add(v), Radius: s3.Radius} }

		v, ok := b.PushOut(ob)
		check("box", sum(flat(b), tall(ob)), lift(b.Min), lift(v), ok, b.Overlaps(ob), b.Add(v).Overlaps(ob))
		v, ok = c.PushOut(oc)
		check("circle", ballField(lift(oc.Center), c.Radius+oc.Radius), lift(c.Center), lift(v), ok, c.Overlaps(oc), moved(v).Overlaps(oc))
		v, ok = c.PushOutBox(b)
		check("circle, box", boxField(tall(b)).grown(c.Radius), lift(c.Center), lift(v), ok, c.OverlapsBox(b), moved(v).OverlapsBox(b))
		v, ok = c.PushOutSegment(seg)
		_, still := moved(v).PushOutSegment(seg)
		check("circle, segment", segmentField(seg).grown(c.Radius), lift(c.Center), lift(v), ok, v != fixed.Vec2{}, still)

		w, ok := b3.PushOut(ob3)
		check("box3", sum(b3, ob3), b3.Min, w, ok, b3.Overlaps(ob3), b3.Add(w).Overlaps(ob3))
		w, ok = s3.PushOut(os3)
		check("sphere", ballField(os3.Center, s3.Radius+os3.Radius), s3.Center, w, ok, s3.Overlaps(os3), moved3(w).Overlaps(os3))
		w, ok = s3.PushOutBox(b3)
		check("sphere, box", boxField(b3).grown(s3.Radius), s3.Center, w, ok, s3.OverlapsBox(b3), moved3(w).OverlapsBox(b3))

		require.InDelta(t, segmentField(seg)(at3(lift(c.Center))), seg.Closest(c.Center).Dist(c.Center).Float64(), 1e-9)
	}
	require.Len(t, overlaps, 7)
}

func TestShapesContainTheirBoundaryButTouchingIsNoOverlap(t *testing.T) {
	b, c := fixed.BoxAt(v2(0, 0), v2(1, 1)), fixed.Circle{Radius: 5e7 * one}
	assert.True(t, b.Contains(v2(1, -1)))
	assert.False(t, b.Contains(fixed.V2(one+1, 0)))
	assert.False(t, b.Overlaps(b.Add(v2(2, 0))))
	assert.True(t, b.Overlaps(b.Add(fixed.V2(2*one-1, 0))))
	assert.True(t, c.Contains(v2(3e7, 4e7)))
	assert.False(t, c.Contains(fixed.V2(3e7*one+1, 4e7*one)))
	assert.False(t, c.Overlaps(fixed.Circle{Center: v2(6e7, 8e7), Radius: c.Radius}))
	assert.True(t, c.Overlaps(fixed.Circle{Center: v2(6e7, 8e7), Radius: c.Radius + 1}))
	assert.True(t, fixed.Sphere{Radius: 3 * one}.Contains(v3(1, 2, 2)))
	assert.False(t, fixed.Sphere{Radius: 3*one - 1}.Contains(v3(1, 2, 2)))
}

func TestBoxesCombine(t *testing.T) {
	a, b := fixed.Box3{Max: v3(4, 4, 4)}, fixed.Box3{Min: v3(2, -1, 1), Max: v3(6, 3, 2)}
	both, ok := a.Intersect(b)
	assert.True(t, ok)
	assert.Equal(t, fixed.Box3{Min: v3(2, 0, 1), Max: v3(4, 3, 2)}, both)
	assert.Equal(t, fixed.Box3{Min: v3(0, -1, 0), Max: v3(6, 4, 4)}, a.Union(b))
	_, ok = a.Intersect(a.Add(v3(0, 0, 4)))
	assert.False(t, ok)

	p, q := fixed.Box{Max: v2(4, 4)}, fixed.BoxAt(v2(4, 1), v2(-2, 2))
	shared, ok := p.Intersect(q)
	assert.True(t, ok)
	assert.Equal(t, [2]fixed.Vec2{v2(3, 1.5), v2(2, 3)}, [2]fixed.Vec2{shared.Center(), shared.Size()})
	assert.Equal(t, fixed.Box{Min: v2(0, -1), Max: v2(6, 4)}, p.Union(q))
	assert.Equal(t, p, fixed.Circle{Center: v2(2, 2), Radius: 2 * one}.Bounds())
	_, ok = p.Intersect(p.Add(v2(4, 0)))
	assert.False(t, ok)
	assert.Equal(t, fixed.V2(1, -1), fixed.Box{Min: fixed.V2(0, -3), Max: fixed.V2(3, 0)}.Center(), "mirrored")
}

func TestSegmentsIntersectAlsoAtEndsAndInLine(t *testing.T) {
	seg := func(ax, ay, bx, by float64) fixed.Segment { return fixed.Segment{A: v2(ax, ay), B: v2(bx, by)} }
	s := seg(0, 0, 4, 0)
	for o, want := range map[fixed.Segment]fixed.Vec2{
		seg(1, -1, 3, 1): v2(2, 0), seg(4, 0, 4, 5): v2(4, 0), seg(0, 1, 0, -1): v2(0, 0),
		seg(9, 0, 3, 0): v2(3, 0), seg(-1, 0, 9, 0): v2(0, 0), seg(1, 0, 1, 0): v2(1, 0),
	} {
		got, ok := s.Intersect(o)
		assert.True(t, ok, "%v", o)
		assert.Equal(t, want, got, "%v", o)
	}
	for _, o := range []fixed.Segment{seg(0, 1, 4, 1), seg(5, 0, 6, 0), seg(-2, 0, -1, 0), seg(5, -1, 5, 1), seg(2, 1e-9, 2, 1), seg(1, 1, 1, 1)} {
		_, ok := s.Intersect(o)
		_, reverse := o.Intersect(s)
		assert.False(t, ok || reverse, "%v", o)
	}
}
