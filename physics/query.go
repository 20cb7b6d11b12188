package physics

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep/fixed"
)

// Filter says which shapes a query finds. The zero Filter finds all but sensors.
type Filter struct {
	// Mask has the layers to find. The default is all.
	Mask uint32
	// Ignore is a body not to find, such as the one that shoots.
	Ignore BodyID
	// Sensors makes the query find sensors too.
	Sensors bool
}

func (w *World) passes(f Filter, c *collider) bool {
	return (f.Mask == 0 || f.Mask&c.Layer != 0) && (f.Sensors || !c.Sensor) && (c.body == 0 || w.bodies.slot(c.body) != f.Ignore.slot)
}

// Hit is where a cast meets a shape.
//
// A cast that starts inside a shape hits it at once, with the shortest way out as Normal. One
// that starts on its surface hits only if it heads in. A chain is hit only from its solid side,
// and a one-way shape only from outside and from its own.
type Hit struct {
	Part
	Point    fixed.Vec2 // on the shape that was hit
	Normal   fixed.Vec2 // of its surface, facing out
	Dist     fixed.Num  // covered until the hit
	Fraction fixed.Num  // of the move
}

// RayCast returns the first shape that a point meets as it travels by move.
func (w *World) RayCast(from, move fixed.Vec2, f Filter) (Hit, bool) {
	return w.ShapeCast(pointAt(from), move, f)
}

// ShapeCast returns the first shape that a shape meets as it travels by move. Place it with
// [Shape.At] and [Shape.Turned]. Its material does not count.
func (w *World) ShapeCast(shape Shape, move fixed.Vec2, f Filter) (Hit, bool) {
	return w.castFirst(&shape, move, func(c *collider) bool { return w.passes(f, c) })
}

func (w *World) castFirst(shape *Shape, move fixed.Vec2, wanted func(*collider) bool) (first Hit, ok bool) {
	w.cast(shape, move, wanted, func(h Hit) fixed.Num {
		if !ok || h.Dist < first.Dist {
			first, ok = h, true
		}
		return first.Dist
	})
	return first, ok
}

// RayCastAll appends every hit of a ray to hits, the nearest first.
func (w *World) RayCastAll(hits []Hit, from, move fixed.Vec2, f Filter) []Hit {
	return w.ShapeCastAll(hits, pointAt(from), move, f)
}

// ShapeCastAll appends every hit of a shape to hits, the nearest first.
func (w *World) ShapeCastAll(hits []Hit, shape Shape, move fixed.Vec2, f Filter) []Hit {
	before := len(hits)
	wanted := func(c *collider) bool { return w.passes(f, c) }
	w.cast(&shape, move, wanted, func(h Hit) fixed.Num {
		hits = append(hits, h)
		return MaxCast
	})
	slices.SortStableFunc(hits[before:], func(a, b Hit) int { return cmp.Compare(a.Dist, b.Dist) })
	return hits
}

func pointAt(p fixed.Vec2) Shape {
	return Shape{convex: piece{hull: hull{count: 1}}, at: withinBox(p, 2*MaxCoordinate)}
}

// probe returns a piece of a shape in the world.
func (s *Shape) probe(i int) (*hull, pose) {
	p := &s.convex
	if p.count == 0 {
		p = &s.pieces[i]
	}
	at := pose{toVec(s.at), rot{cos: one}}
	if s.angle != 0 {
		at.rot = toRot(s.angle)
	}
	if !p.origin.isZero() {
		at.at = at.at.add(toVec(at.rot.applyFixed(p.origin.fixed())))
	}
	return &p.hull, at
}

// cast reports hits in the order of the colliders. Each report returns the distance beyond
// which no more are wanted.
func (w *World) cast(shape *Shape, move fixed.Vec2, wanted func(*collider) bool, report func(Hit) fixed.Num) {
	if !w.ready() {
		return
	}
	s, whole := w.scratch, move.Len()
	dir, length := toVec(move.Normalize()), toNum(min(whole, MaxCast))
	for i := range shape.len() {
		probe, at := shape.probe(i)
		start := probe.bounds(at).grow(slop)
		l := laneOf(start, dir, length)
		s.found = s.findAll(s.found, &l)
		for _, k := range s.found {
			c := w.collider(k)
			if !c.box.overlaps(l.bounds) || !wanted(c) {
				continue
			}
			a, frame, ok := w.approach(c, probe, at, dir)
			if !ok || !a.hits(c, length) {
				continue
			}
			dist := a.travel.fixed()
			point := frame.apply(touchPoint(a.still, a.moving, a.normal))
			reach := report(Hit{w.part(k), point.fixed(), frame.rot.apply(a.normal).fixed(), dist, min(dist.Div(whole), fixed.One)})
			length = min(length, toNum(reach))
			l = laneOf(start, dir, length)
		}
	}
}

// approach starts a probe toward a collider, in the collider's frame, unless it is behind a link.
func (w *World) approach(c *collider, probe *hull, at pose, dir vec) (a approach, frame pose, ok bool) {
	frame = w.poseOf(c)
	at = at.seenFrom(frame)
	if c.behind(at.at) {
		return a, frame, false
	}
	placed := &w.scratch.spare[0]
	placed.place(probe, at)
	return approachOf(&c.hull, placed, frame.rot.undo(dir)), frame, true
}

// hits applies the rules of Hit.
func (a *approach) hits(c *collider, length num) bool {
	if a.gap < -closeEnough {
		return !c.isOneWay()
	}
	if !a.closeTo(0, length) {
		return false
	}
	if c.link && a.moving.count == 1 && a.moving.radius == 0 {
		// A ray through a joint of a chain would get the normal of a corner.
		a.normal = c.normals[0]
	}
	return a.normal.dot(a.dir) < -grazing && c.blocks(a.normal)
}

// grazing is the sine of an angle that may be rounding alone.
const grazing = one >> 16

// Overlap appends to parts the shapes that a shape overlaps: those of the level, then those on
// bodies, in an order that is the same on every peer. Place it with [Shape.At] and [Shape.Turned].
func (w *World) Overlap(parts []Part, shape Shape, f Filter) []Part {
	if !w.ready() {
		return parts
	}
	s := w.scratch
	s.nearby = s.nearby[:0]
	for i := range shape.len() {
		probe, at := shape.probe(i)
		s.found = s.findAll(s.found, &lane{bounds: probe.bounds(at)})
		for _, k := range s.found {
			c := w.collider(k)
			if !w.passes(f, c) {
				continue
			}
			s.spare[0].place(probe, at.seenFrom(w.poseOf(c)))
			if gap, _ := distance(&c.hull, &s.spare[0]); gap <= 0 {
				s.nearby = append(s.nearby, k)
			}
		}
	}
	slices.Sort(s.nearby)
	for _, k := range slices.Compact(s.nearby) {
		parts = append(parts, w.part(k))
	}
	return parts
}

// OverlapPoint appends to parts the shapes that contain a point, as Overlap does.
func (w *World) OverlapPoint(parts []Part, point fixed.Vec2, f Filter) []Part {
	return w.Overlap(parts, pointAt(point), f)
}
