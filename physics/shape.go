package physics

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep/fixed"
)

// ErrShape is wrapped by the reason why a shape is refused.
var ErrShape = errors.New("physics: bad shape")

// Material is all of a shape but its outline.
type Material struct {
	Density  fixed.Num // Mass per area. The default is 1.
	Friction fixed.Num // Two shapes use the geometric mean of theirs. The default is 0.6.
	Bounce   fixed.Num // From 0 to 1. Two shapes use the greater. The default is 0.

	// Conveyor is the speed at which the surface runs clockwise around the shape. If
	// it is positive, what lies on the +Y side is carried toward +X.
	Conveyor fixed.Num
	// OneWay, unless zero, is the only side from which the shape is solid, as a
	// direction in its body's frame.
	OneWay fixed.Vec2
	// Tag is a number of the game's own.
	Tag int64

	// Two shapes meet if the Mask of each has a bit of the other's Layer. The
	// defaults are 1 and every bit.
	Layer, Mask uint32
	// Sensor makes a shape that only reports what overlaps it, and has no mass.
	Sensor bool
}

// settled returns m with every value in range.
func (m Material) settled() Material {
	m.Density = fixed.Clamp(m.Density, 0, 1_000_000*fixed.One)
	m.Friction = fixed.Clamp(m.Friction, 0, 100*fixed.One)
	m.Bounce = fixed.Clamp(m.Bounce, 0, fixed.One)
	m.Conveyor = within(m.Conveyor, MaxSpeed)
	return m
}

func (m *Material) meets(o *Material) bool { return m.Mask&o.Layer != 0 && o.Mask&m.Layer != 0 }

// Shape describes something to add to a body or a level, or to query with. Get one
// from [Circle], [Box], [Capsule], [Segment], [Polygon], [Chain], [Loop] or [Tiles],
// and then set its fields. It may be used any number of times, and is not state.
type Shape struct {
	Material

	at     fixed.Vec2
	angle  fixed.Num
	convex piece   // the only piece, unless its count is 0
	pieces []piece // of a chain or of tiles
	err    error
}

// piece is a convex part of a Shape.
type piece struct {
	hull
	origin vec
	oneWay vec // of a platform among tiles
}

func newShape() Shape {
	return Shape{Material: Material{Density: fixed.One, Friction: fixed.One * 3 / 5, Layer: 1, Mask: ^uint32(0)}}
}

func convexShape(radius fixed.Num, corners ...vec) Shape {
	s := newShape()
	s.convex.hull, s.convex.origin = hullOf(toNum(radius), corners...)
	return s
}

func refuse(format string, args ...any) Shape {
	return Shape{err: fmt.Errorf("%w: %s", ErrShape, fmt.Sprintf(format, args...))}
}

func goodSize(x fixed.Num) bool { return MinSize <= x && x <= MaxSize }

func refuseSize(what string, x fixed.Num) Shape {
	return refuse("%s is %v; it must be from %v to %v", what, x, MinSize, MaxSize)
}

func inWorld(p fixed.Vec2) bool { return withinBox(p, MaxCoordinate) == p }

func refusePoint(p fixed.Vec2) Shape {
	return refuse("the point %v is beyond ±%v", p, MaxCoordinate)
}

// Circle returns a disc around the origin.
func Circle(radius fixed.Num) Shape {
	if !goodSize(radius) {
		return refuseSize("a circle's radius", radius)
	}
	return convexShape(radius, vec{})
}

// Box returns a rectangle around the origin.
func Box(halfWidth, halfHeight fixed.Num) Shape {
	if !goodSize(halfWidth) {
		return refuseSize("a box's half width", halfWidth)
	}
	if !goodSize(halfHeight) {
		return refuseSize("a box's half height", halfHeight)
	}
	x, y := toNum(halfWidth), toNum(halfHeight)
	return convexShape(0, vec{-x, -y}, vec{x, -y}, vec{x, y}, vec{-x, y})
}

// Capsule returns the points within radius of the line from a to b.
func Capsule(a, b fixed.Vec2, radius fixed.Num) Shape {
	switch {
	case !goodSize(radius):
		return refuseSize("a capsule's radius", radius)
	case a.Dist(b) < MinSize && inWorld(a):
		return convexShape(radius, toVec(a))
	}
	return Segment(a, b).Rounded(radius)
}

// Segment returns a line with two solid sides and no mass. For ground, use [Chain].
func Segment(a, b fixed.Vec2) Shape {
	switch length := a.Dist(b); {
	case !goodSize(length):
		return refuseSize("the distance between the ends", length)
	case !inWorld(a):
		return refusePoint(a)
	}
	return convexShape(0, toVec(a), toVec(b))
}

// Err returns why the shape cannot be used, or nil.
func (s Shape) Err() error {
	if s.err == nil && s.convex.count == 0 && s.pieces == nil {
		return fmt.Errorf("%w: it has no outline; make it with a function such as Box", ErrShape)
	}
	return s.err
}

// At returns s with its origin at a point of the body, the level or the world.
func (s Shape) At(pos fixed.Vec2) Shape {
	if s.err == nil && !inWorld(pos) {
		return refusePoint(pos)
	}
	s.at = pos
	return s
}

// Turned returns s at an angle, about its origin.
func (s Shape) Turned(angle fixed.Num) Shape {
	s.angle = angle
	return s
}

// Rounded returns s grown by radius on every side, which rounds its corners.
func (s Shape) Rounded(radius fixed.Num) Shape {
	switch {
	case s.err != nil || radius == 0:
	case s.convex.count == 0:
		return refuse("only a convex shape can be rounded")
	case !goodSize(radius):
		return refuseSize("the radius of rounding", radius)
	default:
		s.convex.radius = min(s.convex.radius+toNum(radius), maxSize)
	}
	return s
}

// len returns the number of pieces.
func (s *Shape) len() int {
	if s.convex.count > 0 {
		return 1
	}
	return len(s.pieces)
}

// collider returns a piece as a body or a level holds it: moved, turned and settled.
func (s *Shape) collider(i int) collider {
	p := &s.convex
	if p.count == 0 {
		p = &s.pieces[i]
	}
	turn := toRot(s.angle)
	c := collider{hull: p.hull, Material: s.settled()}
	c.origin = toVec(turn.applyFixed(p.origin.fixed()).Add(s.at))
	for k := range c.corners {
		c.corners[k], c.normals[k] = turn.apply(c.corners[k]), turn.apply(c.normals[k])
	}
	if !p.oneWay.isZero() {
		c.OneWay = turn.apply(p.oneWay).fixed()
	}
	return c
}
