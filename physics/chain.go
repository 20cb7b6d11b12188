package physics

import (
	"slices"

	"github.com/instep-netcode/instep/fixed"
)

// Chain returns ground that runs through the points. Nothing catches on its joints.
//
// It has no mass, and only one solid side: the left, going from point to point. So a
// floor runs toward +X. A point that repeats the one before it is dropped. The error
// is also the shape's [Shape.Err].
func Chain(points ...fixed.Vec2) (Shape, error) {
	s := chain(points, false)
	return s, s.err
}

// Loop is a [Chain] that returns to its first point. Counter-clockwise it is a room
// that keeps things in, and clockwise an island that keeps them out.
func Loop(points ...fixed.Vec2) (Shape, error) {
	s := chain(points, true)
	return s, s.err
}

func chain(given []fixed.Vec2, closed bool) Shape {
	if len(given) > MaxShapes {
		return refuse("a chain has %d points; the most is %d", len(given), MaxShapes)
	}
	points := make([]vec, 0, len(given))
	for _, p := range given {
		if !inWorld(p) {
			return refusePoint(p)
		}
		if len(points) == 0 || toVec(p).sub(points[len(points)-1]).len() >= minSize {
			points = append(points, toVec(p))
		}
	}
	least := 2
	if closed {
		least = 3
		for len(points) > 1 && points[0].sub(points[len(points)-1]).len() < minSize {
			points = points[:len(points)-1]
		}
	}
	if len(points) < least {
		return refuse("a chain has %d distinct points; it needs %d", len(points), least)
	}
	slices.Reverse(points)
	s := newShape()
	s.pieces = appendLinks(nil, points, closed)
	if len(s.pieces) > MaxShapes {
		return refuse("a chain has over %d links, each at most %v long", MaxShapes, MaxSize)
	}
	return s
}

// appendLinks appends the links through points, each facing right. It splits those that
// are too long, and stops once there are more than MaxShapes.
func appendLinks(pieces []piece, points []vec, closed bool) []piece {
	first, edges := len(pieces), len(points)
	if !closed {
		edges--
	}
	for i := 0; i < edges && len(pieces) <= MaxShapes; i++ {
		from, edge := points[i], points[(i+1)%len(points)].sub(points[i])
		parts := edge.len()/maxSize + 1
		for k := range parts {
			var p piece
			p.hull, p.origin = hullOf(0,
				from.add(vec{edge.x * k / parts, edge.y * k / parts}),
				from.add(vec{edge.x * (k + 1) / parts, edge.y * (k + 1) / parts}))
			p.link = true
			pieces = append(pieces, p)
		}
	}
	links := pieces[first:]
	for i := range links {
		after := &links[(i+1)%len(links)]
		links[i].normals[normalAfter], after.normals[normalBefore] = after.normals[0], links[i].normals[0]
	}
	if !closed {
		// A free end is a square corner.
		head, tail := &links[0], &links[len(links)-1]
		head.normals[normalBefore], tail.normals[normalAfter] = head.normals[0].right(), tail.normals[0].left()
	}
	return pieces
}
